"""`update` and `edit`: `python -m benchmarks.update [subjects|constants|moves|speed]`."""

import argparse
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import textcomb
from benchmarks.processes import TEXTCOMB, measure
from benchmarks.timing import Comparison, corpus
from textcomb_workers.map.keeping import placing, stages, subjects

CORPORA = {"stackoverflow": 10, "banking77": 4, "hwu64": 4, "tweets": 3, "20news": 3, "bbc": 2}  # trials
ROWS = 20_000
# A class that the map holds few of is about this many times commoner in the batch.
GROWTH = 5
CONSTANTS = {
    "SAME_CLUSTER": (0.4, 0.8),
    "LEAST_COHESION": (1.0, 2.5),
    "TELLING_RISE": (6, 16),
    "SEED_RISE": (15, 40),
    "SMOOTHING": (1, 4),
    "OLD_ROW_COST": (1.5, 6),
    "LEAST_SCORE": (0.1, 0.4),
    "TERM_ODDS": (3, 8, 12),
    "LINK_ODDS": (6, 24),
    "JOIN_SHARE": (0.25, 0.5),
    "MERGE_SHARE": (0.07, 0.3),
}


def load(name):
    rows = corpus(name, ROWS)
    table = pa.table({"id": np.arange(len(rows)), "text": [row["text"] for row in rows]})
    return table, np.array([str(row["label"]) for row in rows])


def trials(name):
    """The kind of each trial, the rows of its map and of its batch, their labels, and the unseen classes."""
    table, labels = load(name)
    place = np.arange(len(labels)) / len(labels)
    classes, sizes = np.unique(labels, return_counts=True)
    classes = np.random.default_rng(0).permutation(classes[sizes >= 60])
    for trial in range(CORPORA[name]):
        unseen, is_old = classes[2 * trial : 2 * trial + 2], place < (0.7 if trial % 2 else 0.5)
        yield (
            "unseen",
            table.filter(is_old & ~np.isin(labels, unseen)),
            table.filter(~is_old),
            labels[~is_old],
            unseen,
        )
    for share in (0.15, 0.5, 0.7, 0.9):
        yield "same", table.filter(place < share), table.filter(place >= share), None, []
    grows = labels == classes[0]
    is_new = np.where(grows, place >= 1 / (1 + GROWTH / 3), place >= 0.75)
    yield "grown", table.filter(~is_new), table.filter(is_new), None, []
    batch = table.filter(place >= 0.7).to_pydict()
    batch["text"][::3] = [f"{text} Maribel Okonkwo" for text in batch["text"][::3]]
    yield "signed", table.filter(place < 0.7), pa.table(batch), None, []


def best_f1(found, truth):
    both = np.bincount(found + 1, truth)[1:]
    return max(2 * both / (np.bincount(found + 1)[1:] + truth.sum()), default=0)


def recorded_trials():
    """Each trial, with the arguments that its update gave to `find_subjects`."""
    for name in CORPORA:
        for kind, old, batch, labels, unseen in trials(name):
            with patch.object(stages, "find_subjects", wraps=subjects.find_subjects) as spy:
                textcomb.run(old).update(batch)
            yield name, kind, spy.call_args.args, labels, unseen


def score(recorded):
    """For each corpus, the F1 of each unseen class, and the new clusters in each other kind of trial."""
    scores = defaultdict(lambda: defaultdict(list))
    for name, kind, arguments, labels, unseen in recorded:
        found = subjects.find_subjects(*arguments).subject
        scores[name][kind] += [best_f1(found, labels == one) for one in unseen] or [found.max() + 1]
    return scores


def show_subjects(recorded):
    print("| Corpus | Mean F1 | Classes with F1 of 0.7 | No new class | One class grown | A new signature |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, found in score(recorded).items():
        f1, counts = np.array(found["unseen"]), [sum(found[kind]) for kind in ("same", "grown", "signed")]
        print(
            f"| `{name}` | {f1.mean():.2f} | {sum(f1 >= 0.7)} of {len(f1)} | {' | '.join(map(str, counts))} |"
        )


def show_constants(recorded):
    """Mean F1 by corpus, and the clusters that should not be new, with each constant at other values."""
    for name, values in CONSTANTS.items():
        for value in sorted([*values, getattr(subjects, name)]):
            with patch.object(subjects, name, value):
                scores = score(recorded).values()
            false = {
                kind: int(sum(sum(found[kind]) for found in scores)) for kind in ("same", "grown", "signed")
            }
            print(f"{name:15}{value:6}", *(f"{np.mean(found['unseen']):.2f}" for found in scores), false)


def show_moves():
    """Move misplaced texts to their class's cluster, and count the later texts that go to theirs."""
    for name in ("banking77", "hwu64", "stackoverflow"):
        table, labels = load(name)
        half, classes = len(labels) // 2, np.unique(labels, return_inverse=True)[1]
        result = moved = textcomb.run(table[:half], clusters=int(classes.max()) + 1)
        groups = result.groups()
        home = np.array(
            [np.bincount(groups[classes[:half] == one] + 1)[1:].argmax() for one in range(classes.max() + 1)]
        )
        wrong = np.flatnonzero((groups != home[classes[:half]]) & (groups >= 0))[:200]
        for cluster in np.unique(home[classes[wrong]]):
            moved = moved.move(rows=wrong[home[classes[wrong]] == cluster], to=cluster)
        before = result.assign(table[half:])["cluster"].fill_null(-1).to_numpy() == home[classes[half:]]
        for power in (1, 2, 4, 8, 16, 32):
            with patch.object(placing, "SHARPNESS", power):
                after = moved.assign(table[half:])["cluster"].fill_null(-1).to_numpy() == home[classes[half:]]
            print(f"{name}, power {power}: {sum(after & ~before)} mended, {sum(before & ~after)} harmed")


def comparisons(rounds: int) -> Iterator[Comparison]:
    rows = pa.Table.from_pylist(corpus("messages")).select(["id", "text"])
    stored = len(rows) * 100 // 101
    with tempfile.TemporaryDirectory() as scratch:
        old, new, out, copy = (Path(scratch) / name for name in ("old.parquet", "new.parquet", "out", "copy"))
        pq.write_table(rows[:stored], old)
        pq.write_table(rows[stored:], new)
        measure(TEXTCOMB, "run", old, "-o", out)
        fresh, updates = [], []
        for _ in range(rounds):
            fresh.append(measure(TEXTCOMB, "run", old, new, "-o", copy).seconds)
            expected = len(textcomb.load(copy).documents)
            shutil.rmtree(copy)
            updates.append(measure(TEXTCOMB, "update", shutil.copytree(out, copy), new).seconds)
            assert len(textcomb.load(copy).documents) == expected == len(rows)
            shutil.rmtree(copy)
    yield Comparison("`update` of `messages` by 1%", "a fresh `run`", np.median(updates), np.median(fresh), 4)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "part", nargs="?", default="subjects", choices=["subjects", "constants", "moves", "speed"]
    )
    match parser.parse_args().part:
        case "subjects":
            show_subjects(recorded_trials())
        case "constants":
            show_constants(list(recorded_trials()))
        case "moves":
            show_moves()
        case "speed":
            print(*comparisons(3))
