"""One writer at a time. The system drops the lock when its process ends, however it ends."""

import errno
import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from textcomb_workers.errors import JobFailed

LOCK = ".textcomb-lock"
POLL_SECONDS = 0.02
QUIET_SECONDS = 1  # a longer wait is explained

logger = logging.getLogger(__name__)


class FolderBusy(JobFailed):
    """Another command is writing to the folder."""


@contextmanager
def locked(folder: Path, patience: float) -> Iterator[None]:
    """Wait up to `patience` seconds for the folder. It is made if need be, and unmade if left empty."""
    path, is_new = folder / LOCK, not folder.exists()
    started, explained = time.monotonic(), False
    while not (file := _take(path)):
        waited = time.monotonic() - started
        if waited >= patience:
            raise FolderBusy(f"Another command is changing {folder}. Try again when it has ended.")
        if waited > QUIET_SECONDS and not explained:
            logger.warning("Waiting for another command that is changing %s.", folder)
            explained = True
        time.sleep(POLL_SECONDS)
    with file:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows removes no open file, and a folder with a result stays
                path.unlink()
                if is_new:
                    folder.rmdir()


def _take(path: Path) -> BinaryIO | None:
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("ab")
    with suppress(BlockingIOError, PermissionError, FileNotFoundError):
        _lock(file)
        if os.path.samestat(os.fstat(file.fileno()), path.stat()):  # else its last holder removed it
            return file
    file.close()
    return None


def _lock(file: BinaryIO) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        return
    import fcntl

    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
            raise
        # Some network file systems have no locks. To refuse them would lose a finished job's work.
        logger.warning("%s cannot be locked, so give it to one command at a time.", Path(file.name).parent)
