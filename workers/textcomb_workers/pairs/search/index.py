"""The postings of short rows, with what `search` needs to pass over most of them.

A posting's *tail* is the rest of its row: the terms commoner than its own. Its *norm* is the length of the
term and the tail, as a share of the row's: the suffix norm of L2AP (Anastasiu and Karypis 2014).
"""

from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.lanes import aligned_zeros, prefetch
from textcomb_workers.pairs.copies import mix
from textcomb_workers.pairs.vectors import Vectors

CHUNK = 16  # postings that lie together and are tested at once
PLANES = 4  # of 32 bits, in a tail's signature, which has a bit for each term
# Where a posting's fields lie from its place. SIZE is its row's, and TAIL_MAX its tail's greatest weight.
ROW, WEIGHT, SIZE, TAIL_MAX, SIGNATURE = range(0, 5 * CHUNK, CHUNK)
FIELDS = 4 + PLANES
NORM_BITS = 8
LEVELS = (1 << NORM_BITS) - 1  # a norm is rounded up to a multiple of 1 / LEVELS
RECENT = 1 << 12  # endings that are remembered, to find ties
SHORT = 48  # a row with more terms than this, and than twice the mean, would fill its signatures


class InvertedIndex(NamedTuple):
    """Term t's postings are `starts[t]:starts[t + 1]`, by falling norm and then by row."""

    starts: np.ndarray  # int64[terms + 1]
    norms: np.ndarray  # uint8[postings]
    fields: np.ndarray  # uint32: [chunks, FIELDS, CHUNK], flat. Weights and sizes are float32 bits
    long_rows: np.ndarray  # int64: rows that are left out, for a sweep


def make_index(vectors: Vectors, k: int) -> InvertedIndex:
    """An index for searches of up to k neighbours."""
    lengths = np.diff(vectors.starts)
    short = lengths <= max(SHORT, 2 * lengths.mean())
    row_bits, postings = vectors.rows.bit_length(), lengths[short].sum()
    order = np.empty(postings, np.int64)
    _sort_keys(vectors, np.flatnonzero(short), row_bits, order)
    order.sort()
    fields = aligned_zeros((postings // CHUNK + 1) * FIELDS * CHUNK, dtype=np.uint32)
    starts = np.zeros(len(vectors.shares) + 1, np.int64)
    index = InvertedIndex(starts, np.zeros(postings, np.uint8), fields, np.flatnonzero(~short))
    _fill(vectors, order, row_bits, k, np.full((RECENT, 3), -1), index)
    np.maximum.accumulate(starts, out=starts)  # for terms that only long rows hold
    return InvertedIndex(*map(frozen, index))


@inline
def signature_bit(term: int) -> tuple[int, np.uint32]:
    """A term's field and bit. Terms are numbered by frequency, so the commonest never share one."""
    return SIGNATURE + term % PLANES * CHUNK, np.uint32(1 << term // PLANES % 32)


@inline
def _bits(value: float) -> np.uint32:
    return np.float32(value).view(np.uint32)


@kernel
def _sort_keys(vectors: Vectors, rows: np.ndarray, row_bits: int, keys: np.ndarray) -> None:
    """A key for each posting: its term, then its norm, falling, then its row."""
    filled = 0
    for row in rows:
        square, scale = 0.0, 0.5 / vectors.sizes[row]
        for at in range(vectors.starts[row + 1] - 1, vectors.starts[row] - 1, -1):
            square += np.float64(vectors.weights[at]) ** 2
            norm = min(int(np.sqrt(square * scale) * LEVELS) + 1, LEVELS)
            keys[filled] = (np.int64(vectors.terms[at]) << NORM_BITS | LEVELS - norm) << row_bits | row
            filled += 1


@inline
def _same_ends(vectors: Vectors, row: int, other: int, length: int) -> bool:
    """Whether two rows have one size, and their last `length` terms and weights in common."""
    end, other_end = vectors.starts[row + 1], vectors.starts[other + 1]
    same = vectors.sizes[row] == vectors.sizes[other] and other_end - vectors.starts[other] >= length
    for back in range(1, length + 1 if same else 0):
        same &= vectors.terms[end - back] == vectors.terms[other_end - back]
        same &= vectors.weights[end - back] == vectors.weights[other_end - back]
    return same


@kernel
def _fill(
    vectors: Vectors, order: np.ndarray, row_bits: int, k: int, seen: np.ndarray, index: InvertedIndex
) -> None:
    """A posting is left out when k + 1 lower rows have its weight, tail and size.

    Whatever would find it here finds those rows with at least its score, so the thousands of ties in a corpus
    of templates cost nothing. `seen` remembers recent endings, by hash: their code, a row and a count.
    """
    row_mask, filled, fields = (1 << row_bits) - 1, 0, index.fields
    for position, key in enumerate(order):
        # Rows come in no order: fetch the offset of one far ahead, and the entries of one half as far.
        prefetch(vectors.starts, order[min(position + 32, len(order) - 1)] & row_mask)
        soon = order[min(position + 16, len(order) - 1)] & row_mask
        prefetch(vectors.terms, vectors.starts[soon + 1] - 1)
        prefetch(vectors.weights, vectors.starts[soon + 1] - 1)
        prefetch(vectors.sizes, soon)

        term, row = key >> row_bits + NORM_BITS, key & row_mask
        place = filled // CHUNK * CHUNK * FIELDS + filled % CHUNK
        for field in range(TAIL_MAX, FIELDS * CHUNK, CHUNK):
            fields[place + field] = 0
        at, code = vectors.starts[row + 1] - 1, np.uint64(_bits(vectors.sizes[row]))
        while vectors.terms[at] != term:
            field, bit = signature_bit(vectors.terms[at])
            fields[place + field] |= bit
            fields[place + TAIL_MAX] = max(fields[place + TAIL_MAX], _bits(vectors.weights[at]))
            code = mix(code, vectors.terms[at], _bits(vectors.weights[at]))
            at -= 1
        fields[place + ROW], fields[place + SIZE] = row, _bits(vectors.sizes[row])
        fields[place + WEIGHT] = _bits(vectors.weights[at])
        index.norms[filled] = LEVELS - (key >> row_bits & LEVELS)

        ending = np.int64(mix(code, term, _bits(vectors.weights[at])) >> np.uint64(1))
        slot = ending % RECENT
        if seen[slot, 0] == ending and _same_ends(vectors, row, seen[slot, 1], vectors.starts[row + 1] - at):
            seen[slot, 2] += 1
        else:
            seen[slot, 0], seen[slot, 1], seen[slot, 2] = ending, row, 0
        filled += seen[slot, 2] <= k
        index.starts[term + 1] = filled
