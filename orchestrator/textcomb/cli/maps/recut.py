"""`textcomb recut`."""

from pathlib import Path

import click

from textcomb.cli.options import clusters_option, result_argument
from textcomb.cli.run import summarise


@click.command()
@result_argument
@clusters_option
@click.option(
    "--report-texts/--no-report-texts",
    default=None,
    help="Whether report.html holds texts.  [default: as it did]",
)
def recut(folder: Path, clusters: int | None, report_texts: bool | None) -> None:
    """Regroup a map's cells into another number of clusters.

    Nothing is retrained. The tables, the picture and the report are rewritten, and names that you edited in
    clusters.csv follow their documents.
    """
    from textcomb.api import load
    from textcomb.folder.writing import write_recut

    result = load(folder).recut(clusters)
    if report_texts is not None:
        result.info["report_texts"] = report_texts
    summarise(result, folder, write_recut(result, folder))
