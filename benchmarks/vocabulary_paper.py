"""Reruns the vocabulary paper's experiment, and writes its tables into docs/papers.md."""

import statistics
import time
from collections import defaultdict
from dataclasses import dataclass, replace

import click
import numpy as np

from benchmarks.corpora import run_part
from benchmarks.pages import write_section
from benchmarks.timing import corpus
from textcomb.results.scores import confusion
from textcomb_workers.map.data import MAP, PLACEMENT
from textcomb_workers.map.online import stages as online_map
from textcomb_workers.pipelines import WEIGHING

CORPORA = ("chat1000", "chat1000b")
UNBALANCED = 205

# The paper's vocabulary size, its two times, and the split that it gives for each order.
PAPER = {
    "v1": ("40,043", "25 s", "126 s", {"ordered": "670 / 330", "shuffled": "671 / 329"}),
    "v2": ("36,656", "40 s", "109 s", {"ordered": "734 / 266"}),
    "v3": (
        "19,681",
        "2.25 h",
        "66 s",
        {"ordered": "500 / 500", "shuffled": "500 / 500", "500/205": "500 / 205"},
    ),
}
VARIANTS = {"`--row-scale none`": {"row_scale": "none"}, "`--schedule printed`": {"schedule": "printed"}}


@dataclass(frozen=True)
class Trial:
    terms: int
    hits: list[int]
    accuracy: float
    vocabulary_seconds: float
    map_seconds: float


def orders(name: str) -> dict[str, list[dict]]:
    """The conversations come before the Ubuntu chats, which are the ones cut to 205, as in the paper."""
    shuffled = corpus(name)
    ordered = sorted(shuffled, key=lambda row: row["label"] == "ubuntu")
    return {"ordered": ordered, "shuffled": shuffled, "500/205": ordered[: 500 + UNBALANCED]}


def trial(rows: list[dict], **options) -> Trial:
    """One job's own stages, from the texts to the map, on one thread."""
    seconds = defaultdict(float)

    def timed(stage):
        def run(unit):
            started = time.process_time()
            stage.run(unit)
            seconds[stage.phase == "map"] += time.process_time() - started

        return replace(stage, run=run)

    stages, texts = map(timed, (*WEIGHING, *online_map.STAGES)), [row["text"] for row in rows]
    blobs = run_part(stages, [MAP, PLACEMENT], texts, **options).blobs
    accuracy = confusion([row["label"] for row in rows], blobs.load(PLACEMENT).cell).accuracy
    hits = sorted(blobs.load(MAP).hits.tolist(), reverse=True)
    return Trial(blobs.load(MAP).codebook.shape[2], hits, accuracy, seconds[False], seconds[True])


def outcome(trials: list[Trial]) -> list[str]:
    """The split of the median seed, and the mean and the range of the accuracies."""
    ranked = sorted(trials, key=lambda one: one.accuracy)
    mean = np.mean([one.accuracy for one in trials])
    split = " / ".join(map(str, ranked[len(ranked) // 2].hits))
    return [split, f"{mean:.3f} ({ranked[0].accuracy:.3f} to {ranked[-1].accuracy:.3f})"]


def report(name: str, header: list[str], rows: list[list[str]]) -> None:
    text = "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
    print(text, end="\n\n")
    write_section("papers.md", name, text)


@click.command(help=__doc__)
@click.option("--seeds", default=5, show_default=True, type=click.IntRange(1))
def main(seeds: int) -> None:
    sizes, splits, variants = [], [], []
    trial(corpus(CORPORA[0], 20), recipe="v3")  # imports, kernels and the lexicon are not timed
    for name in CORPORA:
        arranged = orders(name)
        for recipe, (terms, vocabulary_time, map_time, paper_splits) in PAPER.items():
            for order, rows in arranged.items():
                trials = [trial(rows, recipe=recipe, seed=seed) for seed in range(seeds)]
                splits.append([f"`{name}`", recipe, order, *outcome(trials), paper_splits.get(order, "")])
                if order == "ordered":
                    vocabulary = statistics.median(one.vocabulary_seconds for one in trials)
                    som = statistics.median(one.map_seconds for one in trials)
                    ours = f"{trials[0].terms:,}", f"{vocabulary:.1f} s", f"{som:.1f} s"
                    both = zip(ours, (terms, vocabulary_time, map_time), strict=True)
                    sizes.append([f"`{name}`", recipe, *(f"{own} ({paper})" for own, paper in both)])
        for variant, options in VARIANTS.items():
            trials = [trial(arranged["ordered"], recipe="v3", seed=seed, **options) for seed in range(seeds)]
            variants.append([f"`{name}`", variant, *outcome(trials)])
    accuracy = f"Accuracy over {seeds} seeds"
    report("sizes", ["Corpus", "Recipe", "Terms", "Vocabulary, CPU time", "Map, CPU time"], sizes)
    report("splits", ["Corpus", "Recipe", "Order", "Split", accuracy, "The paper's split"], splits)
    report("variants", ["Corpus", "v3, ordered, with", "Split", accuracy], variants)


if __name__ == "__main__":
    main()
