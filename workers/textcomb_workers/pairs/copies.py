"""Rows with identical weights are compared once, and get their neighbours back afterwards."""

import numpy as np

from textcomb_workers.numerics.arrays import Entries, SparseRows, entries, frozen
from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.pairs.data import Distinct, Graph
from textcomb_workers.pairs.top_k import key_of, row_of, score_of


def collapse(weights: SparseRows) -> Distinct:
    indptr, indices, data = entries(weights)
    rows = len(indptr) - 1
    of_row, first = np.full(rows, -1, np.int32), np.empty(rows, np.int32)
    slots = np.zeros(2 << rows.bit_length(), np.uint64)
    count = _collapse((indptr, indices, data.view(np.uint32)), slots, of_row, first)
    return Distinct(of_row, first[:count].copy())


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
def _collapse(weights: Entries, slots: np.ndarray, of_row: np.ndarray, first: np.ndarray) -> int:
    """`slots` is an open hash table; an entry holds the top half of a hash, and its vector plus 1."""
    indptr, indices, bits = weights
    count, half, last = 0, np.uint64(32), np.uint64(len(slots) - 1)
    for row in range(len(of_row)):
        start, length = indptr[row], indptr[row + 1] - indptr[row]
        code = np.uint64(0)
        for at in range(start, start + length):
            code += mix(GOLDEN_RATIO, indices[at], bits[at])
        slot = code & last
        while length and of_row[row] < 0:
            if not slots[slot]:
                first[count], of_row[row] = row, count
                count += 1
                slots[slot] = code >> half << half | np.uint64(count)
            elif slots[slot] >> half == code >> half:
                vector = np.int64(np.uint32(slots[slot])) - 1
                other = indptr[first[vector]]
                same = indptr[first[vector] + 1] - other == length
                for at in range(length if same else 0):
                    same &= indices[start + at] == indices[other + at]
                    same &= bits[start + at] == bits[other + at]
                if same:
                    of_row[row] = vector
            slot = slot + np.uint64(1) & last
    return count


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
