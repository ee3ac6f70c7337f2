"""Rows with identical weights are compared once, and get their neighbours back afterwards."""

import numpy as np

from textcomb_workers.numerics.arrays import Entries, SparseRows, entries, frozen
from textcomb_workers.numerics.hashing import GOLDEN_RATIO, first_equal
from textcomb_workers.numerics.jit import inline, kernel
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


def expand(distinct: Distinct, neighbours: np.ndarray, scores: np.ndarray, k: int, own: bool = True) -> Graph:
    """Each input row's k neighbours (int32, -1 pads) and scores, from the graph of distinct vectors.

    A row's copies score 1. Ties go to the lower row. Without `own`, the lists belong to queries.
    """
    of_row = distinct.of_row
    # A stable argsort, but faster: each row's number rides in the low half of its sort key.
    members = np.sort(of_row.astype(np.int64) << 32 | np.arange(len(of_row))).astype(np.int32)
    starts = np.cumsum(np.bincount(of_row + 1, minlength=1), dtype=np.int32)
    shape = (len(of_row if own else neighbours), k)
    found = Graph(np.full(shape, -1, np.int32), np.zeros(shape, np.float32))
    graph = Graph(frozen(neighbours, np.int32), frozen(scores, np.float32))
    _expand(starts, members, graph, own, np.empty(k + 1, np.uint64), found)
    return found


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
def _expand(
    starts: np.ndarray, members: np.ndarray, graph: Graph, own: bool, keys: np.ndarray, out: Graph
) -> None:
    """Vector v's rows are `members[starts[v]:starts[v + 1]]`, ascending.

    `keys` is sorted by insertion, which moves nothing unless vectors tie. It is one longer than the answer,
    so that it serves all copies of a vector: each leaves out itself, or else the last.
    """
    (neighbours, scores), (found, found_scores) = graph, out
    for source in range(len(neighbours)):
        count = 0
        for place in range(-1 if own else 0, neighbours.shape[1]):
            vector = source if place < 0 else neighbours[source, place]
            score = np.float32(1) if place < 0 else scores[source, place]
            if vector < 0:
                break
            for member in range(starts[vector], starts[vector + 1]):
                key = key_of(score, members[member])
                if count == len(keys) and key < keys[-1]:
                    break
                count = min(count + 1, len(keys))
                at = count - 1
                while at and keys[at - 1] < key:
                    keys[at] = keys[at - 1]
                    at -= 1
                keys[at] = key
        for copy in range(starts[source + 1] - starts[source] if own else 1):
            row, place = members[starts[source] + copy] if own else source, 0
            for at in range(count):
                if place < found.shape[1] and not (own and row_of(keys[at]) == row):
                    found[row, place], found_scores[row, place] = row_of(keys[at]), score_of(keys[at])
                    place += 1
