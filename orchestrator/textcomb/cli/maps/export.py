"""`textcomb export`."""

from pathlib import Path

import click

from textcomb.cli.maps.opening import open_result
from textcomb.cli.options import column_options, output_file_option, result_argument
from textcomb.cli.outputs import check_outputs, write_output
from textcomb.cli.terminal import say, show


@click.command()
@result_argument
@output_file_option("The table to write.")
@column_options
def export(folder: Path, output: Path, **conventions: str | None) -> None:
    """Write your rows with the results beside them.

    Each row gains its number, status, cluster and the cluster's name, its fit, the row that it duplicates,
    its corrected text, and any themes. A workbook (.xlsx) also sums up the themes and the clusters, with
    quotes, and crosses them with your ratings, categories and dates.
    """
    check_outputs([output], [])
    result = open_result(folder).with_settings(**conventions)
    table = result.export()
    write_output(table, output, result, summaries=True)
    added = table.column_names[len(result.column_names) :]
    if renamed := [name for name in added if name.startswith("textcomb_")]:
        say(f"Your columns keep their names, so some of the added ones are renamed: {', '.join(renamed)}.")
    show(f"Rows: {len(table):,}. Written to {output}")
