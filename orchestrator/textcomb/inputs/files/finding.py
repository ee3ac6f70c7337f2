"""Find the files behind the inputs, through folders, zips and pipes."""

import os
import re
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any

from textcomb.inputs import limits
from textcomb.inputs.files.file import READABLE, File, file_errors, printable
from textcomb.inputs.notes import Notes
from textcomb.inputs.source import ReadOptions
from textcomb_workers.errors import InputError

STDIN = "standard input"
_HIDDEN = re.compile(r"\.|~\$|(__MACOSX|Thumbs\.db|desktop\.ini)$")
# Files to read whatever their extensions: a Maildir's messages, and the tweets of an archive.
_KNOWN_PATH = re.compile(
    r"(?:^|/)(?:(?:cur|new)/\d{9,}\.[^/]+|(?:tweets?(?:-part\d+)?|tweets/\d{4}_\d\d)\.js)$"
)


def find_files(paths: list[Path], options: ReadOptions, notes: Notes, stack: ExitStack) -> list[File]:
    """The files to read, in order. `stack` keeps zips and copies of pipes open."""
    absolute = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 - links keep their names
    files: list[File] = []
    for path, name in zip(paths, relative_names(absolute), strict=True):
        name = STDIN if str(path) == "-" else printable(name)
        prefix = f"{name}/" if len(paths) > 1 else ""
        with file_errors(printable(str(path))):
            if name != STDIN and path.is_dir():
                files += _walk(path, prefix, options, notes, stack, frozenset())
                continue
            stored = path if name != STDIN and path.is_file() else _copy_pipe(path, stack)
            file = File(name, partial(_open, stored), stored.stat().st_size, options, notes)
            files += _unzip(file, prefix, stack) if _is_archive(file) else [file]
    return files


def relative_names(paths: Sequence[PurePath]) -> list[str]:
    """Each path below the folder that they share. On two drives they share none, and stay whole."""
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    shared = len(list(takewhile(lambda parts: len(set(parts)) == 1, levels)))
    return [type(path)(*path.parts[shared:]).as_posix() for path in paths]


def _open(path: os.PathLike[str]) -> IO[bytes]:
    return open(path, "rb")  # noqa: PTH123 - a folder's entries are not Paths


def _copy_pipe(path: Path, stack: ExitStack) -> Path:
    """A pipe can be read once and only forwards; zip, Parquet and workbooks need more."""
    if str(path) == "-" and sys.stdin.isatty():
        raise InputError("'-' reads standard input, but nothing is piped in. Pipe a file in, or name one.")
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "pipe")
    with ExitStack() as opened, copy.open("wb") as target:
        pipe = sys.stdin.buffer if str(path) == "-" else opened.enter_context(path.open("rb"))
        shutil.copyfileobj(pipe, target)
    return copy


def _is_archive(file: File) -> bool:
    with file.open() as stream:
        if stream.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
            return False
        with zipfile.ZipFile(stream) as archive:  # office documents are zips too
            return not {"[Content_Types].xml", "mimetype"} & set(archive.namelist())


def _natural(name: str) -> tuple[list[Any], str]:
    """Sorts 2.txt before 10.txt."""
    parts = re.split(r"(\d{1,18})", name)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def _walk(
    folder: Path, prefix: str, options: ReadOptions, notes: Notes, stack: ExitStack, above: frozenset[Path]
) -> Iterator[File]:
    real = folder.resolve()
    if real in above:  # a link back up the tree
        return
    if (folder / "run.json").exists() and (folder / "documents.parquet").exists():
        notes.count("Result folders skipped", first=printable(str(folder)))
        return
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: _natural(entry.name))
    for entry in entries:
        if _HIDDEN.match(entry.name):
            continue
        name = prefix + printable(entry.name)
        if entry.is_dir():
            with file_errors(name):
                yield from _walk(Path(entry), f"{name}/", options, notes, stack, above | {real})
        elif not entry.is_file():
            notes.count("Broken links and special files skipped", first=name)
        else:
            file = File(name, partial(_open, entry), entry.stat().st_size, options, notes, found=True)
            if file.suffix == ".zip":
                with file_errors(name):
                    yield from _unzip(file, f"{name}/", stack)
            elif _is_wanted(file):
                yield file


def _is_wanted(file: File) -> bool:
    wanted = not file.suffix or file.suffix in READABLE or bool(_KNOWN_PATH.search(file.name))
    file.notes.count("Files of other formats skipped", not wanted, file.name)
    return wanted


def _unzip(file: File, prefix: str, stack: ExitStack) -> Iterator[File]:
    archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(file.open())))
    expanded = 0
    for member in sorted(archive.infolist(), key=lambda member: _natural(member.filename)):
        parts = PurePosixPath(member.filename.replace("\\", "/").lstrip("/")).parts
        if not parts or member.is_dir() or any(map(_HIDDEN.match, parts)):
            continue
        name = prefix + printable("/".join(parts))
        opener = partial(archive.open, member)
        inner = replace(file, name=name, open=opener, size=member.compress_size, found=True)
        if _is_wanted(inner):
            if member.flag_bits & 1:  # encrypted
                raise InputError(f"{file.name} needs a password. Unpack it and give the folder.")
            expanded += member.file_size  # zipfile stops at the size that a member declares
            limits.check_expansion(expanded, file.size, file.name)
            yield inner
