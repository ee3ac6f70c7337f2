"""One input file, wherever it is stored, and the errors of reading it."""

import bz2
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import IO, Any

import pyarrow as pa
from isal import igzip, isal_zlib

from textcomb.inputs import limits
from textcomb.inputs.notes import Notes
from textcomb.inputs.source import ReadOptions
from textcomb_workers.errors import InputError

DELIMITED = {".csv", ".tsv", ".tab", ".psv"}
JSON = {".json", ".jsonl", ".ndjson"}
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
COLUMNAR = {".parquet", ".pq", ".arrow", ".feather"}
PLAIN = {".txt", ".text", ".md", ".markdown", ".rst", ".log", ".weechatlog"}
MAIL = {".eml", ".emlx", ".mbox", ".mbx"}
REFERENCES = {".ris", ".nbib", ".medline", ".ciw", ".isi", ".enw", ".bib", ".bibtex"}
READABLE = DELIMITED | JSON | WORKBOOKS | COLUMNAR | PLAIN | MAIL | REFERENCES

_DECOMPRESSORS: dict[re.Pattern[bytes], Callable[[IO[bytes]], Any]] = {  # by a file's first bytes
    re.compile(rb"\x1f\x8b"): igzip.open,
    re.compile(rb"BZh\d1AY"): bz2.open,
    re.compile(rb"\xfd7zXZ"): lzma.open,
    re.compile(rb"\x28\xb5\x2f\xfd"): partial(pa.CompressedInputStream, compression="zstd"),
}
_DAMAGE: tuple[Any, ...] = (
    *(OSError, EOFError, zlib.error, isal_zlib.error, lzma.LZMAError, zipfile.BadZipFile),
    *(NotImplementedError, UnicodeError, pa.ArrowException),
)


@dataclass
class File:
    name: str  # the path below what the inputs have in common
    open: Callable[[], IO[bytes]]
    size: int  # as stored
    options: ReadOptions  # how the user wants it read
    notes: Notes  # where its reader reports what it chose and skipped
    found: bool = False  # in a folder or a zip, not named by the user
    text_columns: tuple[str, ...] = ()  # set by a reader that knows which of its columns hold the text

    @cached_property
    def suffix(self) -> str:
        return format_suffix(self.name)

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]

    @property
    def prefix(self) -> str:
        """The folder with its slash, or nothing: what the names of the files beside and below start with."""
        return self.name.removesuffix(self.basename)

    @property
    def basename(self) -> str:
        return self.name.rpartition("/")[2]

    def refuse_per(self, document: str, but: tuple[str, ...] = ()) -> None:
        """For the readers of formats that settle what a document is."""
        if self.options.per not in (None, *but):
            raise InputError(
                f"--per {self.options.per} does not apply to {self.name}, where each document is {document}. "
                "Leave the option out."
            )

    def raw_chunks(self) -> Generator[bytes, None, None]:
        """The content, decompressed, a few megabytes at a time."""
        with self.open() as stream:
            chunk, total = stream.read(limits.BATCH_BYTES), 0
            unpack = next((opener for magic, opener in _DECOMPRESSORS.items() if magic.match(chunk)), None)
            if unpack:
                stream.seek(0)
                stream = unpack(stream)
                chunk = stream.read(limits.BATCH_BYTES)
            while chunk:
                total += len(chunk)
                if unpack:
                    limits.check_expansion(total, self.size, self.name)
                yield chunk
                chunk = stream.read(limits.BATCH_BYTES) if len(chunk) == limits.BATCH_BYTES else b""

    def seekable(self, head: bytes) -> IO[bytes]:
        """The content that starts with `head`, held in memory if it is compressed or in a zip."""
        stream = self.open()
        if isinstance(stream, io.BufferedReader) and stream.peek(4)[:4] == head[:4]:
            return stream
        stream.close()
        return io.BytesIO(b"".join(self.raw_chunks()))


def format_suffix(name: str) -> str:
    """`.csv` for `a.CSV.gz`; nothing for `messages.1` or `49960`."""
    stem, suffix = os.path.splitext(name.lower())  # noqa: PTH122 - a Path costs more than reading a small file
    if suffix in (".gz", ".bz2", ".xz", ".zst"):
        return format_suffix(stem)
    return suffix if re.fullmatch(r"\.\d*[a-z][a-z0-9]*", suffix) else ""


@contextmanager
def file_errors(name: str) -> Iterator[None]:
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
