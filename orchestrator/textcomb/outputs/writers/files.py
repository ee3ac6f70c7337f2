"""Write a table in the format that the file's extension names. The file appears whole or not at all."""

import functools
import os
import secrets
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import pyarrow as pa
from isal.igzip import IGzipFile

from textcomb.outputs.writers.text import write_delimited, write_json, write_json_lines
from textcomb_workers.errors import InputError, TextcombError

if TYPE_CHECKING:
    from textcomb.results.data import ResultData

Writer = Callable[[pa.Table, Any], list[str] | None]


def check_output(path: Path, inputs: Iterable[Any] = ()) -> None:
    """Refuse, before any work is done, a file that could not or should not be written."""
    path = Path(path)
    _writer(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file name.")
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Create it, or give another file name.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"You may not write in {path.parent}. Give a file name in another folder.")
    for given in inputs:
        if path.exists() and Path(given).exists() and path.samefile(given):
            raise InputError(f"{path} is also an input, and would be lost. Give another file name.")


def write_table(
    table: pa.Table, path: Path, result: "ResultData | None" = None, summaries: bool = False
) -> list[str]:
    """Returns sentences for the user, about anything that the format made us lay out differently.

    With the `result` that the rows belong to, a workbook gets the user's numbers and dates as such, and
    with `summaries` its further sheets.
    """
    check_output(path)
    write, gzipped = _writer(Path(path))
    if write is _write_workbook:
        write = functools.partial(_write_workbook, result=result, summaries=summaries)
    target = Path(path).resolve()  # write through a symbolic link, not over it
    partial = target.with_name(f".textcomb-{secrets.token_hex(6)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                partial.chmod(target.stat().st_mode & 0o777)
            with IGzipFile("", "wb", fileobj=file, mtime=0) if gzipped else nullcontext(file) as stream:
                notes = write(table, stream)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise TextcombError(
            f"Could not write {path}: {error.strerror or error}. Any earlier file of that name is unchanged. "
            "Free some space, close the file if a program has it open, or write elsewhere."
        ) from error
    finally:
        partial.unlink(missing_ok=True)
    return notes or []


def _writer(path: Path) -> tuple[Writer, bool]:
    name = path.name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    gzipped = name.endswith(".gz")
    if suffix not in _WRITERS or (gzipped and suffix in (".xlsx", ".parquet")):
        raise InputError(
            f"The name {path.name!r} does not say which format to write. End it in .csv, .tsv, .xlsx, "
            ".jsonl, .json or .parquet; add .gz to compress a text format."
        )
    return _WRITERS[suffix], gzipped


def _write_parquet(table: pa.Table, file: IO[bytes]) -> None:
    from pyarrow import parquet

    with parquet.ParquetWriter(file, table.schema, compression="zstd") as writer:
        writer.write_table(table)


def _write_workbook(
    table: pa.Table, file: IO[bytes], result: "ResultData | None" = None, summaries: bool = False
) -> list[str]:
    from textcomb.outputs.writers.workbook import write_workbook
    from textcomb.results.breakdown import Breakdown
    from textcomb.results.columns import typed

    if result is None:
        return write_workbook(table, file, {}, {})
    verbatim = (*result.columns.text, result.columns.id, "id", "name", "corrected_text")
    verbatim += ("theme", "themes", "theme_quotes")
    texts = [field.name for field in table.schema if field.type in (pa.string(), pa.large_string())]
    types = {name: typed(name, table[name], result.settings) for name in texts if name not in verbatim}
    return write_workbook(table, file, types, Breakdown(result).tables() if summaries else {})


_WRITERS: dict[str, Writer] = {
    ".csv": lambda table, file: write_delimited(table, file, ","),
    ".tsv": lambda table, file: write_delimited(table, file, "\t"),
    ".xlsx": _write_workbook,
    ".jsonl": write_json_lines,
    ".ndjson": write_json_lines,
    ".json": write_json,
    ".parquet": _write_parquet,
}
