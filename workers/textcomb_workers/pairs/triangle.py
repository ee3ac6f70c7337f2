"""Top-k neighbours from sweeps that score each pair once.

A sweep of some rows against all later rows also finds neighbours for those later rows. To keep these offers
few, each row first guesses a floor from a sample. A row that ends with fewer than k neighbours above its
floor guessed too high, and is swept again without one: so the guess changes the time, never the answer.
"""

import math
from collections.abc import Iterable

import numpy as np

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.pairs.best import accept
from textcomb_workers.pairs.block import make_block
from textcomb_workers.pairs.methods import Check, best_among, best_of_all
from textcomb_workers.pairs.sweep import Offers, sweep
from textcomb_workers.pairs.vectors import Vectors

SAMPLE_SHARE = 1 / 24


def guess_floors(vectors: Vectors, start: int, stop: int, k: int, check: Check) -> np.ndarray:
    """A key for each of rows start:stop, which nearly all rows have k neighbours above."""
    sample = np.flatnonzero(np.random.default_rng(0).random(vectors.rows, np.float32) < SAMPLE_SHARE)
    expected = k * SAMPLE_SHARE  # of a row's k best, in the sample
    rank = math.ceil(expected + 2.3 * math.sqrt(expected) + 0.5)
    return best_among(vectors, np.arange(start, stop), vectors, sample, rank, check)[:, 0].copy()


def meet_later(
    vectors: Vectors, start: int, stop: int, floors: np.ndarray, k: int, check: Check
) -> tuple[np.ndarray, Offers]:
    """Heaps of rows start:stop among later rows, padded with their floors; and offers, ordered by row."""
    best = np.repeat(floors[start:stop, None], k, axis=1)
    block = make_block(vectors, np.arange(start, stop))
    offers = []
    for made in sweep(block, best, vectors, np.arange(start, vectors.rows), floors, own=True):
        offers.append(made)
        check()
    rows, keys = map(np.concatenate, zip(*offers, strict=True))
    order = np.argsort(rows, kind="stable")
    return best, (rows[order], keys[order])


def settle(
    vectors: Vectors, start: int, best: np.ndarray, floors: np.ndarray, offers: Iterable[Offers], check: Check
) -> None:
    """Complete `best`, the heaps from `meet_later` of the rows from `start` on, with everyone's offers."""
    for rows, keys in offers:
        low, high = np.searchsorted(rows, np.array([start, start + len(best)], np.int32))
        accept(best, rows[low:high] - np.int32(start), frozen(keys[low:high]))
    floors = floors[start : start + len(best)]
    short = np.flatnonzero((best[:, 0] == floors) & (floors > 0))
    best[short] = best_of_all(vectors, short + start, vectors, None, best.shape[1], check)
