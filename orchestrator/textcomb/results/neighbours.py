"""The table of neighbours, which is many times the size of the input, and so is built only where needed."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa

from textcomb.execution.request import Finished
from textcomb.results.large import LargeTable
from textcomb_workers.pairs.copies import RowGraph
from textcomb_workers.pairs.data import DISTINCT, GRAPH

BATCH_ENTRIES = 1 << 19


class NeighbourTable(LargeTable):
    """A finished job's."""

    def __init__(self, finished: Finished) -> None:
        super().__init__()
        self._blobs, self._rows = finished.blobs.only([DISTINCT, GRAPH]), finished.job.rows
        self._k = finished.job.settings.neighbours

    def batches(self) -> Iterator[pa.Table]:
        step = BATCH_ENTRIES // self._k
        return (self.of(np.arange(at, min(at + step, self._rows))) for at in range(0, self._rows, step))

    def of(self, rows: np.ndarray) -> pa.Table:
        others, scores = self._graph.of(rows)
        found = others >= 0
        ranks = np.broadcast_to(np.arange(1, self._k + 1, dtype=np.int32), others.shape)
        owners = np.repeat(rows.astype(np.int32), np.count_nonzero(found, axis=1))
        return pa.table(
            {"row": owners, "neighbour": others[found], "rank": ranks[found], "score": scores[found]}
        )

    def _build(self) -> pa.Table:
        return self.of(np.arange(self._rows))

    @cached_property
    def _graph(self) -> RowGraph:
        return RowGraph(self._blobs.load(DISTINCT), self._blobs.load_all(GRAPH), self._k)
