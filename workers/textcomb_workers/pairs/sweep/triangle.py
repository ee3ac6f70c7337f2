"""Top-k neighbours from sweeps that score each pair once.

A sweep of some rows against all later rows also finds candidates for those later rows. To keep these few,
each row first guesses a threshold from a sample. A row that ends with fewer than k neighbours above it
guessed too high, and is swept again without one: so the guess changes the time, never the answer.
"""

import math
from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.pairs.parts import Parts
from textcomb_workers.pairs.sweep.block import make_block
from textcomb_workers.pairs.sweep.scan import Check, Stream, best_among, sweep
from textcomb_workers.pairs.top_k import push_all

SAMPLE_SHARE = 1 / 24
DEVIATIONS = 2.3  # of a Poisson count, so that about one row in a hundred guesses too high


class Candidates(NamedTuple):
    rows: np.ndarray  # int32
    keys: np.ndarray  # uint64: a neighbour for each


def guess_thresholds(vectors: Parts, start: int, stop: int, k: int, check: Check) -> np.ndarray:
    """A key for each of rows start:stop, which nearly all rows have k neighbours above."""
    sample = np.flatnonzero(np.random.default_rng(0).random(vectors.rows, np.float32) < SAMPLE_SHARE)
    expected = k * SAMPLE_SHARE  # of a row's k best, in the sample
    rank = math.ceil(expected + DEVIATIONS * math.sqrt(expected) + 0.5)
    heaps = np.zeros((stop - start, rank), np.uint64)
    return best_among(vectors.gather(np.arange(start, stop)), vectors.pick(sample), heaps, check)[:, 0].copy()


def sweep_later(
    vectors: Parts, start: int, stop: int, thresholds: np.ndarray, k: int, check: Check
) -> Candidates:
    """Compare places start:stop of the rows, longest first, with all later ones.

    A pair costs as much as its streamed row has terms, and so that is always the shorter of the two.
    Returns the pairs that may serve either side.
    """
    terms = vectors.lengths().clip(max=0xFFFF).astype(np.uint16)  # 16 bits are sorted by radix
    order, lanes, found = np.argsort(~terms, kind="stable").astype(np.int32), stop - start, []
    own = vectors.gather(order[start:stop])
    streams = [Stream(*own, np.arange(lanes), floors := thresholds[own.numbers])]
    for later in vectors.pick(np.sort(order[stop:])):
        streams.append(Stream(*later, np.full(len(later.rows), lanes, np.int32), thresholds[later.numbers]))
    best = np.repeat(floors[:, None], k, axis=1)
    for made in sweep(make_block(own), best, streams):
        found.append(made)
        check()
    beaten, places = np.nonzero(best > floors[:, None])
    return Candidates(
        *map(np.concatenate, zip((own.numbers[beaten], best[beaten, places]), *found, strict=True))
    )


def merge(
    vectors: Parts, start: int, thresholds: np.ndarray, received: list[Candidates], k: int, check: Check
) -> np.ndarray:
    """The heaps of the rows from `start` on that have these thresholds, from all their candidates."""
    best = np.repeat(thresholds[:, None], k, axis=1)
    for rows, keys in received:
        push_all(best, rows - np.int32(start), frozen(keys))
    if len(short := np.flatnonzero((best[:, 0] == thresholds) & (thresholds > 0))):
        heaps, everyone = np.zeros((len(short), k), np.uint64), vectors.pick(np.arange(vectors.rows))
        best[short] = best_among(vectors.gather(short + start), everyone, heaps, check)
    return best
