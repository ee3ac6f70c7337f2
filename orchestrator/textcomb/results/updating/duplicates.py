"""The duplicates among an update's rows, and of the stored ones."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from textcomb.execution.request import Finished, Request
from textcomb.inputs.source import Source
from textcomb.results.data import ResultData
from textcomb_workers.duplicates.data import DUPLICATES
from textcomb_workers.engine.job import Columns
from textcomb_workers.pairs.data import DISTINCT, Graph

# Up to this many stored rows, or this many for each new one, are all compared. Of more, only the likely are.
ALL_ROWS, ROWS_FOR_EACH = 50_000, 10
CLOSEST = 3


def find(result: ResultData, texts: pa.Array, graph: Graph, run: Callable[[Request], Finished]) -> np.ndarray:
    """For each new text, the first row of its group, or -1. No stored row changes its group."""
    stored = result.documents["duplicate_of"].fill_null(-1).to_numpy()
    is_small = len(stored) <= max(ALL_ROWS, ROWS_FOR_EACH * len(texts))
    compared = np.arange(len(stored)) if is_small else _likely(result, stored, graph)
    rows = pa.table({"text": pa.concat_arrays([result.texts.take(compared), texts])})
    finished = run(Request("duplicates", result.settings, Source("", Columns(("text",)), iter([rows]))))
    firsts = np.where(stored[compared] < 0, compared, stored[compared])
    numbers = np.concatenate([firsts, len(stored) + np.arange(len(texts)), [-1]]).astype(np.int32)
    return numbers[finished.blobs.load(DUPLICATES).duplicate_of[len(compared) :]]


def _likely(result: ResultData, stored: np.ndarray, graph: Graph) -> np.ndarray:
    """The first members of the stored rows that have the terms of a new row's closest, or no terms."""
    of_row, first = result.model.load(DISTINCT)
    is_old = (graph.neighbours >= 0) & (graph.neighbours < len(stored))
    is_wanted = np.zeros(len(first) + 1, bool)
    is_wanted[of_row[graph.neighbours[is_old & (np.cumsum(is_old, axis=1) <= CLOSEST)]]] = True
    is_wanted[-1] = (graph.neighbours[:, 0] < 0).any()
    rows = np.flatnonzero(is_wanted[of_row])
    return np.unique(np.where(stored[rows] < 0, rows, stored[rows]))
