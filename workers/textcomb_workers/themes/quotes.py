"""Cuts out the words that earned a tag: its strongest word, with the rest of that word's clause."""

import numpy as np
import pyarrow as pa

from textcomb_workers.numerics.arrays import ranges
from textcomb_workers.numerics.strings import from_utf8, utf8
from textcomb_workers.themes.words import Words

REACH = 6  # tokens on either side of the strongest


def strongest_tokens(
    words: Words, columns: np.ndarray, weights: np.ndarray, rows: np.ndarray, themes: np.ndarray
) -> np.ndarray:
    """For each tag, the token of its row that weighs most for its theme. A pair counts for both its words."""
    if not len(rows) or not len(weights):
        return words.indptr[rows]
    tokens, offsets = ranges(words.indptr[rows], words.indptr[rows + 1])
    held = columns[tokens]
    stem, pair = np.where(held >= 0, weights[held, np.repeat(themes, np.diff(offsets))[:, None]], 0).T
    votes = np.where(words.is_own[tokens], stem + (pair + np.roll(pair, 1)) / 2, -np.inf)
    best = np.flatnonzero(votes == np.maximum.reduceat(votes, offsets[:-1]).repeat(np.diff(offsets)))
    return tokens[best[np.searchsorted(best, offsets[:-1])]]


def quotes_of(words: Words, first: np.ndarray, last: np.ndarray) -> pa.Array:
    """A quote around each of the token spans first..last.

    Two spans in one clause share it out. The later takes the last run of function words between them:
    "the food is good | and not very cheap".
    """
    openings = np.append(np.flatnonzero(~words.continues), len(words.continues))
    start = np.maximum(first - REACH, openings[np.searchsorted(openings, first, "right") - 1])
    stop = np.minimum(last + 1 + REACH, openings[np.searchsorted(openings, last, "right")])

    is_stop = words.is_stop[words.corrected]
    runs = np.append(0, np.flatnonzero(is_stop & ~np.roll(is_stop, 1)))
    order = np.argsort(first, kind="stable")
    left, right = order[:-1], order[1:]
    run = runs[np.searchsorted(runs, first[right], "right") - 1]
    cut = np.where(run > last[left], run, (last[left] + first[right] + 1) // 2)
    overlap = (last[left] < first[right]) & (stop[left] > start[right])
    stop[left[overlap]] = np.minimum(stop[left], cut)[overlap]
    start[right[overlap]] = np.maximum(start[right], cut)[overlap]

    places, offsets = ranges(words.starts[start], words.stops[stop - 1])
    return from_utf8(utf8(words.texts)[0][places], offsets)
