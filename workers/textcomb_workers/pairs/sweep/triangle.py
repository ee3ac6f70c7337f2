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
from textcomb_workers.pairs.sweep.scan import Check, Stream, best_among, sweep
from textcomb_workers.pairs.top_k import push_all
from textcomb_workers.pairs.vectors import Vectors

SAMPLE_SHARE = 1 / 24
DEVIATIONS = 2.3  # of a Poisson count, so that about one row in a hundred guesses too high


class Candidates(NamedTuple):
    rows: np.ndarray  # int32
    keys: np.ndarray  # uint64: a neighbour for each


def guess_thresholds(vectors: Vectors, start: int, stop: int, k: int, check: Check) -> np.ndarray:
    """A key for each of rows start:stop, which nearly all rows have k neighbours above."""
    sample = np.flatnonzero(np.random.default_rng(0).random(vectors.rows, np.float32) < SAMPLE_SHARE)
    expected = k * SAMPLE_SHARE  # of a row's k best, in the sample
    rank = math.ceil(expected + DEVIATIONS * math.sqrt(expected) + 0.5)
    heaps = np.zeros((stop - start, rank), np.uint64)
    return best_among(vectors, np.arange(start, stop), vectors, sample, heaps, check)[:, 0].copy()


def sweep_later(
    vectors: Vectors, start: int, stop: int, thresholds: np.ndarray, k: int, check: Check
) -> Candidates:
    """Compare places start:stop of the rows, longest first, with all later ones.

    A pair costs as much as its streamed row has terms, and so that is always the shorter of the two.
    Returns the pairs that may serve either side.
    """
    terms = np.diff(vectors.indptr).clip(max=0xFFFF).astype(np.uint16)  # 16 bits are sorted by radix
    rows = np.argsort(~terms, kind="stable")[start:].astype(np.int32)
    block, found = make_block(vectors, rows[: stop - start]), []
    best = np.repeat(thresholds[block.rows, None], k, axis=1)
    partners = np.arange(len(rows), dtype=np.int32).clip(max=stop - start)
    for made in sweep(block, best, vectors, Stream(rows, partners, thresholds[rows])):
        found.append(made)
        check()
    lanes, places = np.nonzero(best > thresholds[block.rows, None])
    return Candidates(
        *map(np.concatenate, zip((block.rows[lanes], best[lanes, places]), *found, strict=True))
    )


def merge(
    vectors: Vectors, start: int, thresholds: np.ndarray, received: list[Candidates], k: int, check: Check
) -> np.ndarray:
    """The heaps of the rows from `start` on that have these thresholds, from all their candidates."""
    best = np.repeat(thresholds[:, None], k, axis=1)
    for rows, keys in received:
        push_all(best, rows - np.int32(start), frozen(keys))
    short = np.flatnonzero((best[:, 0] == thresholds) & (thresholds > 0))
    heaps = np.zeros((len(short), k), np.uint64)
    best[short] = best_among(vectors, short + start, vectors, np.arange(vectors.rows), heaps, check)
    return best
