"""`textcomb similar`."""

import json
from pathlib import Path

import click

from textcomb.cli.maps.opening import open_result
from textcomb.cli.options import result_argument
from textcomb.cli.terminal import say, show_table
from textcomb.results import SIMILAR_COUNT

EXCERPT_CHARACTERS = 160


@click.command()
@result_argument
@click.argument("text")
@click.option(
    "-n", "--count", metavar="N", default=SIMILAR_COUNT, show_default=True, help="How many documents."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON Lines, with whole texts.")
def similar(folder: Path, text: str, count: int, as_json: bool) -> None:
    """Find the documents closest to a text, and the words they share."""
    from textcomb.results.tables import excerpt

    found = open_result(folder).similar(text, count).to_pylist()
    if not found:
        say("No document shares a word with this text. Try other words.")
    elif as_json:
        click.echo("\n".join(map(json.dumps, found)))
    else:
        for row in found:
            row |= {"shared": ", ".join(row["shared"]), "text": excerpt(row["text"], EXCERPT_CHARACTERS)}
        rows = [[row[key] for key in ("score", "id", "cluster", "shared", "text")] for row in found]
        show_table(["score", "id", "cluster", "shared words", "text"], rows)
