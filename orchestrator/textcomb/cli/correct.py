"""`textcomb correct`."""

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
    spelling_options,
)
from textcomb.cli.terminal import say, show
from textcomb_workers.errors import InputError
from textcomb_workers.languages.names import CORRECTED, NAMES


@click.command()
@inputs_argument
@output_file_option("For each row, its id and its corrected text.")
@click.option(
    "--changes", metavar="FILE", type=PATH, help="Also list every change, to edit for --corrections."
)
@spelling_options
@click.option("--no-correct", "correct", flag_value=False, default=None, help="Apply only --corrections.")
@read_options
@jobs_option
@broker_option()
def correct(inputs: tuple[Path, ...], output: Path, changes: Path | None, **options: Any) -> None:
    """Correct spelling, and change nothing else.

    Case, spacing and punctuation are kept, and so are names, code, links and words that the texts repeat.
    """
    from textcomb import tables
    from textcomb.api import finish
    from textcomb.writers import check_output, write_table

    read = (*inputs, *filter(None, [options["corrections"]]))
    check_output(output, read)
    if changes:
        check_output(changes, read)
        if changes.resolve() == output.resolve():
            raise InputError(f"-o and --changes both name {output}. Give them different files.")
    with progress_display() as listener:
        finished = finish("correct", list(inputs), progress=listener, **options)
    made, language = finished.blobs["corrections"]["table"], finished.blobs["spelling"]["language"]
    notes = finished.notes + write_table(tables.corrected(finished), output)
    if changes:
        notes += write_table(made, changes)
    if language not in CORRECTED:
        notes.append(
            f"{NAMES[language].title()} has no corrector. If the texts are in en, es or pl, give --language."
        )
    for note in notes:
        say(note)
    count, rows = len(finished.blobs["edits"]["row"]), finished.job.rows
    show(f"Words corrected: {count:,} in {rows:,} rows of {NAMES[language].title()}. Written to {output}")
