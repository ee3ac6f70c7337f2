"""XLSX. Each cell is written by its type, so text is never a formula, a link or a number.

XlsxWriter makes the workbook with its header and styles. It takes Python's time for each cell, so the rows'
XML is built here, by Arrow, and spliced into the sheet.
"""

import io
import zipfile
from functools import partial
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from textcomb.inputs.source import TEXT, as_text, unused_name
from textcomb.outputs.writers.sheets import add_sheet, write_text
from textcomb.outputs.writers.strings import concatenation, escaped, in_batches, joined
from textcomb.outputs.writers.times import without_nanoseconds
from textcomb.results.columns import Typed
from textcomb_workers.errors import InputError

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
CELL_CHARACTERS = 32_767
_EXACT_BELOW = 10**15  # a spreadsheet keeps 15 digits
_DAY = 86_400_000  # milliseconds
_DAY_OF_1970 = 25_569  # as a spreadsheet counts days
_DAYS = 367, 2_958_466  # 1901 to 9999: spreadsheets disagree about earlier dates
_SHEET, _END_OF_ROWS = "xl/worksheets/sheet1.xml", b"</sheetData>"
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# The format writes _x000B_ for a character that XML cannot hold.
_ESCAPES |= {chr(code): f"_x{code:04X}_" for code in (*range(9), 11, 12, *range(13, 32), 0xFFFE, 0xFFFF)}


class _Column(NamedTuple):
    """A cell is its number if it has one, and else its text."""

    written: pa.ChunkedArray
    numbers: pa.Array | None = None
    number_format: str = ""


def write_workbook(
    table: pa.Table, file: IO[bytes], types: dict[str, Typed], sheets: dict[str, pa.Table]
) -> list[str]:
    """`types` has the values of columns of text that hold numbers or dates. `sheets` follow the first."""
    notes = [found.note for found in types.values() if found.note]
    table = _continue_long_cells(table, notes)
    if len(table) >= SHEET_ROWS or table.num_columns > SHEET_COLUMNS:
        raise InputError(
            f"A sheet holds {SHEET_ROWS - 1:,} rows of {SHEET_COLUMNS:,} columns, and there are "
            f"{len(table):,} of {table.num_columns:,}. Write .csv, .jsonl or .parquet instead."
        )
    columns = [_column(table[name], types.get(name)) for name in table.column_names]
    frame, styles = _frame(table, columns, sheets)
    with zipfile.ZipFile(frame) as parts, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, True, 1) as book:
        for name in parts.namelist():
            if name != _SHEET:
                book.writestr(name, parts.read(name))
        top, _, bottom = parts.read(_SHEET).rpartition(_END_OF_ROWS)
        # Escapes can make a text seven times as long. Some programs refuse Zip64 where it is not needed.
        large = 7 * table.nbytes + 80 * len(table) * len(columns) > zipfile.ZIP64_LIMIT
        with book.open(_SHEET, "w", force_zip64=large) as sheet:
            sheet.write(top)
            sheet.writelines(in_batches(table, partial(_rows, columns, styles)))
            sheet.write(_END_OF_ROWS + bottom)
    return notes


def _column(written: pa.ChunkedArray, found: Typed | None) -> _Column:
    typed = found is not None and found.kind != "text" and not found.zoned  # a spreadsheet has no zones
    values, unit = (found.values, found.unit) if found and typed else (written, "")
    kind = values.type
    if pa.types.is_date(kind) or (pa.types.is_timestamp(kind) and not kind.tz):
        times = values.cast(pa.timestamp("ms"), safe=False).cast(pa.int64()).cast(pa.float64(), safe=False)
        days = pc.add(pc.divide(times, _DAY), _DAY_OF_1970)
        has_time = pc.any(pc.not_equal(days, pc.floor(days))).as_py()
        return _Column(written, _within(days, *_DAYS), "yyyy-mm-dd" + " hh:mm:ss" * bool(has_time))
    if not (pa.types.is_integer(kind) or pa.types.is_floating(kind)):
        return _Column(written)
    # Through text, a float32 is 0.1 and not 0.10000000149.
    numbers = (values.cast(TEXT) if kind == pa.float32() else values).cast(pa.float64(), safe=False)
    numbers = _within(numbers, 1 - _EXACT_BELOW, _EXACT_BELOW)
    digits = "#,##0" + ".00" * bool(unit and pc.any(pc.not_equal(numbers, pc.floor(numbers))).as_py())
    if unit == "%":
        return _Column(written, pc.divide(numbers, 100), f"{digits}%")
    return _Column(
        written, numbers, unit and (f'{digits}" {unit}"' if unit[-1].isalpha() else f'"{unit}"{digits}')
    )


def _within(numbers: pa.Array, low: float, high: float) -> pa.Array:
    return pc.if_else(pc.and_(pc.greater_equal(numbers, low), pc.less(numbers, high)), numbers, None)


def _frame(
    table: pa.Table, columns: list[_Column], sheets: dict[str, pa.Table]
) -> tuple[IO[bytes], dict[str, int]]:
    """The workbook without its rows, and the number of the style of each number format."""
    with xlsxwriter.Workbook(frame := io.BytesIO(), {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("Rows" if sheets else None), book.add_format({"bold": True})
        formats = {one.number_format: book.add_format({"num_format": one.number_format}) for one in columns}
        for at, (name, column) in enumerate(zip(table.column_names, columns, strict=True)):
            some = as_text(without_nanoseconds(column.written[:100])).to_pylist()
            longest = max(len(text or "") for text in (name, *some))
            width = min(max(longest, len(column.number_format), 5) + 3, 60)
            sheet.set_column(at, at, width, formats[column.number_format])
            write_text(sheet, 0, at, name, bold)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table), len(columns) - 1)
        sheet.dim_rowmax = len(table)  # some readers trust the size that the sheet states
        for title, small in sheets.items():
            add_sheet(book, title, small)
    return frame, {code: style.xf_index or 0 for code, style in formats.items()}


def _rows(columns: list[_Column], styles: dict[str, int], start: int, count: int) -> memoryview:
    """The XML of some rows."""
    rows, cells = pa.array(np.arange(start, start + count) + 2).cast(TEXT), []
    for at, (written, numbers, number_format) in enumerate(columns):
        opening, some = (f'<c r="{xl_col_to_name(at)}', rows), written.slice(start, count)
        if written.type == pa.bool_():
            cell = joined(*opening, '" t="b"><v>', some.cast(pa.int8()), "</v></c>")
        elif numbers is None:
            cell = _text_cells(opening, some)
        else:
            values = numbers.slice(start, count)
            cell = joined(*opening, f'" s="{styles[number_format]}"><v>', values, "</v></c>")
            if values.null_count > some.null_count:
                cell = pc.coalesce(cell, _text_cells(opening, some))
        cells.append(cell.fill_null(""))
    return concatenation('<row r="', rows, '">', *cells, "</row>")


def _text_cells(opening: tuple[str, pa.Array], values: pa.ChunkedArray) -> pa.ChunkedArray:
    texts = as_text(without_nanoseconds(values))
    if b"_x" in concatenation(texts.drop_null()).tobytes():  # it may look like an escape
        texts = pc.replace_substring_regex(texts, "_(x[0-9a-fA-F]{4})", r"_x005F_\1")
    texts = escaped(texts, _ESCAPES)
    texts = pc.if_else(pc.equal(texts, ""), None, texts)
    return joined(*opening, '" t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>")


def _continue_long_cells(table: pa.Table, notes: list[str]) -> pa.Table:
    """Text that is too long for a cell goes on in further columns."""
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if not pa.types.is_primitive(column.type):
            column = as_text(without_nanoseconds(column))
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
