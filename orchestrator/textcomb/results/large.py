"""Tables that grow with the input. Each is built or read when first used, and only as far as it is needed."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa

ROWS_AT_ONCE = 1 << 20  # a pass over more takes them in slices, so that its temporary arrays stay small


class LargeTable(ABC):
    """Calling it gives the whole table. A subclass can give parts of it for less."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._whole: pa.Table | None = None

    @abstractmethod
    def _build(self) -> pa.Table: ...

    def __call__(self) -> pa.Table:
        with self._lock:
            if self._whole is None:
                self._whole = self._build()
        return self._whole

    def __reduce__(self) -> tuple:
        """A pickle holds the table itself, so it needs neither the job nor the folder."""
        return held, (self(),)

    @property
    def names(self) -> list[str]:
        return self().column_names

    def select(self, names: Sequence[str]) -> pa.Table:
        return self().select(names)

    def batches(self) -> Iterator[pa.Table]:
        """All of the table in order, in at least one piece."""
        yield self()

    def of(self, rows: np.ndarray) -> pa.Table:
        """Of a table that is sorted by its column `row`, the part for these rows, in their order."""
        return part_for(self(), rows)


class LazyTable(LargeTable):
    """One that can only be built whole."""

    def __init__(self, build: Callable[[], pa.Table]) -> None:
        super().__init__()
        self._builder = build

    def _build(self) -> pa.Table:
        return self._builder()


def row_slices(count: int) -> list[slice]:
    return [slice(start, start + ROWS_AT_ONCE) for start in range(0, count, ROWS_AT_ONCE)]


def held(table: pa.Table) -> LargeTable:
    return LazyTable(lambda: table)


def part_for(table: pa.Table, rows: np.ndarray) -> pa.Table:
    owners = table["row"].to_numpy()
    first, last = (np.searchsorted(owners, rows.astype(owners.dtype), side) for side in ("left", "right"))
    sizes = last - first
    return table.take(np.repeat(last - np.cumsum(sizes), sizes) + np.arange(sizes.sum()))


def taken(column: pa.ChunkedArray, rows: np.ndarray) -> pa.ChunkedArray:
    """Arrow's own `take` would first copy all the chunks into one."""
    if column.num_chunks == 1:
        return column.take(rows)
    order, starts = np.argsort(rows, kind="stable"), np.cumsum([0, *map(len, column.chunks)])
    by_chunk = np.split(rows[order], np.searchsorted(rows[order], starts[1:-1]))
    parts = [
        chunk.take(own - start) for chunk, own, start in zip(column.chunks, by_chunk, starts, strict=False)
    ]
    return pa.chunked_array(parts, column.type).take(np.argsort(order))
