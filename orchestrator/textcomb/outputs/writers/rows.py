"""A table's rows as Python values, a batch at a time."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from textcomb.inputs.source import TEXT

_BATCH_ROWS = 10_000


def python_rows(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    for batch in table.to_batches(_BATCH_ROWS):
        yield from zip(*map(_values, batch.columns), strict=True)


def _values(column: pa.Array) -> list[Any]:
    if column.type == pa.float32():  # 0.1, not 0.10000000149
        column = column.cast(TEXT).cast(pa.float64())
    elif pa.types.is_timestamp(column.type) and column.type.unit == "ns":
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    return column.to_pylist()
