"""Rows of weights in the form that the searches take."""

from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.arrays import Entries, SparseRows, entries, frozen, tally
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.lanes import CACHE_LINE, lowest_bit, prefetch


class Vectors(NamedTuple):
    """Sparse rows whose terms are numbered from the rarest, without the terms that no pair shares.

    A pair's product is the float32 sum of `a * b` over its shared terms in ascending order. Every kernel adds
    in this order, so all give the same bits, from either side. The score is the product over the sum of the
    two sizes: that is Dice with half the squared length as the size, and the cosine of unit rows with 1/2.
    """

    indptr: np.ndarray  # int64[rows + 1]
    terms: np.ndarray  # uint32, ascending in a row
    weights: np.ndarray  # float32
    sizes: np.ndarray  # float32[rows]
    shares: np.ndarray  # float32[terms], ascending: the share of the corpus that holds each term

    @property
    def rows(self) -> int:
        return len(self.sizes)


@inline
def fetch_row(vectors: Vectors, row: int) -> None:
    """Start to bring a row into the cache."""
    for at in range(vectors.indptr[row], vectors.indptr[row + 1], CACHE_LINE // 4):
        prefetch(vectors.terms, at)
        prefetch(vectors.weights, at)


@inline
def multiply_rows(dense: np.ndarray, vectors: Vectors, rows: np.ndarray, count: int, out: np.ndarray) -> int:
    """The products of the first rows with one whose weights are `dense[term]`. Returns the entries read.

    An addition must wait for the one before it, so two rows go side by side. The longer is then held over.
    """
    terms, weights, entries = vectors.terms, vectors.weights, 0
    held, at, stop, product = 0, np.uint64(0), np.uint64(0), np.float32(0)
    for place in range(count):
        new, new_product = place, np.float32(0)
        new_at, new_stop = np.uint64(vectors.indptr[rows[place]]), np.uint64(vectors.indptr[rows[place] + 1])
        entries += vectors.indptr[rows[place] + 1] - vectors.indptr[rows[place]]
        both = min(stop - at, new_stop - new_at)
        for step in range(both):
            product += dense[terms[at + step]] * weights[at + step]
            new_product += dense[terms[new_at + step]] * weights[new_at + step]
        at, new_at = at + both, new_at + both
        out[held], out[new] = product, new_product
        if at == stop:
            held, at, stop, product = new, new_at, new_stop, new_product
    for rest in range(at, stop):
        product += dense[terms[rest]] * weights[rest]
    out[held] = product
    return entries


class TermOrder(NamedTuple):
    rank: np.ndarray  # int32: each term's number in the vectors, or -1
    counts: np.ndarray  # int64[the vectors' terms], ascending: the rows of the corpus that hold each
    rows: int  # of the corpus

    @classmethod
    def of(cls, counts: np.ndarray, kept: np.ndarray, rows: int) -> "TermOrder":
        """`kept` marks the terms that the vectors need."""
        terms = np.flatnonzero(kept)
        terms = terms[np.argsort(counts[terms], kind="stable")]
        rank = np.full(len(counts), -1, np.int32)
        rank[terms] = np.arange(len(terms))
        return cls(rank, counts[terms], rows)


def order_terms(corpus: SparseRows, queries: SparseRows | None = None) -> TermOrder:
    """The terms that rows of the corpus share with each other or, if given, with the queries."""
    terms = max(corpus.columns, queries.columns if queries else 0)
    counts = tally(corpus.indices, terms)
    kept = counts * tally(queries.indices, terms) if queries else counts > 1
    return TermOrder.of(counts, kept, len(corpus.indptr) - 1)


def arrange(weights: SparseRows, rows: np.ndarray, order: TermOrder, measure: str) -> Vectors:
    """These rows of the weights, as vectors."""
    room = int((weights.indptr[rows + 1] - weights.indptr[rows]).sum())
    starts, squares = np.zeros(len(rows) + 1, np.int64), np.empty(len(rows), np.float32)
    terms, values = np.empty(room, np.uint32), np.empty(room, np.float32)
    _renumber(entries(weights), frozen(rows, np.int32), order, (starts, terms, values), squares)
    shares = (order.counts / order.rows).astype(np.float32)
    sizes = np.where((squares > 0) & (measure != "cosine"), squares / 2, np.float32(0.5))
    arrays: list[np.ndarray] = [starts, terms[: starts[-1]], values[: starts[-1]], sizes, shares]
    return Vectors(*map(frozen, arrays))


@kernel
def _renumber(given: Entries, rows: np.ndarray, order: TermOrder, out: Entries, squares: np.ndarray) -> None:
    """Give each row's terms their ranks, in ascending order, with no comparisons to mispredict.

    A term sets its bit in `marks`, 64 to a word, and leaves its weight at `spread[term]`. The bits are then
    read from the lowest. To skip the empty words, `groups` has a bit for each word of `marks` that is in use.
    """
    (indptr, indices, data), (starts, terms, weights), kept = given, out, len(order.counts)
    marks, groups = np.zeros(kept // 64 + 1, np.uint64), np.zeros(kept // 64**2 + 1, np.uint64)
    spread, one, filled = np.zeros(kept, np.float32), np.uint64(1), 0
    for position, row in enumerate(rows):
        square = 0.0
        for at in range(indptr[row], indptr[row + 1]):
            square += np.float64(data[at]) ** 2
            term = order.rank[indices[at]]
            if term >= 0:
                word, spread[term] = term >> 6, data[at]
                marks[word] |= one << np.uint64(term & 63)
                groups[word >> 6] |= one << np.uint64(word & 63)
        for group in range(len(groups)):
            while groups[group]:
                word = group * 64 + lowest_bit(groups[group])
                term = word * 64 + lowest_bit(marks[word])
                terms[filled], weights[filled] = term, spread[term]
                filled += 1
                marks[word] &= marks[word] - one  # clears the lowest bit
                groups[group] &= groups[group] - np.uint64(marks[word] == 0)
        starts[position + 1], squares[position] = filled, square
