"""`textcomb serve`."""

import signal
from pathlib import Path

import click

from textcomb.cli.options import result_argument
from textcomb.cli.terminal import say, show


@click.command()
@result_argument
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), default=0, help="[default: a free one]")
def serve(folder: Path, port: int) -> None:
    """Open the report over all rows, and edit the clusters in it.

    It prints an address for your browser. Only this machine can reach it, and only with the token in that
    address. Edits go into the folder at once. Other programs can ask it to `assign` and for `similar`.
    """
    from textcomb.server import listening

    def announce(address: str) -> None:
        show(address)
        say("Open this address in a browser. Ctrl-C stops the server.")

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that report.html gets the last edit
    listening.serve(folder, port, announce)
