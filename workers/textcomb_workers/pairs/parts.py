"""A corpus's vectors in one or more parts, so that no machine need join those of a large one."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from textcomb_workers.engine.partition import by_piece
from textcomb_workers.numerics.arrays import SparseRows, frozen
from textcomb_workers.pairs.vectors import Vectors

ANY_TERM = 2**31 - 1  # columns enough for all: only a corpus's first part has the terms' shares


class Picked(NamedTuple):
    """Some rows of some vectors."""

    vectors: Vectors
    rows: np.ndarray
    numbers: np.ndarray  # each one's row in the corpus, or -1 for a query that is not of it


class Parts:
    """Rows are numbered through all the parts."""

    def __init__(self, parts: Sequence[Vectors]) -> None:
        self._parts = [Vectors(*map(frozen, part)) for part in parts]
        self._starts = np.cumsum([0, *(part.rows for part in parts)]).tolist()
        self.rows: int = self._starts[-1]

    def lengths(self) -> np.ndarray:
        return np.concatenate([np.diff(part.indptr) for part in self._parts])

    def pick(self, rows: np.ndarray) -> list[Picked]:
        """Ascending rows, where they lie."""
        found = by_piece(rows, self._starts)
        return [Picked(self._parts[part], held, held + self._starts[part]) for part, held in found]

    def gather(self, rows: np.ndarray) -> Picked:
        """A copy of one or more rows, in any order."""
        ascending = np.sort(rows)
        vectors = gathered(self.pick(ascending))._replace(shares=self._parts[0].shares)
        return Picked(vectors, np.searchsorted(ascending, rows), rows)


def gathered(picks: Iterable[Picked]) -> Vectors:
    """The rows end to end, without the terms' shares."""
    matrices, sizes = [], []
    for (indptr, terms, weights, all_sizes, _), rows, _ in picks:
        matrices.append(SparseRows(indptr, terms.view(np.int32), weights, ANY_TERM).matrix()[rows])
        sizes.append(all_sizes[rows])
    whole = SparseRows.of(sparse.vstack(matrices, format="csr"))
    arrays = whole.indptr, whole.indices.view(np.uint32), whole.data, np.concatenate(sizes), sizes[0][:0]
    return Vectors(*map(frozen, arrays))
