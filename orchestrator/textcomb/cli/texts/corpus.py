"""`textcomb corpus`."""

from pathlib import Path
from typing import Any

import click

from textcomb.cli.options import inputs_argument, output_file_option
from textcomb.cli.outputs import check_outputs, write_output
from textcomb.cli.terminal import say, show, show_table

LABELS_SHOWN = 20


@click.command()
@inputs_argument
@output_file_option("The documents.")
@click.option(
    "--per", metavar="UNIT", help="A document is a message (default), conversation, day, file, or N words."
)
@click.option("--min-words", metavar="N", type=int, help="Drop shorter documents.")
@click.option("--max-words", metavar="N", type=int, help="Drop longer documents.")
@click.option(
    "--label-by", metavar="SOURCE", help="input, folder, chat or author.  [default: the first that varies]"
)
@click.option("--balance", is_flag=True, help="Keep as many documents of each label as the rarest has.")
@click.option("--per-label", metavar="N", type=int, help="Keep at most this many documents of each label.")
@click.option("--seed", metavar="N", default=0, help="Seeds the choice of the documents that stay.")
@click.option("--encoding", metavar="NAME", help="The files' text encoding.  [default: detected]")
def corpus(inputs: tuple[Path, ...], output: Path, **options: Any) -> None:
    """Build labelled documents from chat logs.

    Times, names and notices are taken out of the text. No message is dropped, unless an option says so.
    """
    from textcomb.inputs import corpus_builder

    check_outputs([output], inputs)
    table = corpus_builder.corpus(inputs, report=say, **options)
    write_output(table, output)
    sizes = table["label"].value_counts()[:LABELS_SHOWN].to_pylist()
    show_table(["documents", "label"], [[size["counts"], size["values"]] for size in sizes])
    show(f"Documents: {len(table):,}. Labels: {len(table['label'].unique()):,}. Written to {output}")
