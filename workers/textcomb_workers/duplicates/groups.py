"""Groups of duplicates: in row order, each text joins its best earlier first member, or becomes one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from textcomb_workers.duplicates.score import Compared, PairBuffers, score
from textcomb_workers.numerics.edit_distance import popcount
from textcomb_workers.numerics.jit import inline, kernel

# These two bound the work for each row, so that a million fillings of one template take linear time.
_CROWDED = 16  # a key that more first members have says too little, and is passed over
_SCORED = 8  # first members scored: those that share the most, and the rarest, keys

_ROWS_A_CALL = 100_000  # between checks for a cancelled job


class Buckets(NamedTuple):
    """The keys that several rows have. Row r has `of_row[indptr[r]:indptr[r + 1]]`."""

    indptr: np.ndarray  # int64
    of_row: np.ndarray  # int64: where the bucket starts in `firsts`
    firsts: np.ndarray  # int32: for each bucket, a count of its first members so far, and room for them


def first_copies(fingerprints: np.ndarray) -> np.ndarray:
    """int32[rows]: the first row with each row's fingerprint. A row with fingerprint 0 is its own."""
    order = np.argsort(fingerprints)
    ordered = fingerprints[order]
    opens = np.append(True, ordered[1:] != ordered[:-1]) | (ordered == 0)
    first = np.empty(len(order), np.int32)
    first[order] = np.minimum.reduceat(order, np.flatnonzero(opens))[np.cumsum(opens) - 1]
    return first


def buckets_of(keys: np.ndarray, counts: np.ndarray, wanted: np.ndarray) -> Buckets:
    """Bucket the keys of the wanted rows. Row r has the next counts[r] of `keys`, which are overwritten."""
    rows = len(counts)
    row_bits = np.uint64(rows.bit_length())
    # Each key gives its lowest bits to its row, because sorting is several times faster than arg-sorting.
    keys &= ~np.uint64(0) << row_bits
    keys |= np.repeat(np.arange(rows, dtype=np.uint32), counts)
    keys = keys[np.repeat(wanted, counts)]
    keys.sort()
    opens = np.ones(len(keys) + 1, bool)  # where a new key starts
    opens[1:-1] = (keys[1:] ^ keys[:-1]) >> row_bits != 0
    shared = np.flatnonzero(~(opens[:-1] & opens[1:]))
    bucket = np.cumsum(opens[shared]) - 1
    start = np.flatnonzero(opens[shared])[bucket] + bucket  # each earlier bucket also has its count
    row = (keys[shared] & ~(~np.uint64(0) << row_bits)).astype(np.int64)
    indptr = np.append(0, np.cumsum(np.bincount(row, minlength=rows)))
    by_row = np.sort(row << 32 | start) & 0xFFFFFFFF
    return Buckets(indptr, by_row, np.zeros(len(shared) + np.count_nonzero(opens[shared]), np.int32))


def group(
    texts: Compared, buckets: Buckets, threshold: float, check: Callable[[], None]
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's first member (int32; -1 if it is one), and its score against it (float32)."""
    rows = len(texts.letters)
    first, scores = np.full(rows, -1, np.int32), np.zeros(rows, np.float32)
    votes, voted = np.zeros(rows, np.float32), np.empty(np.diff(buckets.indptr).max() * _CROWDED, np.int32)
    buffers = PairBuffers.sized_for(texts)
    for start in range(0, rows, _ROWS_A_CALL):
        check()
        stop = min(start + _ROWS_A_CALL, rows)
        _group(texts, buckets, buffers, float(threshold), start, stop, votes, voted, first, scores)
    rounded_below = (first >= 0) & (scores < np.float64(threshold))  # as 0.9 is in float32
    scores[rounded_below] = np.nextafter(scores[rounded_below], 1)
    return first, scores


@inline
def _may_match(texts: Compared, row: int, other: int, threshold: float) -> bool:
    """False if the lengths rule a match out, or the sketches differ in far more bits than a match's would."""
    letters, sketch, other_sketch = texts.letters, texts.sketches[row], texts.sketches[other]
    if min(letters[row], letters[other]) + 1e-9 < threshold * max(letters[row], letters[other]):
        return False
    # At the threshold about 90 (1 - threshold) bits differ, give or take 3.
    return not (sketch and other_sketch) or popcount(sketch ^ other_sketch) <= 90 * (1 - threshold) + 13


@inline
def _vote(
    texts: Compared, buckets: Buckets, row: int, threshold: float, votes: np.ndarray, voted: np.ndarray
) -> int:
    """List in `voted` the first members that share a key with the row and may match it."""
    count = 0
    for bucket in buckets.of_row[buckets.indptr[row] : buckets.indptr[row + 1]]:
        size = buckets.firsts[bucket]
        if size > _CROWDED:
            continue
        for other in buckets.firsts[bucket + 1 : bucket + 1 + size]:
            if _may_match(texts, row, other, threshold):
                if not votes[other]:
                    voted[count], count = other, count + 1
                votes[other] += 1 / size
    return count


@kernel
def _group(
    texts: Compared,
    buckets: Buckets,
    buffers: PairBuffers,
    threshold: float,
    start: int,
    stop: int,
    votes: np.ndarray,
    voted: np.ndarray,
    first: np.ndarray,
    scores: np.ndarray,
) -> None:
    for row in range(start, stop):
        count, best = _vote(texts, buckets, row, threshold, votes, voted), 0.0
        for rank in range(min(count, _SCORED)):
            for later in range(rank + 1, count if count > _SCORED else 0):
                if votes[voted[later]] > votes[voted[rank]]:
                    voted[rank], voted[later] = voted[later], voted[rank]
            other = voted[rank]
            value = score(texts, buffers, row, other, threshold)
            if value > best or (value == best and other < first[row]):
                first[row], best = other, value
        scores[row] = best
        for other in voted[:count]:
            votes[other] = 0
        if first[row] < 0:
            for bucket in buckets.of_row[buckets.indptr[row] : buckets.indptr[row + 1]]:
                buckets.firsts[bucket] += 1
                buckets.firsts[bucket + buckets.firsts[bucket]] = row
