"""Scores the rows that share a key. Each key is taken by itself, so that any unit can take any key."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textcomb_workers.duplicates.score import Compared, PairBuffers, score
from textcomb_workers.engine.blobs import concatenated
from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.edit_distance import popcount
from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.lanes import prefetch

CROWDED = 16  # a key that more unlike rows have says too little. So a template's fillings take linear time
_BATCH_LETTERS, _ROW_LETTERS = 100_000_000, 100  # of the rows that are held at once; what a row costs besides
_MEMO_BITS = 17  # a pair may share dozens of keys, so recent scores are remembered
_TRIED = 4 * CROWDED  # rows of a key that the summaries may rule out: each is tried with all before it
# A row's role in a key. One that the summaries rule out needs no words, but counts towards crowding.
_COUNTED, _SCORED = 1, 2
_AHEAD = 16  # rows that are fetched before their turn

# A row's summary is four uint64, which rule out most pairs before their words are read. Its *bag* is the
# last two: it counts the row's letters in 16 classes, a byte for each.
LETTERS, SKETCH, BAG = range(3)
_FULL_BAG = 255  # with more letters, a count may overflow


class Matches(NamedTuple):
    rows: np.ndarray  # int32
    others: np.ndarray  # int32: an earlier row
    scores: np.ndarray  # float64


def bags_of(letters: tuple[np.ndarray, np.ndarray], ids: np.ndarray, indptr: np.ndarray) -> np.ndarray:
    """uint64[rows, 2], from the words' code points and offsets, and the rows' tokens."""
    bags = np.zeros((len(indptr) - 1, 2), np.uint64)
    _fill_bags(*letters, frozen(ids), frozen(indptr), np.zeros((len(letters[1]), 2), np.uint64), bags)
    return bags


@kernel
def _fill_bags(
    points: np.ndarray,
    starts: np.ndarray,
    ids: np.ndarray,
    indptr: np.ndarray,
    words: np.ndarray,
    bags: np.ndarray,
) -> None:
    for word in range(len(starts) - 1):
        for at in range(starts[word], starts[word + 1]):
            words[word, points[at] >> 3 & 1] += np.uint64(1) << np.uint64(8 * (points[at] & 7))
    for row in range(len(bags)):
        for token in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            bags[row, 0] += words[np.uint32(ids[token]), 0]
            bags[row, 1] += words[np.uint32(ids[token]), 1]


def with_rows(keys: np.ndarray, rows: np.ndarray, all_rows: int) -> np.ndarray:
    """In place, each key gives its lowest bits to its row: sorting is much faster than arg-sorting."""
    keys &= ~np.uint64(0) << np.uint64(all_rows.bit_length())
    keys |= rows
    return keys


def shared_keys(keys: np.ndarray, copy_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows (int32) of each key that several have, ascending, and whether each is its key's first.

    `keys` come from `with_rows`, and are sorted here. Copies are left out.
    """
    row_bits = np.uint64(len(copy_of).bit_length())
    keys.sort()
    opens = np.ones(len(keys) + 1, bool)
    opens[1:-1] = (keys[1:] ^ keys[:-1]) >> row_bits != 0
    keys = keys[~(opens[:-1] & opens[1:])]
    rows = (keys & ~(~np.uint64(0) << row_bits)).astype(np.int32)
    kept = copy_of[rows] < 0
    keys = keys[kept] >> row_bits
    return rows[kept], np.append(True, keys[1:] != keys[:-1])[: len(keys)]


def matches_of(
    shared: tuple[np.ndarray, np.ndarray],
    texts_of: Callable[[np.ndarray], Compared],
    summaries: np.ndarray,
    threshold: float,
) -> Matches:
    """For each key, each row's best match among the earlier rows that matched none.

    The summaries rule most rows out. `texts_of` gives the words of the others, a batch at a time.
    """
    _cast(summaries, *shared, float(threshold), roles := np.zeros(len(shared[0]), np.uint8))
    kept = np.flatnonzero(roles)
    rows, opens, scored = shared[0][kept], shared[1][kept], roles[kept] == _SCORED
    firsts, found = np.flatnonzero(opens), [Matches(rows[:0], rows[:0], np.zeros(0))]
    batch = np.cumsum(summaries[rows, LETTERS] + _ROW_LETTERS)[firsts] // _BATCH_LETTERS
    for start, stop in pairwise([*firsts[np.unique(batch, return_index=True)[1]], len(rows)]):
        places, is_scored = np.full(stop - start, -1, np.int32), scored[start:stop]
        held, places[is_scored] = renumbered(rows[start:stop][is_scored])
        texts, best = texts_of(held), Matches(places, np.full_like(places, -1), np.zeros(len(places)))
        memo = np.zeros(1 << _MEMO_BITS, np.uint64), np.empty(1 << _MEMO_BITS)
        buffers, own = PairBuffers.sized_for(texts), summaries.take(held, axis=0)
        _match(texts, own, buffers, memo, opens[start:stop], float(threshold), best)
        best = without_repeats(Matches(*(column[best.others >= 0] for column in best)))
        found.append(Matches(held[best.rows], held[best.others], best.scores))
    return without_repeats(concatenated(found))


def renumbered(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows, ascending, and each row's place among them (int32). `np.unique` would arg-sort."""
    packed, places = (
        np.sort(rows.astype(np.int64) << 32 | np.arange(len(rows))),
        np.empty(len(rows), np.int32),
    )
    ascending = (packed >> 32).astype(np.int32)
    is_new = np.diff(ascending, prepend=np.int32(-1)) > 0
    places[packed & 0xFFFFFFFF] = np.cumsum(is_new, dtype=np.int32) - 1
    return ascending[is_new], places


def without_repeats(matches: Matches) -> Matches:
    """Each pair once, ordered by row and then by other."""
    _, kept = np.unique(matches.rows.astype(np.int64) << 32 | matches.others, return_index=True)
    return Matches(*(column[kept] for column in matches))


@inline
def may_match(summaries: np.ndarray, row: int, other: int, threshold: float) -> bool:
    """False if the letters rule a match out, or the sketches differ in far more bits than a match's would."""
    letters, other_letters = np.int64(summaries[row, LETTERS]), np.int64(summaries[other, LETTERS])
    allowed = (1 - threshold) * max(letters, other_letters) + 1e-9
    if abs(letters - other_letters) > allowed:
        return False
    if max(letters, other_letters) <= _FULL_BAG:
        apart = np.int64(0)
        for half in range(BAG, BAG + 2):
            for shift in range(np.uint64(0), np.uint64(64), np.uint64(8)):
                counts = np.uint8(summaries[row, half] >> shift), np.uint8(summaries[other, half] >> shift)
                apart += abs(np.int64(counts[0]) - np.int64(counts[1]))
        if apart > 2 * allowed:  # a letter of cost takes at most one from a bag and gives one
            return False
    sketch, other_sketch = summaries[row, SKETCH], summaries[other, SKETCH]
    # At the threshold about 90 (1 - threshold) bits differ, give or take 3.
    return not (sketch and other_sketch) or popcount(sketch ^ other_sketch) <= 90 * (1 - threshold) + 13


@kernel
def _cast(
    summaries: np.ndarray, rows: np.ndarray, opens: np.ndarray, threshold: float, roles: np.ndarray
) -> None:
    """Give a role to each key's rows, up to the last that `_match` could score."""
    first = marked = unlike = 0
    for at in range(len(rows)):
        prefetch(summaries, 4 * np.int64(rows[min(at + _AHEAD, len(rows) - 1)]))
        if opens[at]:
            first, marked, unlike = at, at, 0
        if unlike > CROWDED:
            continue
        for earlier in range(first if at - first <= _TRIED else at - 1, at):
            if at - first >= _TRIED or may_match(summaries, rows[at], rows[earlier], threshold):
                roles[at] = roles[earlier] = _SCORED
        unlike += not roles[at]
        while roles[at] and marked < at:
            roles[marked], marked = max(roles[marked], _COUNTED), marked + 1


@kernel
def _match(
    texts: Compared,
    summaries: np.ndarray,
    buffers: PairBuffers,
    memo: tuple[np.ndarray, np.ndarray],
    opens: np.ndarray,
    threshold: float,
    found: Matches,
) -> None:
    """A row that is only counted is -1."""
    rows, (pairs, scores), unlike, count = found.rows, memo, np.empty(CROWDED + 1, np.int32), 0
    for at in range(len(rows)):
        prefetch(texts.indptr, max(rows[min(at + 2 * _AHEAD, len(rows) - 1)], 0))
        soon = max(rows[min(at + _AHEAD, len(rows) - 1)], 0)
        prefetch(texts.ids, texts.indptr[soon])
        prefetch(summaries, 4 * np.int64(soon))
        count = 0 if opens[at] else count
        if count > CROWDED:
            continue
        for place in range(count if rows[at] >= 0 else 0):
            other = unlike[place]
            if 0 <= other != rows[at] and may_match(summaries, rows[at], other, threshold):
                pair = np.uint64(rows[at]) << np.uint64(32) | np.uint64(other)
                slot = pair * GOLDEN_RATIO >> np.uint64(64 - _MEMO_BITS)
                if pairs[slot] != pair:
                    pairs[slot], scores[slot] = pair, score(texts, buffers, rows[at], other, threshold)
                if scores[slot] > found.scores[at]:
                    found.others[at], found.scores[at] = other, scores[slot]
        if found.others[at] < 0:
            unlike[count], count = rows[at], count + 1
