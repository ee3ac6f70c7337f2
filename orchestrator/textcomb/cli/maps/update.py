"""`textcomb update`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from textcomb.cli import options as shared
from textcomb.cli.display import progress_display
from textcomb.cli.terminal import say, show, show_table
from textcomb.execution.progress import Progress

if TYPE_CHECKING:
    from textcomb.result import Result

CLUSTERS_SHOWN = 15


@click.command()
@shared.result_argument
@shared.inputs_argument
@click.option("--repeats", is_flag=True, help="Also add the rows that the map seems to have already.")
@shared.read_options
@shared.embeddings_option
@shared.jobs_option
@shared.broker_option()
def update(folder: Path, inputs: tuple[Path, ...], **options: Any) -> None:
    """Add rows to a map.

    Old rows keep their clusters, numbers and names, and a new subject gets a new cluster. Rows that the map
    already has are left out, so exports may overlap.
    """
    from textcomb.api import edit

    notes: list[str] = []
    states: list[Result] = []

    def add(result: "Result") -> "Result":
        states.extend(
            [result, result.update(list(inputs), progress=listener, report=notes.append, **options)]
        )
        listener(Progress("write", None))
        return states[-1]

    with progress_display() as listener:
        edit(folder, add)
        listener(Progress("write", 1.0))
    for note in notes:
        say(note)
    _summarise(states[0], states[1], folder)


def _summarise(old: "Result", new: "Result", folder: Path) -> None:
    gain = {name: count - old.info["counts"].get(name, 0) for name, count in new.info["counts"].items()}
    if not gain["rows"]:
        show(f"There are no new rows. {folder} is as it was.")
        return
    before = dict(enumerate(old.sizes.tolist()))
    rows = [
        [
            row["cluster"],
            row["size"] - before.get(row["cluster"], 0),
            row["size"],
            "new" * (row["cluster"] >= old.next_number),
            row["name"],
        ]
        for row in new.clusters.to_pylist()
    ]
    rows = sorted((row for row in rows if row[1]), key=lambda row: (not row[3], -row[1]))
    subjects = sum(bool(row[3]) for row in rows)
    show()
    show_table(["cluster", "added", "texts", "", "name"], rows[: subjects + CLUSTERS_SHOWN])
    if len(rows) > subjects + CLUSTERS_SHOWN:
        show(f"... and {len(rows) - subjects - CLUSTERS_SHOWN:,} clusters that gained fewer")
    show()
    show(
        "Rows added: {rows:,}. New clusters: {subjects:,}. New terms: {terms:,}. Duplicates: {duplicates:,}. "
        "Words corrected: {corrections:,}.".format(**gain, subjects=subjects)
    )
    if gain["ok"] < gain["rows"]:
        show(
            "Not counted: {empty:,} empty, {no_terms:,} with no word to compare, {ignored:,} ignored.".format(
                **gain
            )
        )
    show(
        f"The map now has {new.info['counts']['rows']:,} rows. "
        f"`textcomb trends {folder} -o trends.csv` shows what changed."
    )
