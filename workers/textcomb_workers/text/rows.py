"""The texts of the input's rows."""

import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.engine.job import Columns
from textcomb_workers.engine.stage import Unit
from textcomb_workers.text.data import INPUT


def texts_of(rows: pa.Table, columns: Columns) -> pa.Array:
    """One string for each row, never null: its text columns, joined with a line break."""
    present = [name for name in columns.text if name in rows.column_names]
    parts = [_as_text(rows[name]) for name in present]
    if not parts:
        return pa.repeat(pa.scalar("", pa.large_string()), len(rows))
    if len(parts) > 1:
        parts = [pc.binary_join_element_wise(*parts, pa.scalar("\n", pa.large_string()))]
    return parts[0].chunk(0) if parts[0].num_chunks == 1 else parts[0].combine_chunks()


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    is_ready = column.type == pa.large_string() and not column.null_count
    return column if is_ready else column.cast(pa.large_string()).fill_null("")


def shard_texts(unit: Unit, shard: int) -> pa.Array:
    return texts_of(unit.load(INPUT[shard]).rows, unit.job.columns)
