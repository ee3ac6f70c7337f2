"""`textcomb export`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from textcomb.cli.maps.opening import open_result
from textcomb.cli.options import output_file_option, result_argument
from textcomb.cli.outputs import check_outputs, write_output
from textcomb.cli.terminal import say, show
from textcomb_workers.errors import InputError

if TYPE_CHECKING:
    from textcomb.result import Result


@click.command()
@result_argument
@output_file_option("The table to write.")
def export(folder: Path, output: Path) -> None:
    """Write your rows with the results beside them.

    Each row gains its number, status, cluster and the cluster's name, its fit, the row that it duplicates,
    and its corrected text.
    """

    check_outputs([output], [])
    result = open_result(folder)
    if output.exists() and _names_an_input(output.resolve().name, result):
        raise InputError(
            f"{output} has the name of an input of this result, and would be lost. Give another file name, "
            "or delete the file first."
        )
    table = result.export()
    write_output(table, output, result)
    added = table.column_names[result.input.num_columns :]
    if renamed := [name for name in added if name.startswith("textcomb_")]:
        say(f"Your columns keep their names, so some of the added ones are renamed: {', '.join(renamed)}.")
    show(f"Rows: {len(table):,}. Written to {output}")


def _names_an_input(name: str, result: "Result") -> bool:
    """A result keeps its inputs' names, and not where they were."""
    from textcomb.inputs.source import TEXT

    rows, listings = result.input, [result.info["input"]]
    for column in rows.column_names:
        if re.fullmatch(r"file(_\d+)?", column) and rows[column].type == TEXT:
            listings += rows[column].unique().drop_null().to_pylist()
    listed = re.compile(rf"(^|/|, ){re.escape(name)}($|, | and )", re.IGNORECASE)
    return any(map(listed.search, listings))
