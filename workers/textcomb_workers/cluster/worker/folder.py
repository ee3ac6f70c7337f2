"""A worker's private folder: its blob cache, and a marker for each attempt that one of its processes runs.

The markers are how a busy process and the heartbeat talk. While a marker is there and its process is alive,
the heartbeat renews the lease. It takes a marker away to say that the unit is no longer wanted.
"""

import fcntl
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from textcomb_workers.cluster.ledger import Attempt, UnitId
from textcomb_workers.cluster.store.cache import Cache
from textcomb_workers.errors import JobFailed

_NAME = "textcomb-worker-"
_VARIABLE = "TEXTCOMB_WORKER_FOLDER"  # how the pool's processes find it, whether forked or spawned


class WorkerFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.cache = Cache(folder / "blobs")

    @classmethod
    def create(cls) -> "WorkerFolder":
        """A new folder that only this user can read. Those of killed workers are deleted first."""
        for alive in Path(tempfile.gettempdir()).glob(f"{_NAME}*/alive"):
            with suppress(OSError), alive.open() as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(alive.parent)
        folder = Path(tempfile.mkdtemp(prefix=_NAME))
        # Never closed: the lock lasts as long as the worker, and gets its name only once it is held.
        fcntl.flock(os.open(folder / "lock", os.O_CREAT | os.O_RDWR), fcntl.LOCK_EX)
        (folder / "lock").rename(folder / "alive")
        os.environ[_VARIABLE] = str(folder)
        return cls(folder)

    @classmethod
    def inherited(cls) -> "WorkerFolder":
        return cls(Path(os.environ[_VARIABLE]))

    def touch(self) -> None:
        """The time of the file `alive` is what health checks read."""
        with suppress(OSError):
            (self.folder / "alive").touch()

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    @contextmanager
    def marked(self, attempt: Attempt) -> Iterator[Path]:
        marker = self.folder / f"{attempt.token}.attempt"
        try:
            self._write(marker, json.dumps(asdict(attempt) | {"pid": os.getpid()}))
            yield marker
        finally:
            self.unmark(attempt.token)

    def unmark(self, token: str) -> None:
        with suppress(OSError):
            (self.folder / f"{token}.attempt").unlink()

    def attempts(self) -> Iterator[tuple[Attempt, int]]:
        """The attempts under way, each with the id of its process."""
        for marker in self.folder.glob("*.attempt"):
            try:
                values = json.loads(marker.read_text())
            except (FileNotFoundError, json.JSONDecodeError):  # just ended, or just beginning
                continue
            yield Attempt(UnitId(**values["unit"]), values["token"], values["worker"]), values["pid"]

    def _write(self, path: Path, text: str) -> None:
        try:
            self.folder.mkdir(
                0o700, exist_ok=True
            )  # the system may clean its temporary folder under a worker
            path.write_text(text)
        except OSError as error:
            raise JobFailed(
                f"the worker cannot write in {self.folder}: {error.strerror}. "
                "Make room there, or give the worker another TMPDIR."
            ) from None
