"""Find the files behind the inputs, through folders, zips and pipes, and read their bytes."""

import bz2
import lzma
import os
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pyarrow as pa
from isal import igzip, isal_zlib

from textcomb.inputs import limits
from textcomb.inputs.notes import Notes
from textcomb_workers.errors import InputError

STDIN = "standard input"
DELIMITED = {".csv", ".tsv", ".tab", ".psv"}
JSON = {".json", ".jsonl", ".ndjson"}
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
COLUMNAR = {".parquet", ".pq", ".arrow", ".feather"}
PLAIN = {".txt", ".text", ".md", ".markdown", ".rst", ".log", ".weechatlog", ".eml"}
READABLE = DELIMITED | JSON | WORKBOOKS | COLUMNAR | PLAIN
COMPRESSED = {".gz", ".bz2", ".xz", ".zst"}

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": igzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": partial(pa.CompressedInputStream, compression="zstd"),
}
_COMPRESSION = re.compile(b"|".join(b"(%s)" % magic for magic in _DECOMPRESSORS))
_LITTER = re.compile(r"\.|~\$|(__MACOSX|Thumbs\.db|desktop\.ini)$")
_DAMAGE: tuple[Any, ...] = (
    *(OSError, EOFError, zlib.error, isal_zlib.error, lzma.LZMAError, zipfile.BadZipFile),
    *(NotImplementedError, UnicodeError, pa.ArrowException),
)


@dataclass
class File:
    name: str  # the path below what the inputs have in common
    open: Callable[[], IO[bytes]]
    size: int  # as stored
    found: bool = False  # in a folder or a zip, not named by the user

    @cached_property
    def suffix(self) -> str:
        return format_suffix(self.name)

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]

    def chunks(self) -> Generator[bytes, None, None]:
        """The content, decompressed, a few megabytes at a time."""
        with self.open() as raw:
            chunk = raw.read(limits.BATCH_BYTES)
            stream = raw
            if magic := _COMPRESSION.match(chunk):
                raw.seek(0)
                stream = list(_DECOMPRESSORS.values())[(magic.lastindex or 0) - 1](raw)
                chunk = stream.read(limits.BATCH_BYTES)
            total = 0
            while chunk:
                total += len(chunk)
                if magic:
                    limits.check_expansion(total, self.size, self.name)
                yield chunk
                chunk = stream.read(limits.BATCH_BYTES) if len(chunk) == limits.BATCH_BYTES else b""


def format_suffix(name: str) -> str:
    """`.csv` for `a.CSV.gz`; nothing for `messages.1` or `49960`."""
    stem, suffix = os.path.splitext(name.lower())  # noqa: PTH122 - a Path costs more than reading a small file
    if suffix in COMPRESSED:
        return format_suffix(stem)
    return suffix if re.fullmatch(r"\.\d*[a-z][a-z0-9]*", suffix) else ""


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Report a file that is out of reach or damaged as bad input."""
    try:
        yield
    except RecursionError:
        raise InputError(f"{name} nests its values too deeply. Flatten them to under 500 levels.") from None
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{name} does not exist. Check the name and the folder you are in.") from None
    except PermissionError:
        raise InputError(f"You may not read {name}. Change its permissions, or leave it out.") from None
    except _DAMAGE as error:
        cause = str(getattr(error, "strerror", None) or error).partition("\n")[0][:200].rstrip(".")
        raise InputError(
            f"Could not read {name}: {cause}. If it is damaged or cut short, copy or export it again."
        ) from None


def printable(name: str) -> str:
    """A file's name as valid text with no control characters."""
    return name if name.isprintable() else "".join(c if c.isprintable() else "\ufffd" for c in name)


def find_files(paths: list[Path], notes: Notes, stack: ExitStack) -> list[File]:
    """The files to read, in order. `stack` keeps zips and copies of pipes open."""
    absolute = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 - links keep their names
    base = Path(os.path.commonpath([path.parent for path in absolute]))
    files: list[File] = []
    for path, whole in zip(paths, absolute, strict=True):
        name = STDIN if str(path) == "-" else printable(whole.relative_to(base).as_posix())
        prefix = f"{name}/" if len(paths) > 1 else ""
        with reading(printable(str(path))):
            if name != STDIN and path.is_dir():
                files += _walk(path, prefix, notes, stack, frozenset())
                continue
            stored = path if name != STDIN and path.is_file() else _copy_pipe(path, stack)
            file = File(name, partial(_open, stored), stored.stat().st_size)
            files += _unzip(file, prefix, notes, stack) if _is_archive(file) else [file]
    return files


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
    return [
        int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d{1,18})", name))
    ], name


def _walk(
    folder: Path, prefix: str, notes: Notes, stack: ExitStack, above: frozenset[Path]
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
        if _LITTER.match(entry.name):
            continue
        name = prefix + printable(entry.name)
        if entry.is_dir():
            with reading(name):
                yield from _walk(Path(entry), f"{name}/", notes, stack, above | {real})
        elif not entry.is_file():
            notes.count("Broken links and special files skipped", first=name)
        elif (file := File(name, partial(_open, entry), entry.stat().st_size, True)).suffix == ".zip":
            with reading(name):
                yield from _unzip(file, f"{name}/", notes, stack)
        elif _is_wanted(file, notes):
            yield file


def _is_wanted(file: File, notes: Notes) -> bool:
    wanted = not file.suffix or file.suffix in READABLE
    notes.count("Files of other formats skipped", not wanted, file.name)
    return wanted


def _unzip(file: File, prefix: str, notes: Notes, stack: ExitStack) -> Iterator[File]:
    archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(file.open())))
    expanded = 0
    for member in sorted(archive.infolist(), key=lambda member: _natural(member.filename)):
        parts = PurePosixPath(member.filename.replace("\\", "/").lstrip("/")).parts
        if not parts or member.is_dir() or any(map(_LITTER.match, parts)):
            continue
        name = prefix + printable("/".join(parts))
        inner = File(name, partial(archive.open, member), member.compress_size, True)
        if _is_wanted(inner, notes):
            if member.flag_bits & 1:
                raise InputError(f"{file.name} needs a password. Unpack it and give the folder.")
            expanded += member.file_size  # zipfile stops at the size that a member declares
            limits.check_expansion(expanded, file.size, file.name)
            yield inner
