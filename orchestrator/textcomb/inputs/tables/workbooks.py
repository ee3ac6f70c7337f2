"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from textcomb.inputs import limits
from textcomb.inputs.columns.names import is_textual
from textcomb.inputs.columns.values import text_column, typed_column
from textcomb.inputs.files.file import File
from textcomb.inputs.source import value_text
from textcomb.inputs.tables.header import BLANK_ROWS, SAMPLE_ROWS, Header, find_header
from textcomb_workers.errors import InputError

_BATCH_ROWS = 2000  # each is a list, and many at once keep the garbage collector busy
_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^<>/]*><[^/]')


@dataclass
class _Sheet:
    cells: Any  # a CalamineSheet
    top: list[list[str]]
    header: Header


def workbook_tables(stream: IO[bytes], file: File) -> Iterator[pa.Table]:
    if zipfile.is_zipfile(stream):
        _check_size(stream, file)
    stream.seek(0)
    try:
        with CalamineWorkbook.from_filelike(stream) as book:
            if sheet := _choose_sheet(book, file):
                sheet.header.explain(sheet.top, file.name, file.notes)
                yield from _tables(sheet, file)
    except BaseException as error:
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":  # from Rust
            raise
        raise InputError(
            f"Could not read {file.name} as a workbook ({error}). Save it as .xlsx with no password, or CSV."
        ) from None


def _check_size(stream: IO[bytes], file: File) -> None:
    """Calamine holds a sheet's whole rectangle, and ends the process if that does not fit in memory."""
    with zipfile.ZipFile(stream) as archive:
        limits.check_expansion(sum(member.file_size for member in archive.infolist()), file.size, file.name)
        for member in archive.infolist():
            if member.filename.startswith("xl/worksheets/") and not member.flag_bits & 1:
                with archive.open(member) as xml:
                    _check_rectangle(xml, file.name)


def _check_rectangle(xml: IO[bytes], name: str) -> None:
    """A sheet's stated size counts cells that are only formatted, so a large one needs a closer look."""
    chunk = xml.read(4096)
    stated = _DIMENSION.search(chunk)
    if stated and _column_number(stated[1]) * int(stated[2]) <= limits.SHEET_CELLS:
        return
    width = 0
    while chunk:
        if cells := _FILLED_CELL.findall(chunk):
            width = max(width, *map(_column_number, {letters for letters, _ in cells}))
            if width * int(cells[-1][1]) > limits.SHEET_CELLS:
                raise InputError(
                    f"A sheet of {name} reaches cell {b''.join(cells[-1]).decode()}, past the limit of "
                    f"{limits.SHEET_CELLS:,} cells. Delete the stray rows and columns, or save it as CSV."
                )
        more = xml.read(limits.BATCH_BYTES)
        chunk = more and chunk[-200:] + more  # a tag may straddle the cut


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _choose_sheet(book: CalamineWorkbook, file: File) -> _Sheet | None:
    name, options, notes = file.name, file.options, file.notes

    def load(title: str) -> _Sheet:
        cells = book.get_sheet_by_name(title, load_merged_cells=False)
        rows = islice(cells.iter_rows(), SAMPLE_ROWS + (options.header_row or 0)) if cells.height else ()
        top = [[value_text(value) or "" for value in row] for row in rows]
        return _Sheet(cells, top, find_header(top, options))

    if options.sheet:
        for title in book.sheet_names:
            if title.casefold() == options.sheet.casefold():
                return load(title)
        raise InputError(f"{name} has no sheet {options.sheet!r}. Give --sheet one of {book.sheet_names}.")
    sheets = [
        load(about.name)
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    sheets = [sheet for sheet in sheets if sheet.top]
    # A cover sheet or a summary may come first.
    best = max(sheets, key=lambda s: (min(s.header.known, 2), s.cells.height * s.cells.width), default=None)
    if best and len(sheets) > 1:
        best = next(sheet for sheet in sheets if sheet.header.cells == best.header.cells)
        others = ", ".join(repr(sheet.cells.name) for sheet in sheets if sheet is not best)
        notes.say(f"Read the sheet {best.cells.name!r} of {name}, and not {others} (--sheet sets another).")
    return best


def _tables(sheet: _Sheet, file: File) -> Iterator[pa.Table]:
    rows = islice(sheet.cells.iter_rows(), sheet.header.body, None)
    width = len(sheet.top[0]) if sheet.top else 1
    limits.check_columns(width, file.name)
    names = sheet.header.names(width)
    titled = [bool(cell.strip()) for cell in sheet.header.cells] or [False] * width
    while batch := list(islice(rows, _BATCH_ROWS)):
        filled = [row for row in batch if row.count("") < width or width == 1]
        file.notes.count(BLANK_ROWS, len(batch) - len(filled))
        columns = [
            (title, (text_column if is_textual(title, file.options) else _typed)(cells))
            for title, has_title, cells in zip(names, titled, zip(*filled, strict=True), strict=False)
            if has_title or width == 1 or cells.count("") < len(cells)
        ]
        if columns:
            yield pa.table([cells for _, cells in columns], names=[title for title, _ in columns])


def _typed(cells: tuple[Any, ...]) -> pa.Array:
    """A workbook has no integers and no nulls, only whole floats and empty strings."""
    whole = (int(c) if type(c) is float and c.is_integer() and abs(c) < 2**53 else c for c in cells)
    return typed_column([None if cell == "" else cell for cell in whole])
