"""The top k neighbours of each row, as heaps.

A neighbour is a uint64 key: its score's bits above its row's, inverted. So a greater key is a higher score
or, in a tie, a lower row, and 0 is no neighbour. A row of `best` (uint64[rows, k]) is a heap with its least
key first, and the keys that it keeps do not depend on the order in which they came.
"""

import numpy as np

from textcomb_workers.numerics.jit import inline, kernel

ROW_BITS = np.uint64(32)
ROW_MASK = np.uint64(0xFFFFFFFF)
NEARLY_ONE = np.float32(1 - 1e-6)  # a score from here up counts as 1
UNDER_ROUNDING = np.float32(1 - 2e-6)  # covers that step up to 1, and the rounding of a division
TERM_ROUNDING = 2e-7  # a term rounds three times, by 2**-24 each: in the product, the sum and the bound
TINY = np.float32(1e-30)  # above 0, so that rows with no shared term never pass


@inline
def key_of(score: float, row: int) -> np.uint64:
    return np.uint64(np.float32(score).view(np.uint32)) << ROW_BITS | ROW_MASK - np.uint64(row)


@inline
def row_of(key: np.uint64) -> np.int32:
    return np.int32(~key)


@inline
def score_of(key: np.uint64) -> np.float32:
    return np.uint32(key >> ROW_BITS).view(np.float32)


@inline
def pair_score(product: np.float32, sizes: np.float32) -> np.float32:
    """The score of two vectors, from their product and the sum of their sizes. Rounding never hides a 1."""
    score = product / sizes
    return np.float32(1) if score >= NEARLY_ONE else score


@inline
def cutoff_of(key: np.uint64) -> np.float32:
    """A positive number safely under the key's score: a pair whose ratio is lower cannot beat the key."""
    return max(score_of(key) * UNDER_ROUNDING, TINY)


@inline
def replace_least(best: np.ndarray, row: int, key: np.uint64) -> None:
    """Put `key`, which beats `best[row, 0]`, in its place."""
    at, child, one, k = np.uint64(0), np.uint64(1), np.uint64(1), np.uint64(best.shape[1])
    while child < k:
        child += np.uint64(best[row, min(child + one, k - one)] < best[row, child])
        if best[row, child] >= key:
            break
        best[row, at] = best[row, child]
        at, child = child, child + child + one
    best[row, at] = key


@kernel
def push_all(best: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> None:
    """Offer `keys[i]` to the heap `best[rows[i]]`."""
    for at in range(len(rows)):
        if keys[at] > best[rows[at], 0]:
            replace_least(best, rows[at], keys[at])


def encode(scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.stack([~rows.astype(np.uint32), scores.view(np.uint32)], axis=-1).view("<u8")[..., 0]


def decode(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows (int32, -1 for no neighbour) and scores (float32)."""
    halves = keys[..., None].view("<i4")
    return ~halves[..., 0], halves[..., 1].copy().view(np.float32)


def in_measure(scores: np.ndarray, measure: str) -> np.ndarray:
    """Kernels score Jaccard as Dice, which ranks pairs alike."""
    return scores / (2 - scores) if measure == "jaccard" else scores


def as_dice(scores: np.ndarray, measure: str) -> np.ndarray:
    """The inverse of `in_measure`."""
    return 2 * scores / (1 + scores) if measure == "jaccard" else scores


def ranked(best: np.ndarray, measure: str) -> tuple[np.ndarray, np.ndarray]:
    """Heaps as neighbours and scores, best first."""
    if measure == "jaccard":
        rows, scores = decode(best)
        best = encode(in_measure(scores, measure), rows)
    return decode(np.sort(best, axis=1)[:, ::-1])
