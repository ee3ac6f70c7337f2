"""`textcomb plan`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from textcomb.cli.options import PATH, figure_option, job_options
from textcomb.cli.terminal import duration, say, show, show_table
from textcomb_workers.errors import InputError
from textcomb_workers.settings import Settings

if TYPE_CHECKING:
    from textcomb.plan.prediction import Prediction
    from textcomb.plan.ranges import PairRange


@click.command()
@click.argument("inputs", metavar="[INPUT...]", nargs=-1, type=PATH)
@click.option("--documents", metavar="N", type=click.IntRange(1, 2**31 - 1), help="In place of INPUT.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@figure_option("--figures", "Draw both partitions")
@job_options
def plan(inputs: tuple[Path, ...], documents: int | None, as_json: bool, **options: Any) -> None:
    """Show each core's range of pairs; predict time and memory.

    With INPUT, the job is run on a sample, with the options of `run`, to predict the whole.
    """
    from textcomb.execution.choice import available_cores, check_cores
    from textcomb.plan import ranges as planning

    figures, cores = options.pop("figures"), options.pop("cores")
    if bool(inputs) == (documents is not None):
        raise InputError(
            "Give either INPUT or --documents N, such as: textcomb plan --documents 150 --cores 4"
        )
    check_cores("--cores", cores, "for this machine's")
    cores = cores or available_cores()
    settings = Settings.choose(**{name: options[name] for name in ("recipe", "partition", "seed")})
    prediction = None
    if documents is None:
        prediction = _predict(inputs, min(cores, available_cores()), cores, options)
        documents = prediction.documents

    cut = planning.pair_ranges(documents, cores, settings.partition)
    speedup = planning.speedup(cut)
    if as_json:
        predicted = asdict(prediction) if prediction else {}
        show(json.dumps({"ranges": list(map(asdict, cut)), "speedup": speedup} | predicted))
    else:
        _show_ranges(cut, speedup, settings.partition)
        if prediction:
            _show_prediction(prediction, cores)
    if figures:
        from textcomb.plan.figures import draw

        draw(documents, cores, settings.seed).savefig(figures, dpi=120)
        say(f"The figures are in {figures}.")


def _predict(inputs: tuple[Path, ...], threads: int, cores: int, options: dict[str, Any]) -> "Prediction":
    from textcomb.execution.options import prepare
    from textcomb.plan.prediction import predict

    request = prepare(list(inputs), **options)
    say("Reading the input and timing a sample of it...")
    prediction = predict(request, threads, cores)
    for note in request.source.notes:
        say(note)
    return prediction


def _show_ranges(cut: "list[PairRange]", speedup: float, partition: str) -> None:
    spans = [f"{one.first}-{one.last}" if one.last >= one.first else "none" for one in cut]
    pairs = [one.pairs for one in cut]
    show_table(["core", "rows", "pairs"], list(zip(range(1, len(cut) + 1), spans, pairs, strict=True)))
    show(f"\nPairs: {sum(pairs):,}. Speed-up of the {partition} partition: {speedup:.2f}.")


def _show_prediction(prediction: "Prediction", cores: int) -> None:
    show()
    show_table(["phase", "time"], [[phase, duration(spent)] for phase, spent in prediction.seconds.items()])
    show(
        f"\nAbout {duration(sum(prediction.seconds.values()))} and {prediction.memory / 1e9:.1f} GB for "
        f"{prediction.documents:,} rows with --cores {cores}, from a run on {prediction.sample:,} of them."
    )
