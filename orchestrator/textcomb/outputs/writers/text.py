"""CSV, TSV, JSON and JSON Lines."""

import codecs
import json
import math
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from textcomb.inputs.source import TEXT, as_text, value_text
from textcomb.inputs.tables.formulas import guard
from textcomb.outputs.writers.strings import concatenation, escaped, in_batches, joined
from textcomb.outputs.writers.times import without_nanoseconds

_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=value_text).encode
_LINE_ENDS = {character: json.dumps(character)[1:-1] for character in "\x85\u2028\u2029"}  # to many programs
_ESCAPES = {character: _json(character)[1:-1] for character in ("\\", '"', *map(chr, range(32)))}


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


def _json_values(column: pa.ChunkedArray) -> pa.ChunkedArray:
    column = without_nanoseconds(column)
    if column.type in (pa.string(), TEXT):
        values = joined('"', escaped(column, _ESCAPES), '"')
    elif pa.types.is_integer(column.type) or column.type == pa.bool_():
        values = column.cast(TEXT)
    elif column.type in (pa.float32(), pa.float64()):
        values = pc.if_else(pc.is_finite(column), column, None).cast(TEXT)
        values = pc.if_else(pc.ascii_is_decimal(pc.ascii_ltrim(values, "-")), joined(values, ".0"), values)
    else:
        values = pa.chunked_array([[_json(_finite(value)) for value in column.to_pylist()]], TEXT)
    return values.fill_null("null")


def _json_objects(table: pa.Table, before: str, after: str) -> Iterator[memoryview]:
    """Batches of rows, each row between `before` and `after`."""
    keys = [f"{', ' if at else '{'}{_json(name)}: " for at, name in enumerate(table.column_names)]

    def render(start: int, count: int) -> memoryview:
        values = map(_json_values, table.slice(start, count).columns)
        rows = joined(before, *chain(*zip(keys, values, strict=True)), "}" + after)
        return concatenation(escaped(rows, _LINE_ENDS))

    return in_batches(table, render)


def write_json_lines(table: pa.Table, file: IO[bytes]) -> None:
    file.writelines(_json_objects(table, "", "\n"))


def write_json(table: pa.Table, file: IO[bytes]) -> None:
    file.write(b"[")
    for number, rows in enumerate(_json_objects(table, ",\n", "")):
        file.write(rows if number else rows[1:])
    file.write(b"\n]\n")
