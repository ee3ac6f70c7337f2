"""The postings of short rows, with what `search` needs to pass over most of them.

A posting's *tail* is the rest of its row: the terms commoner than its own. Its *norm* is the length of the
term and the tail, as a share of the row's: the suffix norm of L2AP (Anastasiu and Karypis 2014).
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.lanes import aligned_zeros, prefetch
from textcomb_workers.pairs.copies import mix
from textcomb_workers.pairs.parts import Picked, gathered
from textcomb_workers.pairs.vectors import Vectors

CHUNK = 16  # postings that lie together and are tested at once
PLANES = 4  # of 32 bits, in a tail's signature, which has a bit for each term
# Where a posting's fields lie from its place. SIZE is its row's, and TAIL_MAX its tail's greatest weight.
# ENTRY is the low 32 bits of its row's first entry in the vectors, which serve only to fetch the row early.
ROW, ENTRY, WEIGHT, SIZE, TAIL_MAX, SIGNATURE = range(0, 6 * CHUNK, CHUNK)
FIELDS = 5 + PLANES
NORM_BITS = 8
LEVELS = (1 << NORM_BITS) - 1  # a norm is rounded up to a multiple of 1 / LEVELS
RECENT = 1 << 12  # endings that are remembered, to find ties
SHORT = 48  # a row with more terms than this, and than twice the mean, would fill its signatures


class InvertedIndex(NamedTuple):
    """Of a range of terms. Its t-th has the postings `indptr[t]:indptr[t + 1]`, by falling norm and then row.

    It is padded to whole chunks with postings of zeros, which no bound passes.
    """

    indptr: np.ndarray  # int64[terms + 1]
    norms: np.ndarray  # uint8[postings]
    fields: np.ndarray  # uint32: [chunks, FIELDS, CHUNK], flat. Weights and sizes are float32 bits
    long_rows: np.ndarray  # int64: rows that are left out, for a sweep; in the index that has term 0
    first_term: int


class TermRange(NamedTuple):
    start: int
    stop: int
    postings: int  # at most
    longest: int  # the most terms of a row that is indexed

    @classmethod
    def whole(cls, vectors: Vectors) -> "TermRange":
        entries = len(vectors.terms)
        return cls(0, len(vectors.shares), entries, longest_indexed(entries / vectors.rows))


def longest_indexed(mean_terms: float) -> int:
    return int(max(SHORT, 2 * mean_terms))


def make_index(vectors: Vectors, k: int, terms: TermRange | None = None) -> InvertedIndex:
    """An index of some or all of the terms, for searches of up to k neighbours."""
    terms, row_bits = terms or TermRange.whole(vectors), vectors.rows.bit_length()
    order = np.empty(terms.postings, np.int64)
    order = order[: _sort_keys(vectors, terms, row_bits, order)]
    order.sort()
    room = (len(order) // CHUNK + 1) * CHUNK
    indptr, norms = np.zeros(terms.stop - terms.start + 1, np.int64), np.zeros(room, np.uint8)
    fields, long_rows = aligned_zeros(room * FIELDS, dtype=np.uint32), _long_rows(vectors, terms)
    _fill(vectors, order, row_bits, k, InvertedIndex(indptr, norms, fields, long_rows, terms.start))
    np.maximum.accumulate(indptr, out=indptr)  # for terms that only long rows hold
    filled = indptr[-1]
    indptr[-1] += -filled % CHUNK
    norms[filled:] = fields.reshape(-1, FIELDS, CHUNK)[filled // CHUNK, :, filled % CHUNK :] = 0
    return InvertedIndex(indptr, norms[: indptr[-1]], fields[: indptr[-1] * FIELDS], long_rows, terms.start)


def index_of_parts(parts: Iterable[Vectors], k: int, terms: TermRange) -> InvertedIndex:
    """The same for vectors that come in parts. Only the rows that it needs are held."""
    numbers, entries = [], []

    def picks() -> Iterator[Picked]:
        first_row = first_entry = 0
        for part in parts:
            wanted = np.zeros(part.rows, bool)
            in_range = np.flatnonzero(part.terms - np.uint32(terms.start) < terms.stop - terms.start)
            wanted[np.searchsorted(part.indptr, in_range, "right") - 1] = True
            wanted[_long_rows(part, terms)] = True
            rows = np.flatnonzero(wanted)
            numbers.append(first_row + rows)
            entries.append(first_entry + part.indptr[rows])
            yield Picked(part, rows, numbers[-1])
            first_row, first_entry = first_row + part.rows, first_entry + len(part.terms)

    index, number = make_index(gathered(picks()), k, terms), np.concatenate(numbers)
    chunks = index.fields.reshape(-1, FIELDS, CHUNK)
    chunks[:, ENTRY // CHUNK] = np.concatenate(entries).astype(np.uint32)[chunks[:, ROW // CHUNK]]
    chunks[:, ROW // CHUNK] = number[chunks[:, ROW // CHUNK]]
    return index._replace(long_rows=number[index.long_rows])


def _long_rows(vectors: Vectors, terms: TermRange) -> np.ndarray:
    return np.flatnonzero(np.diff(vectors.indptr[: 1 if terms.start else None]) > terms.longest)


@inline
def signature_bit(term: int) -> tuple[int, np.uint32]:
    """A term's field and bit. Terms are numbered by frequency, so the commonest never share one."""
    return SIGNATURE + term % PLANES * CHUNK, np.uint32(1 << term // PLANES % 32)


@inline
def _bits(value: float) -> np.uint32:
    return np.float32(value).view(np.uint32)


@kernel
def _sort_keys(vectors: Vectors, terms: TermRange, row_bits: int, keys: np.ndarray) -> int:
    """A key for each posting: its term, then its norm, falling, then its row. Returns their number."""
    filled = 0
    for row in range(len(vectors.sizes)):
        square, start, stop = 0.0, vectors.indptr[row], vectors.indptr[row + 1]
        for at in range(stop - 1, start - 1 if stop - start <= terms.longest else stop, -1):
            term = np.int64(vectors.terms[np.uint64(at)])
            if term < terms.start:
                break
            square += np.float64(vectors.weights[np.uint64(at)]) ** 2
            if term < terms.stop:
                norm = min(int(np.sqrt(square * 0.5 / vectors.sizes[row]) * LEVELS) + 1, LEVELS)
                keys[filled] = (term << NORM_BITS | LEVELS - norm) << row_bits | row
                filled += 1
    return filled


@inline
def _same_ends(vectors: Vectors, row: int, other: int, length: int) -> bool:
    """Whether two rows have one size, and their last `length` terms and weights in common."""
    end, other_end = vectors.indptr[row + 1], vectors.indptr[other + 1]
    same = vectors.sizes[row] == vectors.sizes[other] and other_end - vectors.indptr[other] >= length
    for back in range(1, length + 1 if same else 0):
        same &= vectors.terms[end - back] == vectors.terms[other_end - back]
        same &= vectors.weights[end - back] == vectors.weights[other_end - back]
    return same


@kernel
def _fill(vectors: Vectors, order: np.ndarray, row_bits: int, k: int, index: InvertedIndex) -> None:
    """A posting is left out when k + 1 lower rows have its weight, tail and size.

    Whatever would find it here finds those rows with at least its score, so the thousands of ties in a corpus
    of templates cost nothing. `seen` remembers recent endings, by hash: their code, a row and a count.
    """
    row_mask, filled, fields, seen = (1 << row_bits) - 1, 0, index.fields, np.full((RECENT, 3), -1)
    for position, key in enumerate(order):
        # Rows come in no order: fetch the offset of one far ahead, and the entries of one half as far.
        prefetch(vectors.indptr, order[min(position + 32, len(order) - 1)] & row_mask)
        soon = order[min(position + 16, len(order) - 1)] & row_mask
        prefetch(vectors.terms, vectors.indptr[soon + 1] - 1)
        prefetch(vectors.weights, vectors.indptr[soon + 1] - 1)
        prefetch(vectors.sizes, soon)

        term, row = key >> row_bits + NORM_BITS, key & row_mask
        place = filled // CHUNK * CHUNK * FIELDS + filled % CHUNK
        for field in range(TAIL_MAX, FIELDS * CHUNK, CHUNK):
            fields[place + field] = 0
        at, code = vectors.indptr[row + 1] - 1, np.uint64(_bits(vectors.sizes[row]))
        while vectors.terms[at] != term:
            field, bit = signature_bit(vectors.terms[at])
            fields[place + field] |= bit
            fields[place + TAIL_MAX] = max(fields[place + TAIL_MAX], _bits(vectors.weights[at]))
            code = mix(code, vectors.terms[at], _bits(vectors.weights[at]))
            at -= 1
        fields[place + ROW], fields[place + SIZE] = row, _bits(vectors.sizes[row])
        fields[place + WEIGHT], fields[place + ENTRY] = _bits(vectors.weights[at]), vectors.indptr[row]
        index.norms[filled] = LEVELS - (key >> row_bits & LEVELS)

        ending = np.int64(mix(code, term, _bits(vectors.weights[at])) >> np.uint64(1))
        slot = ending % RECENT
        if seen[slot, 0] == ending and _same_ends(vectors, row, seen[slot, 1], vectors.indptr[row + 1] - at):
            seen[slot, 2] += 1
        else:
            seen[slot, 0], seen[slot, 1], seen[slot, 2] = ending, row, 0
        filled += seen[slot, 2] <= k
        index.indptr[term - index.first_term + 1] = filled
