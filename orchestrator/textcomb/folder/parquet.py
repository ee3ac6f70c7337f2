"""A result's Parquet files, written and read a part at a time."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from textcomb.folder.snapshot import Snapshot
from textcomb.results.large import LargeTable, part_for

ROW_GROUP_BYTES = 8 << 20  # in memory; the least that a reader can decode


def write_parquet(table: LargeTable, path: Path, stop: threading.Event) -> None:
    """Once `stop` is set, it leaves the file unfinished.

    Dictionaries and statistics would double the time, and gain little on texts and scores.
    """
    batches = table.batches()
    first = next(batches)
    integers = [field.name for field in first.schema if pa.types.is_integer(field.type)]
    counters = [name for name in integers if name in ("row", "rank")]
    with (
        pa.OSFile(bytes(path), "wb") as file,  # given the name, Arrow would take run-12:30/ for a URL
        pq.ParquetWriter(
            file,
            first.schema,
            use_dictionary=False,
            write_statistics=[name for name in counters if name == "row"],  # for `StoredTable.of`
            column_encoding=dict.fromkeys(counters, "DELTA_BINARY_PACKED"),
        ) as writer,
    ):
        for batch in chain([first], batches):
            step = ROW_GROUP_BYTES * len(batch) // max(batch.nbytes, 1) + 1
            for start in range(0, len(batch), step):
                if stop.is_set():
                    return
                writer.write_table(batch.slice(start, step))


class StoredTable(LargeTable):
    """It is checked when first used, and stays the snapshot's if the folder changes."""

    def __init__(self, snapshot: Snapshot, name: str) -> None:
        super().__init__()
        self._snapshot, self._name, self._columns = snapshot, name, dict[str, pa.ChunkedArray]()
        self._reading = threading.Lock()

    @property
    def names(self) -> list[str]:
        return self._schema.names

    def select(self, names: Sequence[str]) -> pa.Table:
        with self._reading, self._snapshot.decoding():
            if missing := [name for name in names if name not in self._columns]:
                found = self._file().read(missing)
                self._columns |= {name: found[name] for name in missing}
        schema = pa.schema(map(self._schema.field, names), self._schema.metadata)
        return pa.table([self._columns[name] for name in names], schema=schema)

    def batches(self) -> Iterator[pa.Table]:
        groups = range(self._metadata.num_row_groups)
        return map(self._row_group, groups) if groups else super().batches()

    def of(self, rows: np.ndarray) -> pa.Table:
        parts, column, distinct = [self._schema.empty_table()], self.names.index("row"), np.unique(rows)
        for group in range(self._metadata.num_row_groups):
            known = self._metadata.row_group(group).column(column).statistics  # older folders have none
            own = distinct[(distinct >= known.min) & (distinct <= known.max)] if known else distinct
            if len(own):
                parts.append(part_for(self._row_group(group), own))
        return part_for(pa.concat_tables(parts), rows)

    def _build(self) -> pa.Table:
        return self.select(self.names)

    def _row_group(self, group: int) -> pa.Table:
        with self._snapshot.decoding():
            return self._file().read_row_group(group)

    def _file(self) -> pq.ParquetFile:
        """One for each reading, since threads cannot share it."""
        return pq.ParquetFile(pa.BufferReader(self._bytes), metadata=self._metadata)

    @cached_property
    def _bytes(self) -> pa.Buffer:
        return pa.py_buffer(self._snapshot.verified(self._name))

    @cached_property
    def _metadata(self) -> pq.FileMetaData:
        with self._snapshot.decoding():
            return pq.read_metadata(pa.BufferReader(self._bytes))

    @cached_property
    def _schema(self) -> pa.Schema:
        with self._snapshot.decoding():
            return self._file().schema_arrow
