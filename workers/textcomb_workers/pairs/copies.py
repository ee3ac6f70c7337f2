"""Rows with identical weights are compared once, and get their neighbours back afterwards."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.arrays import Entries, SparseRows, entries, frozen, tally
from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.keys import first_equal
from textcomb_workers.pairs.data import Distinct, Graph
from textcomb_workers.pairs.top_k import key_of, row_of, score_of


def hash_rows(weights: SparseRows) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have terms, and 128 bits for each: too many for two that differ ever to share them."""
    indptr, indices, data = entries(weights)
    rows = np.flatnonzero(np.diff(indptr))
    hashes = np.empty((len(rows), 2), np.uint64)
    _hash_rows((indptr, indices, data.view(np.uint32)), rows, hashes)
    return rows, hashes


def collapse(weights: SparseRows) -> Distinct:
    rows, hashes = hash_rows(weights)
    originals = first_equal(hashes)
    is_first, of_row = originals == np.arange(len(rows)), np.full(len(weights.indptr) - 1, -1, np.int32)
    of_row[rows] = np.cumsum(is_first)[originals] - 1
    return Distinct(of_row, rows[is_first].astype(np.int32))


class Members(NamedTuple):
    """Vector v's rows are `rows[indptr[v]:indptr[v + 1]]`, ascending."""

    indptr: np.ndarray  # int32
    rows: np.ndarray  # int32

    @classmethod
    def of(cls, distinct: Distinct) -> "Members":
        # A stable argsort, but faster: each row's number rides in the low half of its sort key.
        keys = np.left_shift(distinct.of_row, 32, dtype=np.int64)
        keys |= np.arange(len(keys), dtype=np.int32)
        keys.sort()
        counts = tally(distinct.of_row + 1, len(distinct.first) + 1)
        return cls(np.cumsum(counts, dtype=np.int32), keys.astype(np.int32))

    def expand(self, vectors: Graph, k: int, itself: np.ndarray | None = None) -> Graph:
        """Lists of vectors as lists of k rows, each without its row in `itself`. Ties go to the lower row."""
        shape = len(vectors.scores), k
        found = Graph(np.full(shape, -1, np.int32), np.zeros(shape, np.float32))
        vectors = Graph(frozen(vectors.neighbours, np.int32), frozen(vectors.scores, np.float32))
        itself = frozen(np.full(shape[0], -1) if itself is None else itself, np.int32)
        _expand(self, vectors, itself, np.empty(k, np.uint64), found)
        return found


class RowGraph:
    """The k neighbours of input rows, read from the blocks of the graph as they are asked for."""

    def __init__(self, distinct: Distinct, blocks: Sequence[Graph], k: int) -> None:
        self._of_row, self._members, self._blocks, self._k = distinct.of_row, Members.of(distinct), blocks, k
        self._starts = np.cumsum([0, *(len(block.scores) for block in blocks)])

    def of(self, rows: np.ndarray) -> Graph:
        """A row's copies come first, and score 1."""
        vectors, shape = self._of_row[rows], (len(rows), self._k + 1)
        lists = Graph(np.empty(shape, np.int32), np.ones(shape, np.float32))
        lists.neighbours[:, 0], order = vectors, np.argsort(vectors, kind="stable")
        edges = np.searchsorted(vectors[order], self._starts)
        for block in np.flatnonzero(np.diff(edges)).tolist():
            places = order[edges[block] : edges[block + 1]]
            for column, stored in zip(lists, self._blocks[block], strict=True):
                column[places, 1:] = stored.take(vectors[places] - self._starts[block], axis=0)[:, : self._k]
        return self._members.expand(lists, self._k, rows)


@inline
def mix(state: np.uint64, term: int, bits: int) -> np.uint64:
    """A hash, extended by a term and its weight's bits."""
    state = (state ^ (np.uint64(term) << np.uint64(32) | np.uint64(bits))) * GOLDEN_RATIO
    return state ^ state >> np.uint64(29)


@kernel
def _hash_rows(weights: Entries, rows: np.ndarray, hashes: np.ndarray) -> None:
    """Two hashes, which take an entry's halves in opposite orders, so that they fail on different rows."""
    indptr, indices, bits = weights
    for place, row in enumerate(rows):
        one, other = np.uint64(0), GOLDEN_RATIO
        for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            one, other = mix(one, indices[at], bits[at]), mix(other, bits[at], indices[at])
        hashes[place, 0], hashes[place, 1] = mix(one, 0, 0), other


@kernel
def _expand(members: Members, vectors: Graph, itself: np.ndarray, keys: np.ndarray, found: Graph) -> None:
    """`keys` is sorted by insertion, which moves nothing unless vectors tie."""
    for source in range(len(itself)):
        count = 0
        for place in range(vectors.scores.shape[1]):
            vector = vectors.neighbours[source, place]
            if vector < 0:
                break
            for member in range(members.indptr[vector], members.indptr[vector + 1]):
                row = members.rows[member]
                key = key_of(vectors.scores[source, place], row)
                if count == len(keys) and key < keys[-1]:
                    break
                if row != itself[source]:
                    count = min(count + 1, len(keys))
                    at = count - 1
                    while at and keys[at - 1] < key:
                        keys[at] = keys[at - 1]
                        at -= 1
                    keys[at] = key
        for at in range(count):
            found.neighbours[source, at], found.scores[source, at] = row_of(keys[at]), score_of(keys[at])
