"""Top-k neighbours from sweeps that score each pair once.

A sweep of some rows against all later rows also finds candidates for those later rows. To keep these few,
each row first guesses a threshold from a sample. A row that ends with fewer than k neighbours above it
guessed too high, and is swept again without one: so the guess changes the time, never the answer.
"""

import math
from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.pairs.sweep.block import make_block
from textcomb_workers.pairs.sweep.scan import Check, best_among, sweep
from textcomb_workers.pairs.top_k import push_all
from textcomb_workers.pairs.vectors import Vectors

SAMPLE_SHARE = 1 / 24
DEVIATIONS = 2.3  # of a Poisson count, so that about one row in a hundred guesses too high


class Swept(NamedTuple):
    best: np.ndarray  # uint64[the swept rows, k]: their heaps among later rows, padded with their thresholds
    rows: np.ndarray  # ascending: the later rows that they are candidates for
    keys: np.ndarray  # uint64: those candidates


def guess_thresholds(vectors: Vectors, start: int, stop: int, k: int, check: Check) -> np.ndarray:
    """A key for each of rows start:stop, which nearly all rows have k neighbours above."""
    sample = np.flatnonzero(np.random.default_rng(0).random(vectors.rows, np.float32) < SAMPLE_SHARE)
    expected = k * SAMPLE_SHARE  # of a row's k best, in the sample
    rank = math.ceil(expected + DEVIATIONS * math.sqrt(expected) + 0.5)
    return best_among(vectors, np.arange(start, stop), vectors, sample, rank, check)[:, 0].copy()


def sweep_later(
    vectors: Vectors, start: int, stop: int, thresholds: np.ndarray, k: int, check: Check
) -> Swept:
    best = np.repeat(thresholds[start:stop, None], k, axis=1)
    block = make_block(vectors, np.arange(start, stop))
    candidates = []
    for made in sweep(block, best, vectors, np.arange(start, vectors.rows), thresholds, own=True):
        candidates.append(made)
        check()
    rows, keys = map(np.concatenate, zip(*candidates, strict=True))
    order = np.argsort(rows, kind="stable")
    return Swept(best, rows[order], keys[order])


def merge(
    vectors: Vectors, start: int, best: np.ndarray, thresholds: np.ndarray, swept: list[Swept], check: Check
) -> None:
    """Complete `best`, the heaps from `sweep_later` of the rows from `start` on, with all candidates."""
    for _, rows, keys in swept:
        low, high = np.searchsorted(rows, np.array([start, start + len(best)], np.int32))
        push_all(best, rows[low:high] - np.int32(start), frozen(keys[low:high]))
    thresholds = thresholds[start : start + len(best)]
    short = np.flatnonzero((best[:, 0] == thresholds) & (thresholds > 0))
    best[short] = best_among(vectors, short + start, vectors, np.arange(vectors.rows), best.shape[1], check)
