"""`textcomb similar`."""

import json
from pathlib import Path
from typing import Any

import click

from textcomb.cli.maps.opening import open_result
from textcomb.cli.options import PATH, read_options, result_argument
from textcomb.cli.outputs import check_outputs, write_output
from textcomb.cli.terminal import say, show, show_table
from textcomb.results import SIMILAR_COUNT
from textcomb_workers.errors import InputError

EXCERPT_CHARACTERS = 160


@click.command()
@result_argument
@click.argument("text", required=False)
@click.option("--queries", metavar="INPUT", type=PATH, multiple=True, help="Many texts, in place of TEXT.")
@click.option("-o", "--output", metavar="FILE", type=PATH, help="Write the matches as a table.")
@click.option(
    "-n",
    "--count",
    metavar="N",
    default=SIMILAR_COUNT,
    show_default=True,
    help="How many documents for each.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON Lines, with whole texts.")
@click.option("--embeddings", metavar="FILE.npy", type=PATH, help="A vector for each query.")
@read_options
def similar(
    folder: Path,
    text: str | None,
    queries: tuple[Path, ...],
    output: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Find the documents closest to a text, and the words they share.

    \b
    To match two lists:  textcomb run ours.csv -o out --terms chars
                         textcomb similar out --queries theirs.csv -n 1 -o matches.csv
    """
    import pyarrow.compute as pc

    from textcomb.results.tables import excerpt

    if (text is None) != bool(queries):
        raise InputError("Give either one TEXT, or --queries with a file of texts.")
    if queries and not (output or as_json):
        raise InputError("--queries gives a table. Name its file with -o, or print it with --json.")
    check_outputs([output], queries)
    result = open_result(folder)
    table = result.similar(list(queries) or text, **options)
    if output:
        shared = pc.binary_join(table["shared"], ", ")
        write_output(table.set_column(table.column_names.index("shared"), "shared", shared), output, result)
        matched = f" for {len(table['query'].unique()):,} of the queries" if queries else ""
        show(f"Matches: {len(table):,}{matched}. Written to {output}")
        return
    found = table.to_pylist()
    if not found:
        say("No document shares a word with this text. Try other words.")
    elif as_json:
        click.echo("\n".join(map(json.dumps, found)))
    else:
        for row in found:
            row |= {"shared": ", ".join(row["shared"]), "text": excerpt(row["text"], EXCERPT_CHARACTERS)}
        rows = [[row[key] for key in ("score", "id", "cluster", "shared", "text")] for row in found]
        show_table(["score", "id", "cluster", "shared words", "text"], rows)
