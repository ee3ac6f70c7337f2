"""`textcomb trends`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from textcomb.cli.maps.opening import open_result
from textcomb.cli.options import column_options, figure_option, output_file_option, result_argument
from textcomb.cli.outputs import check_outputs, write_output
from textcomb.cli.terminal import say, show, show_table
from textcomb.results import PERIODS

if TYPE_CHECKING:
    from textcomb.results.trends import Trends

MOST_SHOWN = 25


@click.command()
@result_argument
@output_file_option("The table to write.")
@click.option("--time-column", metavar="NAME", help="The column of dates.  [default: detected]")
@click.option("--by", type=click.Choice(PERIODS), help="A period's length.  [default: follows the dates]")
@click.option("--column", metavar="NAME", help="Count by this column's values, in place of time.")
@click.option("--themes", is_flag=True, help="Count the themes that `tag` gave, in place of the clusters.")
@figure_option("--chart", "Also draw them")
@column_options
def trends(folder: Path, output: Path, chart: Path | None, themes: bool, **options: str | None) -> None:
    """Count each cluster over time, and say what rose, fell or appeared beyond chance."""
    from textcomb.results.trends import trends_of

    check_outputs([output], [])
    conventions = {name: options.pop(name) for name in ("date_order", "decimal")}
    result = open_result(folder).with_settings(**conventions)
    found = trends_of(result, themes=themes, **options)
    write_output(found.table(), output, result)
    if chart:
        from textcomb.outputs.chart import write_chart

        write_chart(found, chart)
    _summarise(found)
    if not themes and "themes" in result.info:
        show("Of the themes, whose table --themes writes:")
        _show_findings(trends_of(result, themes=True, **options))
    show(f"Written to {output}" + f" and {chart}" * bool(chart))


def _summarise(trends: "Trends") -> None:
    axis = trends.axis
    if axis.note:
        say(axis.note)
    if left_out := int((axis.of_row < 0).sum()):
        say(f"Texts left out because {axis.column} is blank or unreadable: {left_out:,}.")
    span = f", from {axis.values[0]} to {axis.values[-1]}" * bool(axis.period)
    counted = f"{trends.totals.sum():,} texts by {axis.column}"
    show(f"{counted}: {len(axis.values):,} {axis.period or 'value'}s{span}.")
    _show_findings(trends)


def _show_findings(trends: "Trends") -> None:
    findings, kind = trends.findings(), "theme" if trends.clusters is None else "cluster"
    if not findings:
        show(f"No {kind}'s share differs between them by more than chance.")
        return
    rows = [
        [
            one.kind,
            trends.names[one.group],
            f"{one.outside:.1%}",
            f"{one.inside:.1%}",
            one.texts,
            trends.when(one),
        ]
        for one in findings[:MOST_SHOWN]
    ]
    show_table(["", kind, "otherwise", "share", "texts", ""], rows)
    if len(findings) > MOST_SHOWN:
        show(f"And {len(findings) - MOST_SHOWN:,} less certain findings.")
