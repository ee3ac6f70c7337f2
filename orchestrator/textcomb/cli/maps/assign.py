"""`textcomb assign`."""

from pathlib import Path
from typing import Any

import click

from textcomb.cli import options as shared
from textcomb.cli.display import progress_display
from textcomb.cli.maps.opening import open_result
from textcomb.cli.outputs import check_outputs, write_output
from textcomb.cli.terminal import say, show


@click.command()
@shared.result_argument
@shared.inputs_argument
@shared.output_file_option("The placed rows.")
@shared.read_options
@shared.embeddings_option
@shared.jobs_option
@shared.broker_option()
def assign(folder: Path, inputs: tuple[Path, ...], output: Path, **options: Any) -> None:
    """Place new texts on a finished map, and flag the novel ones.

    Each row gets its cluster, the cluster's name and its fit, followed by your own columns.
    """
    check_outputs([output], inputs)
    with progress_display() as listener:
        result = open_result(folder)
        placed = result.assign(list(inputs), progress=listener, report=say, **options)
    write_output(placed, output, result)
    on_map, novel = len(placed) - placed["cell"].null_count, placed["novel"].to_numpy().sum()
    show(f"Placed {on_map:,} of {len(placed):,} texts; novel: {novel:,}. Written to {output}")
