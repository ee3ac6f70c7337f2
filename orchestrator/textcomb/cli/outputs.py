"""The files that a command writes beside or instead of a result folder."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from textcomb.cli.terminal import say
from textcomb.folder.manifest import RUN, read_info
from textcomb.folder.transaction import free_name
from textcomb_workers.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

    from textcomb.result import Result


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, outputs that cannot be written or would replace a file that is needed."""
    from textcomb.outputs.writers import check_output

    written, read = list(filter(None, outputs)), list(filter(None, inputs))
    for path in written:
        check_output(path, read)
        result = read_info(path.resolve().parent)
        if result and path.resolve().name in (RUN, *result["files"]):
            raise InputError(f"{path} is part of the result, and would be lost. Give another file name.")
    if len({path.resolve() for path in written}) < len(written):
        raise InputError(f"Two outputs both name {written[0]}. Give them different files.")


def write_output(
    table: "pa.Table", path: Path, result: "Result | None" = None, summaries: bool = False
) -> None:
    """With the `result` that the table comes from, its inputs are safe, and a workbook's columns typed."""
    from textcomb.outputs.writers import write_table

    if result and path.exists() and _names_an_input(path.resolve().name, result):
        raise InputError(
            f"{path} has the name of an input of this result, and would be lost. Give another file name, "
            "or delete the file first."
        )
    for note in write_table(table, path, result, summaries):
        say(note)


def write_editable(table: "pa.Table", path: Path) -> None:
    """Write a file that people edit. An earlier one that differs is kept beside it."""
    earlier = path.read_bytes() if path.exists() else None
    kept = free_name(path)
    if earlier is not None:
        kept.write_bytes(earlier)
    write_output(table, path)
    if earlier == path.read_bytes():
        kept.unlink()
    elif earlier is not None:
        say(f"The earlier {path} was kept as {kept}")


def _names_an_input(name: str, result: "Result") -> bool:
    """A result keeps its inputs' names, and not where they were."""
    from textcomb.inputs.source import TEXT

    listings = [result.info["input"]]
    for column in result.column_names:
        if re.fullmatch(r"file(_\d+)?", column) and result.column(column).type == TEXT:
            listings += result.column(column).unique().drop_null().to_pylist()
    listed = re.compile(rf"(^|/|, ){re.escape(name)}($|, | and )", re.IGNORECASE)
    return any(map(listed.search, listings))
