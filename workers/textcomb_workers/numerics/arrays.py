"""Arrays in the form that kernels take."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.numerics.jit import kernel
from textcomb_workers.numerics.kept import kept

Entries = tuple[np.ndarray, np.ndarray, np.ndarray]  # a matrix's offsets, columns and values
_BLANK_MATRIX = vars(csr_array((0, 0)))


class SparseRows(NamedTuple):
    """A CSR matrix as plain arrays, which a blob can hold."""

    indptr: np.ndarray  # int64[rows + 1]
    indices: np.ndarray  # int32
    data: np.ndarray
    columns: int

    @classmethod
    def of(cls, matrix: csr_array) -> "SparseRows":
        indptr, indices = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
        return cls(indptr, indices, matrix.data, matrix.shape[1])

    def take(self, rows: np.ndarray) -> csr_array:
        """Some of the rows, in a time that does not depend on the others."""
        places, indptr = ranges(self.indptr[rows], self.indptr[rows + 1])
        return SparseRows(indptr, self.indices[places], self.data[places], self.columns).matrix()

    def matrix(self) -> csr_array:
        """It shares the entries. It skips SciPy's constructor, whose checks cost more than one row's work."""
        kind = np.int32 if self.indptr[-1] < 2**31 else np.int64  # SciPy wants one for offsets and indices
        matrix = csr_array.__new__(csr_array)
        vars(matrix).update(_BLANK_MATRIX, _shape=(len(self.indptr) - 1, int(self.columns)), data=self.data)
        matrix.indptr, matrix.indices = (
            self.indptr.astype(kind, copy=False),
            self.indices.astype(kind, copy=False),
        )
        return matrix


def with_values(matrix: csr_array, values: np.ndarray) -> csr_array:
    """The matrix with `values` in place of its entries."""
    return SparseRows(matrix.indptr, matrix.indices, values, matrix.shape[1]).matrix()


def row_range(matrix: csr_array, rows: slice) -> csr_array:
    """`matrix[rows]`, sharing its entries."""
    start, stop, _ = rows.indices(matrix.shape[0])
    indptr = matrix.indptr[start : stop + 1]
    held = slice(indptr[0], indptr[-1])
    return SparseRows(indptr - indptr[0], matrix.indices[held], matrix.data[held], matrix.shape[1]).matrix()


def frozen(array: np.ndarray, dtype: Any = None) -> np.ndarray:
    """A read-only view: stored arrays may be read-only or not, and a kernel is compiled for one kind."""
    view = np.ascontiguousarray(array, dtype).view()
    view.setflags(write=False)
    return view


def entries(rows: SparseRows | csr_array) -> Entries:
    return frozen(rows.indptr, np.int64), frozen(rows.indices, np.int32), frozen(rows.data, np.float32)


def in_columns(rows: SparseRows | csr_array, columns: np.ndarray) -> SparseRows:
    """`rows[:, columns]`, in a time that depends on the rows alone once these stored `columns` are known."""
    places = _places_of(columns).take(rows.indices, mode="clip")
    held = np.flatnonzero(places >= 0)
    return SparseRows(np.searchsorted(held, rows.indptr), places[held], rows.data[held], len(columns))


@kept
def _places_of(columns: np.ndarray) -> np.ndarray:
    places = np.full(columns.max(initial=-1) + 2, -1, np.int32)
    places[columns] = np.arange(len(columns))
    return places


def ranges(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of all these ranges, end to end, and the offsets of each range among them."""
    offsets = np.append(0, np.cumsum(stops - starts))
    return np.repeat(starts - offsets[:-1], stops - starts) + np.arange(offsets[-1]), offsets


def ranks(values: np.ndarray, part: np.ndarray) -> np.ndarray:
    """Each value's place within its part, from 0 for the least."""
    order, places = np.lexsort((values, part)), np.empty(len(part), np.int64)
    places[order] = np.arange(len(part)) - np.append(0, np.bincount(part).cumsum())[part[order]]
    return places


def tally(ids: np.ndarray, size: int) -> np.ndarray:
    """`np.bincount` of int32 ids, without the widened copy that takes it most of its time."""
    counts = np.zeros(size, np.int64)
    _tally(frozen(ids, np.int32), counts)
    return counts


class Tally(NamedTuple):
    """Counts of the few ids that one part of a corpus uses."""

    ids: np.ndarray  # int32
    counts: np.ndarray

    @classmethod
    def of(cls, ids: np.ndarray, size: int) -> "Tally":
        counts = tally(ids, size)
        used = np.flatnonzero(counts).astype(np.int32)
        return cls(used, counts[used])

    @staticmethod
    def total(tallies: Iterable["Tally"], size: int) -> np.ndarray:
        total = np.zeros(size, np.int64)
        for ids, counts in tallies:
            total[ids] += counts
        return total


@kernel
def _tally(ids: np.ndarray, counts: np.ndarray) -> None:
    for value in ids:
        counts[np.uint32(value)] += 1


def texts_with(ids: np.ndarray, text: np.ndarray) -> np.ndarray:
    """How many texts have each id, given the id and the text of each use."""
    pairs = np.sort(ids.astype(np.int64, copy=False) << 32 | text)
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] >> 32)
