"""Products of a sparse matrix with a dense one, which are most of the map's work.

They hold a strip of the dense row in vector registers, and so run several times as fast as SciPy's.
A row of `times` never depends on the other rows.
"""

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.kernels.jit import kernel
from textcomb_workers.kernels.pairs.lanes import aligned_zeros, load, store, zeros
from textcomb_workers.kernels.pairs.vectors import frozen

STRIP = 32


def times(matrix: csr_array, dense: np.ndarray) -> np.ndarray:
    """`matrix @ dense`, in float32."""
    return _product(matrix, dense, transposed=False)


def transposed_times(matrix: csr_array, dense: np.ndarray) -> np.ndarray:
    """`matrix.T @ dense`, in float32."""
    return _product(matrix, dense, transposed=True)


def group_sums(vectors: np.ndarray, group: np.ndarray, groups: int) -> np.ndarray:
    """float32[groups, d]: the sum of each group's vectors[n, d]."""
    members = np.arange(len(group) + 1), frozen(group, np.int32), np.ones(len(group), np.float32)
    return _run(members, groups, vectors, transposed=True)


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length 1, in place. A row of zeros stays as it is."""
    vectors /= np.maximum(np.sqrt(row_dots(vectors, vectors)), 1e-12)[:, None]
    return vectors


def row_dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, right)


def row_sums(matrix: csr_array, values: np.ndarray) -> np.ndarray:
    """Each row's sum, with `values` in place of the matrix's entries."""
    sums, filled = np.zeros(matrix.shape[0], np.float32), np.flatnonzero(np.diff(matrix.indptr))
    sums[filled] = np.add.reduceat(values, matrix.indptr[filled])
    return sums


def with_unit_rows(matrix: csr_array, values: np.ndarray) -> csr_array:
    """The matrix with `values` as its entries, and each row scaled to length 1."""
    lengths = np.maximum(np.sqrt(row_sums(matrix, values * values)), 1e-30)
    return csr_array(
        (values / lengths.repeat(np.diff(matrix.indptr)), matrix.indices, matrix.indptr), matrix.shape
    )


def entries(matrix: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A matrix as kernels take it."""
    return frozen(matrix.indptr, np.int64), frozen(matrix.indices, np.int32), frozen(matrix.data, np.float32)


def _product(matrix: csr_array, dense: np.ndarray, transposed: bool) -> np.ndarray:
    return _run(entries(matrix), matrix.shape[transposed], dense, transposed)


def _run(matrix: tuple[np.ndarray, ...], rows: int, dense: np.ndarray, transposed: bool) -> np.ndarray:
    columns = dense.shape[1]
    width = columns + -columns % STRIP
    if width > columns:
        padded = aligned_zeros(len(dense), width)
        padded[:, :columns] = dense
        dense = padded
    out = aligned_zeros(rows, width)
    _multiply(*map(frozen, matrix), frozen(dense, np.float32), out, transposed)
    return out[:, :columns]


@kernel
def _multiply(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    dense: np.ndarray,
    out: np.ndarray,
    transposed: bool,
) -> None:
    width = dense.shape[1]
    for row in range(len(starts) - 1):
        first, stop = np.uint64(starts[row]), np.uint64(starts[row + 1])
        for strip in range(0, width, STRIP):
            if transposed:
                source = load(dense, row * width + strip, STRIP)
                for at in range(first, stop):
                    target = columns[at] * width + strip
                    store(out, target, load(out, target, STRIP) + source * values[at])
            else:
                total = zeros(STRIP)
                for at in range(first, stop):
                    total = total + load(dense, columns[at] * width + strip, STRIP) * values[at]
                store(out, row * width + strip, total)
