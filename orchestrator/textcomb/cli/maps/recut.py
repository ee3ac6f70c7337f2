"""`textcomb recut`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from textcomb.cli.options import column_options, result_argument
from textcomb.cli.run import summarise

if TYPE_CHECKING:
    from textcomb.result import Result


@click.command()
@result_argument
@click.option(
    "--clusters",
    metavar="K",
    type=lambda text: text if text == "auto" else click.INT(text),
    help="The number of clusters, or auto to choose it from the data.  [default: as they are]",
)
@click.option(
    "--report-texts/--no-report-texts",
    default=None,
    help="Whether report.html holds texts.  [default: as it did]",
)
@column_options
def recut(folder: Path, clusters: Any, report_texts: bool | None, **conventions: str | None) -> None:
    """Regroup a map's cells into another number of clusters.

    Nothing is retrained. The tables, the picture and the report are rewritten, and the names that you gave
    follow their documents. `edit OUT undo` goes back.
    """
    from textcomb.api import edit

    def change(result: "Result") -> "Result":
        texts = {} if report_texts is None else {"report_texts": report_texts}
        result = result.changed(info=result.info | texts).with_settings(**conventions)
        return result if clusters is None else result.recut(None if clusters == "auto" else clusters)

    summarise(edit(folder, change), folder)
