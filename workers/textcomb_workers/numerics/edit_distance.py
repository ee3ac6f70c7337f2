"""Edit distance between words, as steps for other kernels.

A word is `points[start:stop]`: code points, or bytes. One word is loaded as a pattern, and any number of
others are then measured against it, a whole column of the distance table at a time (Myers 1999; Hyyrö 2003
for transpositions).
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from textcomb_workers.numerics.jit import inline

LONGEST_PATTERN = 64  # characters: one machine word

_ONE = np.uint64(1)


def _popcount(context: Any, bits: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, signature, arguments: builder.ctpop(arguments[0])


# The number of set bits in a 64-bit integer. One instruction, and loops over it vectorise.
popcount: Any = intrinsic(_popcount)


def empty_pattern() -> np.ndarray:
    """uint64[code point]: where the loaded word has each character. Only the pages in use take memory."""
    return np.zeros(0x110000, np.uint64)


@inline
def load_pattern(pattern: np.ndarray, points: np.ndarray, start: int, stop: int) -> None:
    """Load a word of at most LONGEST_PATTERN characters into an empty pattern."""
    for at in range(start, stop):
        pattern[points[np.uint64(at)]] |= _ONE << np.uint64(at - start)


@inline
def clear_pattern(pattern: np.ndarray, points: np.ndarray, start: int, stop: int) -> None:
    """Empty a pattern that holds this word."""
    for at in range(start, stop):
        pattern[points[np.uint64(at)]] = 0


@inline
def distance(
    pattern: np.ndarray, length: int, points: np.ndarray, start: int, stop: int, transpositions: bool
) -> int:
    """The Levenshtein distance from the loaded word, of `length` characters, to a word of any length.

    With `transpositions`, swapping two neighbours is one edit too (optimal string alignment).
    Bit i of `up` and `down` says that the table's column rises or falls by 1 from row i to row i + 1.
    """
    up, down = ~np.uint64(0), np.uint64(0)
    level = previous = np.uint64(0)  # `level`: the cells that equal their upper left neighbour
    for at in range(start, stop):
        equal = pattern[points[np.uint64(at)]]
        swapped = ((~level & equal) << _ONE) & previous if transpositions else np.uint64(0)
        level = (((equal & up) + up) ^ up) | equal | down | swapped
        right_up = ((down | ~(level | up)) << _ONE) | _ONE
        right_down = (level & up) << _ONE
        up, down, previous = right_down | ~(level | right_up), right_up & level, equal
    rows = ~np.uint64(0) >> np.uint64(64 - length) if length else np.uint64(0)
    return stop - start + popcount(up & rows) - popcount(down & rows)


@inline
def letter_mask(points: np.ndarray, start: int, stop: int) -> np.uint64:
    """A word's letters in 32 classes: bit c says that it has one of class c, and bit 32 + c a second."""
    mask = np.uint64(0)
    for at in range(start, stop):
        bit = _ONE << np.uint64(points[np.uint64(at)] & 31)
        mask |= bit | (mask & bit) << np.uint64(32)
    return mask


@inline
def fewest_edits(mask: np.uint64, other: np.uint64) -> int:
    """A lower bound on the distance of two words, by their masks: an edit takes one letter and gives one."""
    return max(popcount(mask & ~other), popcount(other & ~mask))
