"""A worker's copies of the blobs it has loaded: fetched once, then mapped by all of its processes."""

import os
import secrets
import shutil
import time
from pathlib import Path
from urllib.parse import quote

from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.store import packs
from textcomb_workers.engine import codec
from textcomb_workers.engine.blobs import Fields, family

SPARE_DISK_BYTES = 256 << 20
STALLED_SECONDS = 2  # a sibling's download that has not grown for this long is not waited for


class Cache:
    """Files named JOB/FAMILY/BLOB. A name is saved once in a job, so a copy is never stale."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def load(self, broker: Broker, job_id: str, name: str) -> Fields:
        path = self.folder / job_id / family(name) / quote(name, safe="")
        try:
            if not path.exists():
                self._download(broker, job_id, name, path)
            return codec.read_file(path)
        except OSError:  # the disk is full, or the file was swept away just now
            return packs.read(broker, name, packs.find(broker, job_id, name))

    def keep_only(self, families: dict[str, set[str]]) -> None:
        """Delete all but these families of these jobs. What a process has mapped stays valid."""
        for job in self.folder.glob("*"):
            for blobs in job.iterdir() if job.name in families else [job]:
                if blobs.name not in families.get(job.name, ()):
                    shutil.rmtree(blobs, ignore_errors=True)

    def _download(self, broker: Broker, job_id: str, name: str, path: Path) -> None:
        manifest = packs.find(broker, job_id, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(path.parent).free < manifest["size"] + SPARE_DISK_BYTES:
            raise OSError("no room for a copy")
        partial = path.with_name(f"{path.name}.part")
        try:
            partial.touch(exist_ok=False)
        except FileExistsError:
            _wait_while_growing(partial)
            if path.exists():
                return
            partial = path.with_name(f"{path.name}.{secrets.token_hex(4)}.part")
        try:
            with partial.open("wb") as file:
                packs.copy(
                    broker, name, manifest, lambda offset, data: _write_at(file.fileno(), offset, data)
                )
                codec.end_file(file, manifest["fields"], manifest["size"])
        except BaseException:
            partial.unlink(missing_ok=True)
            raise
        partial.replace(path)


def _write_at(descriptor: int, offset: int, data: memoryview) -> None:
    if os.pwrite(descriptor, data, offset) < len(data):
        raise OSError("the disk is full")


def _wait_while_growing(partial: Path) -> None:
    """Unlike a lock, this cannot be held for ever by a frozen process."""
    try:
        while abs(time.time() - partial.stat().st_mtime) < STALLED_SECONDS:
            time.sleep(0.002)
    except FileNotFoundError:
        return
