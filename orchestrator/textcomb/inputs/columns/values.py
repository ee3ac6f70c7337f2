"""Python values and foreign Arrow types to columns that can be joined, sent to workers and stored."""

import datetime
import numbers
from collections.abc import Sequence
from itertools import chain
from typing import Any

import pyarrow as pa

from textcomb.inputs import limits
from textcomb.inputs.columns.names import is_textual
from textcomb.inputs.source import TEXT, ReadOptions, as_row, as_text, value_text

_DEEPEST_TYPE = 12  # a value nested deeper is carried as JSON text
_MOST_KEYS = 256  # objects with more keys than this among them are look-up tables, not records


class JsonFloat(float):
    """A JSON number that remembers how it was written, for when it turns out to be an id."""

    __slots__ = ("spelling",)

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling


def text_column(values: Sequence[Any]) -> pa.Array:
    if not set(map(type, values)) <= {str, type(None)}:
        values = [value.spelling if isinstance(value, JsonFloat) else value_text(value) for value in values]
    try:
        return pa.array(values, TEXT)
    except UnicodeEncodeError:  # half of a surrogate pair, as from an emoji that was cut in two
        mended = (
            text and text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for text in values
        )
        return pa.array(mended, TEXT)


def typed_column(values: Sequence[Any]) -> pa.Array:
    """The values with their own type if they have one in common, else as text."""
    kind = _common_type(values, 0)
    if kind is not None and kind != TEXT:
        try:
            return pa.array(values, kind)
        except (pa.ArrowException, OverflowError, UnicodeError):
            pass
    return text_column(values)


def _common_type(values: Sequence[Any], depth: int) -> pa.DataType | None:
    kinds = set(map(type, values)) - {type(None)}
    if not kinds:
        return pa.null()
    if kinds == {bool}:
        return pa.bool_()
    if all(issubclass(kind, str) for kind in kinds):
        return TEXT
    if bool not in kinds and all(issubclass(kind, numbers.Real) for kind in kinds):
        return pa.int64() if all(issubclass(kind, numbers.Integral) for kind in kinds) else pa.float64()
    if kinds == {datetime.date}:
        return pa.date32()
    if kinds == {datetime.datetime} and not any(value and value.tzinfo for value in values):
        return pa.timestamp("us")
    if kinds == {list} and depth < _DEEPEST_TYPE:
        item = _common_type(list(chain.from_iterable(filter(None, values))), depth + 1)
        return None if item is None else pa.list_(item)
    if kinds == {dict} and depth < _DEEPEST_TYPE:
        objects = list(filter(None, values))
        keys = dict.fromkeys(chain.from_iterable(objects))
        if 0 < len(keys) <= _MOST_KEYS and all(isinstance(key, str) and key.isprintable() for key in keys):
            fields = {key: _common_type([item.get(key) for item in objects], depth + 1) for key in keys}
            return None if any(kind is None for kind in fields.values()) else pa.struct(fields)
    return None


def records_table(records: Sequence[Any], name: str, options: ReadOptions) -> pa.Table:
    """A row for each dict; any other value is a row's text. Texts and ids keep their spelling."""
    if set(map(type, records)) != {dict}:
        records = list(map(as_row, records))
    keys = list(dict.fromkeys(chain.from_iterable(records))) or ["text"]
    limits.check_columns(len(keys), name)
    names = text_column([str(key) for key in keys]).to_pylist()
    columns = []
    for key, column in zip(keys, names, strict=True):
        convert = text_column if is_textual(column, options) else typed_column
        columns.append(convert([record.get(key) for record in records]))
    return pa.table(columns, names=names)


def storable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The column with one string type, and no type that Parquet lacks."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        chunks = [storable(pa.chunked_array([c.dictionary])).take(c.indices) for c in column.chunks]
        pieces = [piece for chunk in chunks for piece in chunk.chunks]
        return pa.chunked_array(pieces, None if chunks else TEXT)
    if kind == pa.binary_view():
        return column.cast(pa.large_binary())
    if kind in (pa.string(), pa.string_view()) or not _parquet_has(kind):
        return as_text(column)
    return column


def _parquet_has(kind: pa.DataType) -> bool:
    if pa.types.is_union(kind) or pa.types.is_interval(kind) or pa.types.is_run_end_encoded(kind):
        return False
    if isinstance(kind, pa.BaseExtensionType) or (pa.types.is_struct(kind) and not kind.num_fields):
        return False
    return all(_parquet_has(kind.field(index).type) for index in range(kind.num_fields))
