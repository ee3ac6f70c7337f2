"""A worker's copies of blobs: fetched or joined once, then mapped by all of its processes."""

import os
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

from textcomb_workers.cluster.store.base import Store, Write
from textcomb_workers.cluster.threads import threaded_map
from textcomb_workers.engine import codec, parts
from textcomb_workers.engine.blobs import Fields, family

SPARE_DISK_BYTES = 256 << 20
SMALL_BYTES = 1 << 16  # such a blob is fetched again sooner than it is filed
STALLED_SECONDS = 5  # a sibling's copy that has not grown for this long is not waited for


class Cache:
    """Files named JOB/FAMILY/BLOB. A name is saved once in a job, so a copy is never stale."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def load(self, store: Store, name: str) -> Fields:
        """Without room on the disk, a blob is read into memory, and a unit joins parts for itself."""
        path = self.folder / store.job_id / family(name) / quote(name, safe="")
        with suppress(OSError):
            return codec.read_file(path)
        manifest = store.find(name)
        if not store.is_local and manifest["size"] > SMALL_BYTES:
            with suppress(OSError):  # the disk is full, or the file was swept away just now
                _check_room(path, manifest["size"])
                return _made_once(path, partial(store.copy, name, manifest))
        fields = store.read(name, manifest)
        if parts.is_marker(fields):
            if len(names := parts.part_names(name, fields)) == 1:
                return self.load(store, names[0])
            with suppress(OSError):
                _check_room(path, sum(store.find(part)["size"] for part in names))
                return _made_once(path, partial(self._join, store, name, fields))
        return fields

    def keep_only(self, families: dict[str, set[str]]) -> None:
        """Delete all but these families of these jobs. What a process has mapped stays valid."""
        for job in self.folder.glob("*"):
            for blobs in job.iterdir() if job.name in families else [job]:
                if blobs.name not in families.get(job.name, ()):
                    shutil.rmtree(blobs, ignore_errors=True)

    def _join(self, store: Store, name: str, marker: Fields, write: Write) -> None:
        def fetch(part: str) -> Fields:
            write(0, memoryview(b""))  # shows the siblings that this copy is alive
            return self.load(store, part)

        if store.requests > 1:  # into the cache, from which the join takes them one at a time
            threaded_map(store.requests, lambda part: len(fetch(part)), parts.part_names(name, marker))
        whole = parts.Joined(name, marker, fetch)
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
