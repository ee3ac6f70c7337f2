"""`textcomb correct`."""

from pathlib import Path
from typing import Any

import click

from textcomb.cli import options as shared
from textcomb.cli.display import progress_display
from textcomb.cli.outputs import check_outputs, write_editable, write_output
from textcomb.cli.terminal import say, show
from textcomb_workers.errors import InputError
from textcomb_workers.languages.names import CORRECTED, NAMES


@click.command()
@shared.inputs_argument
@shared.output_file_option("For each row, its id and its corrected text.")
@click.option(
    "--changes", metavar="FILE", type=shared.PATH, help="Also list every change, to edit for --corrections."
)
@shared.clean_option
@shared.spelling_options
@click.option("--no-correct", "correct", flag_value=False, default=None, help="Apply only --corrections.")
@shared.read_options
@shared.jobs_option
@shared.broker_option()
def correct(inputs: tuple[Path, ...], output: Path, changes: Path | None, **options: Any) -> None:
    """Correct spelling, and change nothing else.

    Case, spacing and punctuation are kept, and so are names, code, links and words that the texts repeat.
    """
    import pyarrow.compute as pc

    from textcomb.execution.choice import finish
    from textcomb.results import tables
    from textcomb_workers.spelling.data import CORRECTIONS, EDITS, SPELLING

    check_outputs([output, changes], [*inputs, options["corrections"]])
    with progress_display() as listener:
        finished = finish("correct", list(inputs), progress=listener, **options)
    made, language = finished.blobs.load(CORRECTIONS), finished.blobs.load(SPELLING).language
    corrected = tables.corrected(finished)
    if not pc.any(pc.match_substring_regex(corrected["text"], tables.VISIBLE)).as_py():
        raise InputError("Every text is empty, so there is nothing to correct. Check --text-column.")
    write_output(corrected, output)
    if changes:
        write_editable(made, changes)
    for note in finished.notes:
        say(note)
    if language not in CORRECTED:
        say(f"{NAMES[language].title()} has no corrector. If the texts are in en, es or pl, give --language.")
    count, rows = len(finished.blobs.load(EDITS).row), finished.job.rows
    show(f"Words corrected: {count:,} in {rows:,} rows of {NAMES[language].title()}. Written to {output}")
