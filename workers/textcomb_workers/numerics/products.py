"""Products of a sparse matrix with a dense one, which are most of the map's work, and sums along rows.

The products hold a strip of a dense row in vector registers, and so run several times as fast as SciPy's.
No result depends on how the work is spread, and a row of `times` never depends on the other rows.
"""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.numerics.arrays import Entries, entries, frozen, with_values
from textcomb_workers.numerics.jit import kernel
from textcomb_workers.numerics.lanes import aligned_zeros, load, store, zeros

STRIP = 32
BLOCK_ENTRIES = 200_000
ROW_ENTRIES = 32  # what a row costs, besides its entries

Spread = Callable[[Callable[[Any], Any], Iterable[Any]], list[Any]]  # `map`, perhaps on several threads


def in_turn(function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    return list(map(function, items))


def row_blocks(matrix: csr_array) -> list[slice]:
    """Runs of rows with about equal work."""
    if matrix.indptr[-1] + ROW_ENTRIES * matrix.shape[0] < BLOCK_ENTRIES:
        return [slice(0, matrix.shape[0])] if matrix.shape[0] else []
    work = matrix.indptr + ROW_ENTRIES * np.arange(len(matrix.indptr))
    cuts = np.searchsorted(work, np.linspace(0, work[-1], 2 + work[-1] // BLOCK_ENTRIES))
    return [slice(start, stop) for start, stop in pairwise(np.unique(cuts).tolist())]


def times(matrix: csr_array, dense: np.ndarray, spread: Spread = in_turn) -> np.ndarray:
    """`matrix @ dense`, in float32."""
    (starts, *rest), wide = entries(matrix), padded(dense)
    out = aligned_zeros(matrix.shape[0], wide.shape[1])

    def multiply(rows: slice) -> None:
        _multiply((starts[rows.start : rows.stop + 1], *rest), wide, out[rows], 0, out.shape[1], False)

    spread(multiply, row_blocks(matrix))
    return out[:, : dense.shape[1]]


def transposed_times(matrix: csr_array, dense: np.ndarray, spread: Spread = in_turn) -> np.ndarray:
    """`matrix.T @ dense`, in float32."""
    arrays, wide = entries(matrix), padded(dense)
    out = aligned_zeros(matrix.shape[1], wide.shape[1])
    spread(lambda at: _multiply(arrays, wide, out, at, at + STRIP, True), range(0, out.shape[1], STRIP))
    return out[:, : dense.shape[1]]


def group_sums(vectors: np.ndarray, group: np.ndarray, groups: int) -> np.ndarray:
    """float32[groups, d]: the sum of each group's vectors[n, d]."""
    starts, ones = np.arange(len(group) + 1, dtype=np.int64), np.ones(len(group), np.float32)
    wide = padded(vectors)
    out = aligned_zeros(groups, wide.shape[1])
    _multiply((frozen(starts), frozen(group, np.int32), frozen(ones)), wide, out, 0, out.shape[1], True)
    return out[:, : vectors.shape[1]]


def members(group: np.ndarray, groups: int) -> list[np.ndarray]:
    """The rows of each of fewer than 65,536 groups."""
    order = np.argsort(group.astype(np.uint16), kind="stable")  # a radix sort
    return np.split(order, np.bincount(group, minlength=groups).cumsum()[:-1])


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length 1, in place. A row of zeros stays as it is."""
    vectors /= np.maximum(np.sqrt(row_dots(vectors, vectors)), 1e-12)[:, None]
    return vectors


def row_dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, right)


def row_sums(matrix: csr_array, values: np.ndarray) -> np.ndarray:
    """Each row's sum, with `values` in place of the matrix's entries."""
    sums, filled = np.zeros(matrix.shape[0], np.float32), matrix.indptr[1:] > matrix.indptr[:-1]
    sums[filled] = np.add.reduceat(values, matrix.indptr[:-1][filled])
    return sums


def with_unit_rows(matrix: csr_array, values: np.ndarray | None = None) -> csr_array:
    """The matrix with each row scaled to length 1. `values` take the place of its entries."""
    values = matrix.data if values is None else values
    lengths = np.maximum(np.sqrt(row_sums(matrix, values * values)), 1e-30).repeat(np.diff(matrix.indptr))
    return with_values(matrix, values / lengths)


def padded(dense: np.ndarray) -> np.ndarray:
    """With columns of zeros up to a whole number of strips. Pad a matrix once if it has many products."""
    rows, columns = dense.shape
    if columns % STRIP:
        given, dense = dense, aligned_zeros(rows, columns + -columns % STRIP)
        dense[:, :columns] = given
    return frozen(dense, np.float32)


@kernel
def _multiply(matrix: Entries, dense: np.ndarray, out: np.ndarray, left: int, right: int, flip: bool) -> None:
    """Fill the columns left:right of `out`, which start as zeros. `flip` transposes the matrix."""
    (starts, columns, values), width = matrix, dense.shape[1]
    for row in range(len(starts) - 1):
        first, stop = np.uint64(starts[row]), np.uint64(starts[row + 1])
        for strip in range(left, right, STRIP):
            if flip:
                source = load(dense, row * width + strip, STRIP)
                for at in range(first, stop):
                    target = columns[at] * width + strip
                    store(out, target, load(out, target, STRIP) + source * values[at])
            else:
                total = zeros(STRIP)
                for at in range(first, stop):
                    total = total + load(dense, columns[at] * width + strip, STRIP) * values[at]
                store(out, row * width + strip, total)
