"""`textcomb duplicates`."""

from pathlib import Path
from typing import Any

import click

from textcomb.cli import options as shared
from textcomb.cli.display import progress_display
from textcomb.cli.outputs import check_outputs, write_output
from textcomb.cli.terminal import say, show, show_set_aside


@click.command()
@shared.inputs_argument
@shared.output_file_option("For each row, the row that it repeats and the score.")
@shared.threshold_option
@shared.clean_option
@click.option(
    "--unique", metavar="FILE", type=shared.PATH, help="Also write the input without its duplicates."
)
@shared.read_options
@shared.jobs_option
@shared.broker_option()
def duplicates(inputs: tuple[Path, ...], output: Path, unique: Path | None, **options: Any) -> None:
    """Find exact and near copies, without a map.

    By default a duplicate differs from the first text of its group in case, spacing, punctuation, typos or
    a small share of a long text.
    """
    from textcomb.execution.choice import finish
    from textcomb.results import summary, tables

    check_outputs([output, unique], inputs)
    with progress_display() as listener:
        finished = finish("duplicates", list(inputs), progress=listener, **options)
    found = tables.duplicates(finished)
    firsts = found["duplicate_of"].drop_null()
    write_output(found, output)
    if unique:
        write_output(finished.input().filter(found["duplicate_of"].is_null()), unique)
    for note in finished.notes:
        say(note)
    if finished.job.settings.clean:
        show_set_aside(summary.set_aside(finished))
    groups = len(firsts.unique())
    show(f"Duplicates: {len(firsts):,} of {len(found):,} rows. Groups: {groups:,}. Written to {output}")
    if unique:
        show(f"The other rows ({len(found) - len(firsts):,}) are in {unique}")
