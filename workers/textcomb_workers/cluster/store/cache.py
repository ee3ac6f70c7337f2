"""A worker's copies of blobs: fetched or joined once, then mapped by all of its processes."""

import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

from textcomb_workers.cluster.store.base import Manifest, Store, Write
from textcomb_workers.cluster.threads import threaded_map
from textcomb_workers.engine import codec, parts
from textcomb_workers.engine.blobs import Fields, family

SPARE_DISK_BYTES = 256 << 20
SMALL_BYTES = 1 << 16  # such a blob is fetched again sooner than it is filed
BATCH = 64  # blobs that are looked up in one request to Redis
STALLED_SECONDS = 5  # a sibling's copy that has not grown for this long is not waited for


class Cache:
    """Files named JOB/FAMILY/BLOB. A name is saved once in a job, so a copy is never stale."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def fetch(
        self, store: Store, names: Sequence[str], tick: Callable[[], object] = lambda: None
    ) -> Iterator[Fields]:
        """`tick` is called before each blob."""

        def load(found: tuple[str, Manifest | None]) -> Fields:
            tick()
            return self.load(store, *found)

        for start in range(0, len(names), BATCH):
            if len(some := names[start : start + BATCH]) == 1:  # if it is at hand, Redis is not asked
                yield load((some[0], None))
            else:
                mapper = map if store.requests == 1 else partial(threaded_map, store.requests)
                yield from mapper(load, zip(some, store.find(*some), strict=True))

    def load(self, store: Store, name: str, manifest: Manifest | None = None) -> Fields:
        """Without room on the disk, a blob is read into memory, and a unit joins parts for itself."""
        path = Path(self.folder, store.job_id, family(name), quote(name, safe=""))
        with suppress(OSError):
            return codec.read_file(path)
        manifest = manifest or store.find(name)[0]
        if not store.is_local and manifest["size"] > SMALL_BYTES:
            with suppress(OSError):  # the disk is full, or the file was swept away just now
                _check_room(path, manifest["size"])
                return _made_once(path, partial(store.copy, name, manifest))
        fields = store.read(name, manifest)
        if parts.is_marker(fields):
            if len(names := parts.part_names(name, fields)) == 1:
                return self.load(store, names[0])
            with suppress(OSError):
                _check_room(path, sum(part["size"] for part in store.find(*names)))
                return _made_once(path, partial(self._join, store, name, fields))
        return fields

    def keep_only(self, families: dict[str, set[str]]) -> None:
        """Delete all but these families of these jobs. What a process has mapped stays valid."""
        for job in self.folder.glob("*"):
            for blobs in job.iterdir() if job.name in families else [job]:
                if blobs.name not in families.get(job.name, ()):
                    shutil.rmtree(blobs, ignore_errors=True)

    def _join(self, store: Store, name: str, marker: Fields, write: Write) -> None:
        show_life = partial(write, 0, memoryview(b""))  # to the siblings that wait for this copy
        whole = parts.Joined(name, marker, partial(self.fetch, store, tick=show_life))
        for offset, data in whole.pieces():
            write(offset, data)
        write(whole.size, codec.trailer(whole.entries, whole.size))


def _check_room(path: Path, size: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if shutil.disk_usage(path.parent).free < size + SPARE_DISK_BYTES:
        raise OSError("no room for a copy")


def _made_once(path: Path, fill: Callable[[Write], None]) -> Fields:
    """The blob in a file that `fill` writes, unless another process of the worker is writing it."""
    unfinished = path.with_name(f"{path.name}.part")
    try:
        unfinished.touch(exist_ok=False)
    except FileExistsError:
        _wait_while_growing(unfinished)
        unfinished = path.with_name(f"{path.name}.{secrets.token_hex(4)}.part")
    try:
        if not path.exists():
            with unfinished.open("wb") as file:
                fill(partial(_write_at, file.fileno()))
            unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    return codec.read_file(path)


def _write_at(descriptor: int, offset: int, data: memoryview) -> None:
    if not data:
        os.utime(descriptor)
    while data:
        written = os.pwrite(descriptor, data, offset)
        data, offset = data[written:], offset + written


def _wait_while_growing(unfinished: Path) -> None:
    """Unlike a lock, this cannot be held for ever by a frozen process."""
    with suppress(FileNotFoundError):
        while abs(time.time() - unfinished.stat().st_mtime) < STALLED_SECONDS:
            time.sleep(0.002)
