"""`textcomb edit`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from textcomb.cli.options import result_argument
from textcomb.cli.terminal import show

if TYPE_CHECKING:
    from textcomb.result import Result

Edit = Callable[["Result"], "Result"]
cluster_argument = click.argument("cluster")


@click.group(subcommand_metavar="ACTION ...")
@result_argument
def edit(folder: Path) -> None:
    """Correct a map's clusters: merge, split, move, rename, ignore or undo.

    CLUSTER is a number or a name. The tables, the report and the picture change at once, and `assign` and
    `update` follow. OUT/edits.log lists what was done.
    """


@edit.result_callback()
def apply(change: Edit, folder: Path) -> None:
    from textcomb import api
    from textcomb.results.editing.log import entries

    show(entries(api.edit(folder, change))[-1].text)


@edit.command()
@click.argument("clusters", metavar="CLUSTER...", nargs=-1, required=True)
@click.option("--name", metavar="NAME", help="The joined cluster's name.  [default: the first's]")
def merge(clusters: tuple[str, ...], name: str | None) -> Edit:
    """Join clusters. The first keeps its number."""
    return lambda result: result.merge(*clusters, name=name)


@edit.command()
@cluster_argument
@click.option("--into", metavar="K", default=2, show_default=True, help="The number of parts.")
def split(cluster: str, into: int) -> Edit:
    """Split one cluster. The largest part keeps its number."""
    return lambda result: result.split(cluster, into)


@edit.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--to", metavar="CLUSTER", required=True, help="Where the texts belong.")
def move(ids: tuple[str, ...], to: str) -> Edit:
    """Move texts, by their ids. New texts like them follow."""
    return lambda result: result.move(ids, to=to)


@edit.command()
@cluster_argument
@click.argument("name")
def rename(cluster: str, name: str) -> Edit:
    """Name a cluster. An empty NAME brings back the automatic one."""
    return lambda result: result.rename(cluster, name)


@edit.command()
@cluster_argument
@click.option("--off", is_flag=True, help="Count the cluster again.")
def ignore(cluster: str, off: bool) -> Edit:
    """Keep a cluster's texts, and later ones like them, out of counts and charts."""
    return lambda result: result.ignore(cluster, not off)


@edit.command()
def undo() -> Edit:
    """Take back the last edit."""
    return lambda result: result.undo()
