"""`textcomb duplicates`."""

from pathlib import Path
from typing import Any

import click

from textcomb.cli.display import progress_display
from textcomb.cli.options import (
    PATH,
    broker_option,
    inputs_argument,
    jobs_option,
    output_file_option,
    read_options,
)
from textcomb.cli.terminal import say, show
from textcomb_workers.errors import InputError
from textcomb_workers.settings import Settings


@click.command()
@inputs_argument
@output_file_option("For each row, the row that it repeats and the score.")
@click.option(
    "--threshold",
    metavar="T",
    type=float,
    help=f"The least score of a duplicate. Try 0.6 to match records.  [default: {Settings.threshold}]",
)
@click.option("--unique", metavar="FILE", type=PATH, help="Also write the input without its duplicates.")
@read_options
@jobs_option
@broker_option()
def duplicates(inputs: tuple[Path, ...], output: Path, unique: Path | None, **options: Any) -> None:
    """Find exact and near copies, without a map.

    By default a duplicate differs from the first text of its group in case, spacing, punctuation, typos or
    a small share of a long text.
    """
    from textcomb import tables
    from textcomb.api import finish
    from textcomb.writers import check_output, write_table

    check_output(output, inputs)
    if unique:
        check_output(unique, inputs)
        if unique.resolve() == output.resolve():
            raise InputError(f"-o and --unique both name {output}. Give them different files.")
    with progress_display() as listener:
        finished = finish("duplicates", list(inputs), progress=listener, **options)
    found = tables.duplicates(finished)
    firsts = found["duplicate_of"].drop_null()
    notes = finished.notes + write_table(found, output)
    if unique:
        notes += write_table(finished.input().filter(found["duplicate_of"].is_null()), unique)
    for note in notes:
        say(note)
    groups = len(firsts.unique())
    show(f"Duplicates: {len(firsts):,} of {len(found):,} rows. Groups: {groups:,}. Written to {output}")
    if unique:
        show(f"The other rows ({len(found) - len(firsts):,}) are in {unique}")
