"""`textcomb export`."""

from pathlib import Path

import click

from textcomb.cli.options import output_file_option, result_argument
from textcomb.cli.terminal import say, show
from textcomb_workers.errors import InputError


@click.command()
@result_argument
@output_file_option("The table to write.")
def export(folder: Path, output: Path) -> None:
    """Write your rows with the results beside them.

    Each row gains its number, status, cluster and the cluster's name, its fit, the row that it duplicates,
    and its corrected text.
    """
    from textcomb.export import export_table
    from textcomb.result import Result
    from textcomb.writers import check_output, write_table

    check_output(output)
    _refuse_own_file(folder, output)
    result = Result.load(folder)
    table = export_table(result)
    notes = write_table(table, output)
    added = table.column_names[result.input.num_columns :]
    if renamed := [name for name in added if name.startswith("textcomb_")]:
        say(f"Your columns keep their names, so some of the added ones are renamed: {', '.join(renamed)}.")
    for note in notes:
        say(note)
    show(f"Rows: {len(table):,}. Written to {output}")


def _refuse_own_file(folder: Path, output: Path) -> None:
    from textcomb.folder.manifest import RUN, read_info

    info = read_info(folder) or {"files": {}}
    for own in (folder / name for name in (RUN, *info["files"])):
        if output.exists() and own.exists() and output.samefile(own):
            raise InputError(f"{output} is part of the result, and would be lost. Give another file name.")
