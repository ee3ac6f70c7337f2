"""What readers take and give."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import pyarrow as pa

from textcomb_workers.engine.job import Columns
from textcomb_workers.errors import InputError

TEXT = pa.large_string()
UNITS = ("file", "paragraph", "line", "message", "conversation", "day")

Row: TypeAlias = dict[str, Any]
Rows: TypeAlias = Iterator[pa.Table | Row]  # what a reader gives: many rows at a time, or one


@dataclass(frozen=True)
class ReadOptions:
    text_columns: tuple[str, ...] = ()
    id_column: str | None = None
    label_column: str | None = None
    encoding: str | None = None
    per: str | int | None = None  # a document of plain text or chat: one of UNITS, or a number of words
    sheet: str | None = None
    delimiter: str | None = None
    header_row: int | None = None  # from 1; 0 says that there is no header
    lenient: bool = False  # read what can be read of a damaged file, and count the rest
    usual: Columns | None = None  # a map's columns: taken where the user names none and the table has them

    def __post_init__(self) -> None:
        if self.per is not None and self.per not in UNITS and not self.words:
            raise InputError(f"--per is {self.per!r}. Give {', '.join(UNITS)} or a number of words.")
        if self.header_row is not None and self.header_row < 0:
            raise InputError("--header-row counts from 1. Give 0 if the table has no header.")
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"--encoding {self.encoding!r} is unknown. Try utf-8 or cp1252.") from None

    @property
    def words(self) -> int | None:
        """`per`, when it is a number of words."""
        return int(str(self.per)) if str(self.per).isdecimal() else None

    @property
    def named_columns(self) -> list[str]:
        return [name for name in (*self.text_and_id, self.label_column) if name]

    @property
    def text_and_id(self) -> list[str]:
        usual = self.usual or Columns(())
        return [name for name in (*(self.text_columns or usual.text), self.id_column or usual.id) if name]


@dataclass
class Source:
    """Rows on their way in. Text and id columns are strings, which may be null."""

    name: str
    columns: Columns
    batches: Iterator[pa.Table]  # a few megabytes each; a later one may have more columns
    notes: list[str] = field(default_factory=list)  # choices made and lines left out; whole at the end


def as_row(value: Any) -> Row:
    """Any value but a dict is a row's text."""
    return value if isinstance(value, dict) else {"text": value}


def join_batches(batches: list[pa.Table]) -> pa.Table:
    """One table with every column of every batch. A column of irreconcilable types becomes text."""
    if all(batch.schema == batches[0].schema for batch in batches):
        return pa.concat_tables(batches)
    names = dict.fromkeys(name for batch in batches for name in batch.column_names)
    return pa.table({name: _join_column(batches, name) for name in names})


def _join_column(batches: list[pa.Table], name: str) -> pa.ChunkedArray:
    parts = [batch[name] if name in batch.column_names else pa.nulls(len(batch)) for batch in batches]
    try:
        return pa.concat_tables([pa.table({name: part}) for part in parts], promote_options="permissive")[0]
    except pa.ArrowException:
        return pa.chunked_array([chunk for part in parts for chunk in as_text(part).chunks], TEXT)


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    """A column of any type as strings. Nulls stay null."""
    if isinstance(column, pa.Array):
        column = pa.chunked_array([column])
    kind = column.type
    if kind == TEXT:
        return column
    if kind in (pa.string(), pa.string_view(), pa.null()) or pa.types.is_integer(kind):
        return column.cast(TEXT)
    if pa.types.is_temporal(kind) and getattr(kind, "unit", None) == "ns":  # finer than Python's times
        return column.cast(TEXT)
    return pa.chunked_array([pa.array([value_text(value) for value in column.to_pylist()], TEXT)])


def joined_text(columns: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    """The cells of each row, a line each."""
    if len(columns) == 1:
        return as_text(columns[0])
    import pyarrow.compute as pc

    texts = [as_text(column).fill_null("") for column in columns]
    return pc.utf8_trim(pc.binary_join_element_wise(*texts, pa.scalar("\n", TEXT)), "\n")


def value_text(value: Any) -> str | None:
    """A value as a person would type it: 7 for 7.0, JSON for a list or an object."""
    if value is None or isinstance(value, str):
        return value
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' missing values
        return None
    if isinstance(value, float):
        if value != value:
            return None
        return str(int(value)) if value.is_integer() and abs(value) < 1e21 else str(value)  # as JavaScript
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=value_text)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value)


def unused_name(name: str, taken: list[str]) -> str:
    """`name`, or `name_2`, `name_3`... so that it differs from the taken names in more than case."""
    folded = {other.casefold() for other in taken}
    candidates = (name, *(f"{name}_{number}" for number in range(2, len(taken) + 2)))
    return next(candidate for candidate in candidates if candidate.casefold() not in folded)
