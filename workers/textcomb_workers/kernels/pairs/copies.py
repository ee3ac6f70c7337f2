"""Rows with identical weights are compared once, and get their neighbours back afterwards."""

from collections.abc import Mapping

import numpy as np

from textcomb_workers.kernels.jit import kernel, step
from textcomb_workers.kernels.pairs.best import key_of, ranked, replace_least
from textcomb_workers.kernels.pairs.vectors import Weights, csr_arrays, frozen

MIXER = np.uint64(0x9E3779B97F4A7C15)


def collapse(weights: Weights) -> dict[str, np.ndarray]:
    """`of_row`: each row's distinct vector, or -1 without terms. `first`: each vector's first row."""
    indptr, indices, data = csr_arrays(weights)
    rows = len(indptr) - 1
    of_row, first = np.full(rows, -1, np.int32), np.empty(rows, np.int32)
    slots = np.zeros(2 << rows.bit_length(), np.uint64)
    count = _collapse(indptr, indices, data.view(np.uint32), slots, of_row, first)
    return {"of_row": of_row, "first": first[:count].copy()}


def expand(
    distinct: Mapping[str, np.ndarray], neighbours: np.ndarray, scores: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each input row's k neighbours (int32, -1 pads) and scores, from the graph of distinct vectors.

    A row's copies score 1. Ties go to the lower row.
    """
    of_row = distinct["of_row"]
    rows, row_scores = np.full((len(of_row), k), -1, np.int32), np.zeros((len(of_row), k), np.float32)
    # One list, a place longer, serves all copies of a vector: each drops itself from it, or else the last.
    lists, list_scores = with_copies(of_row, neighbours, scores, k + 1, own=True)
    _drop_self(frozen(of_row, np.int32), lists, list_scores, rows, row_scores)
    return rows, row_scores


def with_copies(
    of_row: np.ndarray, neighbours: np.ndarray, scores: np.ndarray, k: int, own: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Ranked lists of vectors as lists of their best k rows. With `own`, list i also has vector i, at 1."""
    members = np.sort(of_row.astype(np.int64) << 32 | np.arange(len(of_row))).astype(np.int32)
    starts = np.cumsum(np.bincount(of_row + 1, minlength=1))
    best = np.zeros((len(neighbours), k), np.uint64)
    _offer_members(starts, members, frozen(neighbours, np.int32), frozen(scores, np.float32), own, best)
    return ranked(best, "cosine")  # the scores are in their measure already


@step
def mix(state: np.uint64, term: int, bits: int) -> np.uint64:
    """A hash, extended by a term and its weight's bits."""
    state = (state ^ (np.uint64(term) << np.uint64(32) | np.uint64(bits))) * MIXER
    return state ^ state >> np.uint64(29)


@kernel
def _collapse(
    indptr: np.ndarray,
    indices: np.ndarray,
    bits: np.ndarray,
    slots: np.ndarray,
    of_row: np.ndarray,
    first: np.ndarray,
) -> int:
    """`slots` is an open hash table; an entry holds the top half of a hash, and its vector plus 1."""
    count, half, last = 0, np.uint64(32), np.uint64(len(slots) - 1)
    for row in range(len(of_row)):
        start, length = indptr[row], indptr[row + 1] - indptr[row]
        code = np.uint64(0)
        for at in range(start, start + length):
            code += mix(MIXER, indices[at], bits[at])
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
                    same &= (
                        indices[start + at] == indices[other + at] and bits[start + at] == bits[other + at]
                    )
                if same:
                    of_row[row] = vector
            slot = slot + np.uint64(1) & last
    return count


@kernel
def _offer_members(
    starts: np.ndarray,
    members: np.ndarray,
    neighbours: np.ndarray,
    scores: np.ndarray,
    own: bool,
    best: np.ndarray,
) -> None:
    """Vector v's rows are `members[starts[v]:starts[v + 1]]`, ascending: the first to fail ends its turn."""
    for row in range(len(best)):
        for place in range(-1 if own else 0, neighbours.shape[1]):
            vector = row if place < 0 else neighbours[row, place]
            if vector < 0:
                break
            for at in range(starts[vector], starts[vector + 1]):
                key = key_of(np.float32(1) if place < 0 else scores[row, place], members[at])
                if key <= best[row, 0]:
                    break
                replace_least(best, row, key)


@kernel
def _drop_self(
    of_row: np.ndarray, lists: np.ndarray, list_scores: np.ndarray, rows: np.ndarray, scores: np.ndarray
) -> None:
    for row, vector in enumerate(of_row):
        at = 0
        for place in range(rows.shape[1] if vector >= 0 else 0):
            at += lists[vector, at] == row
            rows[row, place], scores[row, place] = lists[vector, at], list_scores[vector, at]
            at += 1
