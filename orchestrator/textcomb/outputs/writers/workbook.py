"""XLSX. Each cell is written by its type, so text is never a formula, a link or a number."""

import datetime
import io
import tempfile
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from textcomb.inputs.source import TEXT, as_text, unused_name, value_text
from textcomb.outputs.writers.text import python_rows
from textcomb_workers.errors import InputError

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
CELL_CHARACTERS = 32_767
_EXACT_BELOW = 10**15  # a spreadsheet keeps 15 digits
_FIRST_YEAR = 1901  # spreadsheets disagree about earlier dates
_DATE_FORMATS = {datetime.date: "yyyy-mm-dd", datetime.datetime: "yyyy-mm-dd hh:mm:ss"}


def write_workbook(table: pa.Table, file: IO[bytes]) -> list[str]:
    notes: list[str] = []
    table = _continue_long_cells(table, notes)
    if len(table) >= SHEET_ROWS or table.num_columns > SHEET_COLUMNS:
        raise InputError(
            f"A sheet holds {SHEET_ROWS - 1:,} rows of {SHEET_COLUMNS:,} columns, and there are "
            f"{len(table):,} of {table.num_columns:,}. Write .csv, .jsonl or .parquet instead."
        )
    packed = io.BytesIO()  # XlsxWriter leaves its zip open when a write to it fails
    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = book.add_worksheet()
        formats: dict[type, Any] = {str: book.add_format()}
        formats |= {kind: book.add_format({"num_format": code}) for kind, code in _DATE_FORMATS.items()}
        bold = book.add_format({"bold": True})
        for column, name in enumerate(table.column_names):
            sheet.set_column(column, column, _width(name, table[column]))
            _write_text(sheet, 0, column, name, bold)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table), table.num_columns - 1)
        for row, values in enumerate(python_rows(table), 1):
            for column, value in enumerate(values):
                _write_cell(sheet, row, column, value, formats)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    file.write(packed.getbuffer())
    return notes


def _write_cell(sheet: Worksheet, row: int, column: int, value: Any, formats: dict[type, Any]) -> None:
    kind = type(value)
    if kind is bool:
        sheet.write_boolean(row, column, value)
    elif kind in (int, float) and abs(value) < _EXACT_BELOW:
        sheet.write_number(row, column, value)
    elif kind in _DATE_FORMATS and value.year >= _FIRST_YEAR and not getattr(value, "tzinfo", None):
        sheet.write_datetime(row, column, value, formats[kind])
    elif text := value_text(value):
        _write_text(sheet, row, column, text, formats[str])


def _write_text(sheet: Worksheet, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy this into the sheet as XML
        sheet.write_rich_string(row, column, text[:1], style, text[1:], style)
    else:
        sheet.write_string(row, column, text, style)


def _width(name: str, column: pa.ChunkedArray) -> int:
    longest = max(len(value_text(value) or "") for value in (name, *column[:100].to_pylist()))
    return min(max(longest + 3, 8), 60)


def _continue_long_cells(table: pa.Table, notes: list[str]) -> pa.Table:
    """Text that is too long for a cell goes on in further columns."""
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if not pa.types.is_primitive(column.type):
            column = as_text(column)
        columns[name] = column
        if column.type != TEXT or (pc.max(pc.binary_length(column)).as_py() or 0) <= CELL_CHARACTERS:
            continue
        pieces = [_cell_pieces(text or "") for text in column.to_pylist()]
        names = [name]
        for index in range(max(map(len, pieces))):
            if index:
                names.append(unused_name(f"{name}_continued", [*table.column_names, *columns]))
            columns[names[-1]] = pa.array([row[index] if index < len(row) else None for row in pieces], TEXT)
        if len(names) > 1:
            notes.append(
                f"A cell holds {CELL_CHARACTERS:,} characters: longer texts in {name!r} go on in {names[1]!r}"
                + (" and the columns after it." if len(names) > 2 else ".")
            )
    return pa.table(columns)


def _cell_pieces(text: str) -> list[str]:
    """Excel counts UTF-16 code units, of which an emoji has two."""
    units = len(text.encode("utf-16-le")) // 2
    size = CELL_CHARACTERS if units == len(text) or units <= CELL_CHARACTERS else CELL_CHARACTERS // 2
    return [text[start : start + size] for start in range(0, len(text) or 1, size)]
