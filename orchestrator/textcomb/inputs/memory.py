"""Lists, columns and tables that are already in memory. pandas and polars are recognised, never imported."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import pyarrow as pa

from textcomb.inputs import limits
from textcomb.inputs.columns.values import records_table, text_column, typed_column
from textcomb.inputs.source import ReadOptions
from textcomb_workers.errors import InputError

NAME = "the given texts"


def memory_tables(given: Any, options: ReadOptions) -> Iterator[pa.Table]:
    if options.per is not None:
        raise InputError("`per` applies to plain text and chats, not to rows given in Python. Leave it out.")
    table = _as_table(given)
    if table is not None:
        step = max(len(table) * limits.BATCH_BYTES // max(table.nbytes, 1), 1)
        yield from (table.slice(start, step) for start in range(0, len(table), step))
        return
    if not isinstance(given, Iterable) or isinstance(given, bytes | set | frozenset):
        raise InputError(
            f"Cannot read a {type(given).__name__}. Give a list of texts, a column, a table or a path."
        )
    items = iter(given)
    while batch := list(islice(items, limits.BATCH_ROWS)):
        if any(isinstance(item, list | tuple) for item in batch):
            raise InputError("A row is a list or a tuple. Give each row as a string, or a dict of columns.")
        yield records_table(batch, NAME, options)


def _as_table(given: Any) -> pa.Table | None:
    library = type(given).__module__.partition(".")[0]
    if library == "pandas" and hasattr(given, "columns"):
        if any(name is not None and name not in given.columns for name in given.index.names):
            given = given.reset_index(allow_duplicates=True)  # a named index is a column, often the id
        return pa.table([_column(column) for _, column in given.items()], names=list(map(str, given.columns)))
    if isinstance(given, Mapping):
        if any(isinstance(column, str) or not isinstance(column, Iterable) for column in given.values()):
            return pa.table({"id": text_column(list(given)), "text": text_column(list(given.values()))})
        columns = {str(name): _column(column) for name, column in given.items()}
        if len(set(map(len, columns.values()))) > 1:
            raise InputError("The columns differ in length. Give each a value for every row.")
        return pa.table(columns)
    if library == "polars" and hasattr(given, "collect"):
        given = given.collect()
    if isinstance(given, pa.RecordBatchReader) or (
        hasattr(given, "schema") and hasattr(given, "__arrow_c_stream__")
    ):
        return pa.table(given)
    if library in ("pandas", "polars", "pyarrow", "numpy"):
        if getattr(given, "ndim", 1) != 1:
            raise InputError(f"The array has shape {given.shape}. Give one dimension: a text for each row.")
        return pa.table({"text": _column(given)})
    return None


def _column(values: Any) -> pa.Array | pa.ChunkedArray:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if hasattr(values, "to_arrow"):
        return values.to_arrow()
    if not hasattr(values, "dtype"):
        return typed_column(list(values))
    if values.dtype.kind not in "TUS":  # NumPy's kinds of string
        try:
            return pa.array(values, from_pandas=True)
        except (pa.ArrowException, UnicodeError, OverflowError):
            pass  # objects of several types
    if hasattr(values, "notna"):
        values = values.astype(object).where(values.notna(), None)
    return typed_column(values.tolist())
