"""Changes a folder's files all together or not at all, and never over a user's work.

A writer takes the lock, writes new files into the hidden folder STAGED, and renames that to COMMITTED. This
one rename is the change: from then on readers look in COMMITTED first. The files then move into place, one
by one, because the folder itself may be a mount point or hold the user's own files. If the writer is killed,
the next command deletes STAGED, or finishes the moves from COMMITTED.
"""

import math
import os
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from textcomb.folder.lock import locked
from textcomb.folder.manifest import COMMITTED, HIDDEN, RUN, as_json, checksum, parse, read_bytes, read_info
from textcomb_workers.errors import InputError, JobFailed, TextcombError

STAGED = f"{HIDDEN}partial"  # format 1 left folders whose names start with this


@dataclass
class Transaction:
    folder: Path
    earlier: dict[str, int]  # the checksum of each file of the state that is being replaced
    files: dict[str, int] = field(default_factory=dict)  # and of the new state, so far

    def write(self, name: str, writer: Callable[[Path], object]) -> None:
        """Have `writer` write one file of the new state. Threads may call this side by side."""
        path = self.folder / STAGED / name
        path.parent.mkdir(parents=True, exist_ok=True)
        writer(path)
        self.files[name] = checksum(path)
        if self.earlier:  # a power cut must not lose the old file before the new one is on the disk
            with path.open("ab") as file:
                os.fsync(file.fileno())

    def leave(self, name: str) -> None:
        """Make a file of the earlier state part of the new one, as it is."""
        self.files[name] = self.earlier[name]

    def give_to_user(self, name: str, content: bytes) -> Path:
        """Add a file that is no part of the result, under a free name like this one."""
        path = free_name(self.folder / name)
        self.write(path.name, lambda staged: staged.write_bytes(content))
        del self.files[path.name]
        return path

    def commit(self, info: dict[str, Any]) -> list[Path]:
        """Files that were neither written nor left go. Returns the user's edited ones, which were renamed."""
        text = as_json(info, self.files)
        self.write(RUN, lambda path: path.write_bytes(text))
        (self.folder / STAGED).rename(self.folder / COMMITTED)
        return _move_into_place(self.folder)


@contextmanager
def transaction(folder: Path, patience: float = math.inf) -> Iterator[Transaction]:
    """No other command writes to the folder until this block ends. Without a commit, nothing is changed."""
    try:
        with locked(folder, patience), _unwinding_on_sigterm():
            _recover(folder)
            try:
                yield Transaction(folder, (read_info(folder) or {}).get("files", {}))
            finally:
                _recover(folder)
    except (OSError, TextcombError) as error:
        cause = error if isinstance(error, OSError) else error.__cause__
        if not isinstance(cause, OSError) or isinstance(error, InputError):
            raise
        reason = os.strerror(cause.errno) if cause.errno else str(cause)
        if (folder / COMMITTED).exists():
            raise JobFailed(
                f"Could not replace a file in {folder}: {reason}. Close any program that has one open. "
                "The change is saved, and the next command on this folder puts it in place."
            ) from error
        raise JobFailed(f"Could not write {folder}: {reason}. Nothing there was changed.") from error


def tidy(folder: Path) -> None:
    """Clear up after a writer that was killed, unless another is at work or the folder is read-only."""
    if any(folder.glob(f"{STAGED}*")) or (folder / COMMITTED).exists():
        with suppress(JobFailed), transaction(folder, patience=0):
            pass


def free_name(path: Path) -> Path:
    """The name under which to keep an edited file: `a.edited.csv`, then `a.edited-2.csv`."""
    marks = (".edited" if number == 1 else f".edited-{number}" for number in count(1))
    return next(free for mark in marks if not (free := path.with_suffix(mark + path.suffix)).exists())


def _recover(folder: Path) -> None:
    for staged in folder.glob(f"{STAGED}*"):
        shutil.rmtree(staged)
    if (folder / COMMITTED).exists():
        _move_into_place(folder)


def _move_into_place(folder: Path) -> list[Path]:
    """It may be stopped and run again at any point, because the earlier run.json is replaced last."""
    committed, kept = folder / COMMITTED, []
    earlier, now = (
        (parse(read_bytes(at / RUN), folder) or {}).get("files", {}) for at in (folder, committed)
    )
    if now:
        paths = (path for path in committed.rglob("*") if path.is_file())
        arriving = {path.relative_to(committed).as_posix() for path in paths} - {RUN}
        (folder / "model").mkdir(exist_ok=True)
        for name in sorted(arriving | (earlier.keys() - now.keys())):
            path = folder / name
            if path.is_file() and not name.startswith("model/") and checksum(path) != earlier.get(name):
                kept.append(path.rename(free_name(path)))
            if name in arriving:
                (committed / name).replace(path)
            else:
                path.unlink(missing_ok=True)
        (committed / RUN).replace(folder / RUN)
    shutil.rmtree(committed)
    return kept


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """By default SIGTERM ends Python on the spot, which would leave a staged copy of the texts behind."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
