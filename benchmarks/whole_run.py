"""The whole command, with its defaults, beside the peer stack."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import textcomb
from benchmarks.processes import TEXTCOMB, measure, take_turns
from benchmarks.timing import Comparison, corpus_path

MEMORY_LIMIT_GB = 3
TARGETS = {"20news": 8, "arxiv": 8, "messages": 10}


def race_script(name, peer, rounds):
    """Our usage and the peer's, and the share of the peer's neighbours that are ours too."""
    with tempfile.TemporaryDirectory() as scratch:
        out, saved = Path(scratch) / "out", Path(scratch) / "peer.npz"
        ours = [TEXTCOMB, "run", corpus_path(name), "-o", out, "--overwrite"]
        measure(*ours)
        usages = take_turns([ours, [sys.executable, "-m", peer, corpus_path(name), saved]], rounds)
        result, theirs = textcomb.load(out), dict(np.load(saved))
        assert len(result.documents) == len(theirs["cells"]), "the two sides mapped different rows"
        return *usages, _shared_neighbours(result, theirs) if "neighbours" in theirs else None


def _shared_neighbours(result, theirs):
    """The two sides differ in stop words, stems and corrections, so their neighbours only overlap."""
    rows, table = len(result.documents), result.neighbours
    first = table.filter(np.asarray(table["rank"]) == 1)
    ours = first["row"].to_numpy().astype(np.int64) * rows + first["neighbour"].to_numpy()
    owners = np.repeat(np.arange(rows), np.diff(theirs["indptr"]))
    share = np.isin(ours, owners * rows + theirs["neighbours"]).mean()
    assert share > 0.4, f"only {share:.0%} of our nearest neighbours are among the peer's"
    return share


def comparisons(rounds: int) -> Iterator[Comparison]:
    for name, target in TARGETS.items():
        ours, peer, share = race_script(name, "benchmarks.peer_stack", 1 if name == "messages" else rounds)
        note = f"our nearest neighbour is among the peer's 15 for {share:.0%} of rows"
        yield Comparison(
            f"Whole `run`: `{name}`", "peer stack", ours.seconds, peer.seconds, target, note=note
        )
    note = f"the peer stack, without clusters or a report, peaks at {peer.peak_gb:.2f} GB"
    yield Comparison("Peak memory: `messages`", "the limit", ours.peak_gb, MEMORY_LIMIT_GB, 1, "GB", note)
