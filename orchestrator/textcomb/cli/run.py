"""`textcomb run`, and the closing summary of every command that writes a result."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from textcomb.cli.display import progress_display
from textcomb.cli.options import broker_option, folder_options, inputs_argument, job_options, jobs_option
from textcomb.cli.terminal import say, show, show_set_aside, show_table
from textcomb.execution.progress import Listener, Progress
from textcomb.folder.manifest import check_destination

if TYPE_CHECKING:
    from textcomb.execution.request import Finished
    from textcomb.result import Result

FEW_ROWS = 5_000  # up to here a model gains the most, and takes seconds
CLUSTERS_SHOWN, TERMS_SHOWN = 30, 6


@click.command()
@inputs_argument
@folder_options
@job_options
@jobs_option
@broker_option()
def run(inputs: tuple[Path, ...], output: Path, overwrite: bool, report_texts: bool, **options: Any) -> None:
    """Correct, compare and map texts.

    INPUT is a table (CSV, TSV, XLSX, Parquet, JSON, JSON Lines), a text file, mail, references, a chat
    export, a folder or a zip of them, or - for standard input. The job runs in this process, or on workers
    with --broker.
    """

    def work(listener: Listener) -> "Finished":
        from textcomb.execution.choice import finish

        return finish("run", list(inputs), progress=listener, **options)

    deliver(work, output, overwrite, report_texts)


def deliver(
    work: Callable[[Listener], "Finished"], output: Path, overwrite: bool, report_texts: bool
) -> None:
    """Check the destination, do `work` with its progress shown, write the folder and print the summary."""
    check_destination(output, overwrite)
    with progress_display() as listener:
        finished = work(listener)
        listener(Progress("write", None))
        from textcomb.result import Result

        result = Result.from_finished(finished)
        kept = result.save(output, overwrite, report_texts)
        listener(Progress("write", 1.0))
    for note in result.info["notes"]:
        say(note)
    for path in kept:
        say(f"Your edited file was kept as {path}")
    summarise(result, output)


def summarise(result: "Result", folder: Path) -> None:
    counts, quality = result.info["counts"], result.info["quality"]
    clusters = result.clusters[:CLUSTERS_SHOWN].select(["cluster", "size", "name", "terms"]).to_pydict()
    show()
    clusters["terms"] = [", ".join(terms.split(", ")[:TERMS_SHOWN]) for terms in clusters["terms"]]
    show_table(["cluster", "texts", "name", "terms"], list(zip(*clusters.values(), strict=True)))
    if counts["clusters"] > CLUSTERS_SHOWN:
        show(f"... and {counts['clusters'] - CLUSTERS_SHOWN:,} smaller clusters")
    show()
    found = "Duplicates: {duplicates:,}. Words corrected: {corrections:,}.".format(**counts)
    show(f"Texts on the map: {counts['ok']:,}. Clusters: {counts['clusters']:,}. {found}")
    for number in result.ignored:
        show(f"Ignored: cluster {number}, {result.describe()[number].name} ({result.sizes[number]:,} texts).")
    if "set_aside" in result.info:
        show_set_aside(result.info["set_aside"])
    if counts["empty"] or counts["no_terms"]:
        show("Left off the map: {empty:,} empty, {no_terms:,} with no word to compare.".format(**counts))
    if (result.settings.clusters or 0) > counts["clusters"] and not result.edits:
        say(f"There are too few different texts for --clusters {result.settings.clusters}.")
    if "nmi" in quality:
        show("Against the labels: NMI {nmi:.3f}, accuracy {accuracy:.1%}.".format(**quality))
    if "unscored" in quality:
        say(quality["unscored"])
    is_plain = not (result.settings.recipe or result.settings.model or result.info["embeddings"])
    if is_plain and counts["rows"] <= FEW_ROWS and result.info["language"] == "en":
        show(
            "So few texts share few words: --model english (23 MB) would also join those that mean the same."
        )
    show(f"The tables are in {folder}. Open {folder / 'report.html'} to explore the map.")
