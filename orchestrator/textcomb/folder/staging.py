"""Puts a result's files in place all together or not at all, and never over a user's work."""

import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from textcomb.folder.manifest import RUN, STAGING, checksum, files_in, read_info
from textcomb_workers.errors import JobFailed


@contextmanager
def staging(folder: Path, kept: list[Path], precious: Collection[str] = ()) -> Iterator[Path]:
    """Give an empty folder to write into. If nothing goes wrong, its files then move to `folder`.

    Files that the new run.json no longer lists go. One that the user made or edited, or that is `precious`,
    is renamed rather than lost, and its new path is added to `kept`.
    """
    # Files move one by one into a folder that exists: it may be a mount point, or the shell's own folder.
    existing = folder.is_dir()
    staged = (folder if existing else folder.parent) / f"{STAGING}{secrets.token_hex(4)}"
    try:
        (staged / "model").mkdir(parents=True)
        yield staged
        if existing:
            _replace_files(staged, folder, kept, precious)
        else:
            staged.rename(folder)
    except OSError as error:
        reason = error.strerror or str(error)
        raise JobFailed(f"Could not write {folder}: {reason}. Nothing there was changed.") from error
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def _replace_files(staged: Path, folder: Path, kept: list[Path], precious: Collection[str]) -> None:
    before, after = ((read_info(place) or {}).get("files", {}) for place in (folder, staged))
    new = files_in(staged)
    old = [name for name in files_in(folder) if name in new or (name in before and name not in after)]
    trash = staged / "replaced"
    for place in (trash, folder):
        (place / "model").mkdir(parents=True, exist_ok=True)

    # run.json leaves first and arrives last, so a mix of two results never passes for a result.
    moves = []
    for name in sorted(old, key=lambda name: name != RUN):
        if name != RUN and (name in precious or checksum(folder, name) != before.get(name, "the user's")):
            kept.append(free_name(folder / name))
            moves.append((folder / name, kept[-1]))
        else:
            moves.append((folder / name, trash / name))
    moves += [(staged / name, folder / name) for name in sorted(new, key=lambda name: name == RUN)]
    _move_all(moves)


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            source.rename(target)
    except BaseException:  # Ctrl-C too
        for source, target in reversed(begun):
            if not source.exists():
                target.rename(source)
        raise


def free_name(path: Path) -> Path:
    """The name under which to keep an edited file: `a.edited.csv`, then `a.edited-2.csv`."""
    marks = (".edited" if number == 1 else f".edited-{number}" for number in count(1))
    return next(free for mark in marks if not (free := path.with_suffix(mark + path.suffix)).exists())
