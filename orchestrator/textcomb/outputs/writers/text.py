"""CSV, TSV, JSON and JSON Lines."""

import codecs
import json
import math
from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from textcomb.inputs.source import TEXT, as_text, value_text
from textcomb.inputs.tables.formulas import guard
from textcomb.outputs.writers.times import without_nanoseconds

_BATCH_ROWS = 10_000


def _python_rows(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    for batch in table.to_batches(_BATCH_ROWS):
        yield from zip(*map(_values, batch.columns), strict=True)


def _values(column: pa.Array) -> list[Any]:
    if column.type == pa.float32():  # 0.1, not 0.10000000149
        column = column.cast(TEXT).cast(pa.float64())
    return without_nanoseconds(column).to_pylist()


def write_delimited(table: pa.Table, file: IO[bytes], delimiter: str) -> None:
    def as_cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if column.type in (pa.float32(), pa.float64()):
            return pc.if_else(pc.is_nan(column), None, column)
        is_plain = pa.types.is_integer(column.type) or column.type == pa.bool_()
        return column if is_plain else as_text(without_nanoseconds(column))

    header = pa.chunked_array([table.column_names], TEXT)
    plain = [header, *map(as_cells, table.columns)]
    safe = [guard(column) if column.type == TEXT else column for column in plain]
    # Excel needs the mark to read UTF-8, and our reader takes it as leave to remove the apostrophes.
    if any(
        after is not before or (after.type == TEXT and pc.all(pc.string_is_ascii(after)).as_py() is False)
        for before, after in zip(plain, safe, strict=True)
    ):
        file.write(codecs.BOM_UTF8)
    if table.num_columns == 1:  # a null would be a blank line, which is no row
        safe[1] = as_text(safe[1]).fill_null("")
    csv.write_csv(pa.table(safe[1:], names=safe[0].to_pylist()), file, csv.WriteOptions(delimiter=delimiter))


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _json_objects(table: pa.Table) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=value_text).encode
    names = table.column_names
    for row in _python_rows(table):
        record = dict(zip(names, row, strict=True))
        try:
            text = encode(record)
        except ValueError:
            text = encode(_finite(record))
        if not text.isascii():  # many programs would end the line at these
            text = text.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")
        yield text.encode()


def write_json_lines(table: pa.Table, file: IO[bytes]) -> None:
    file.writelines(record + b"\n" for record in _json_objects(table))


def write_json(table: pa.Table, file: IO[bytes]) -> None:
    file.write(b"[")
    file.writelines((b",\n" if row else b"\n") + record for row, record in enumerate(_json_objects(table)))
    file.write(b"\n]\n")
