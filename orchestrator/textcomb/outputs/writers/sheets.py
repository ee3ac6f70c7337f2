"""Small tables as further sheets of a workbook, laid out to be read."""

import math
import re

import pyarrow as pa
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from textcomb.inputs.source import unused_name

_TITLE_LENGTH = 27  # of a spreadsheet's 31 UTF-16 units; the rest is for a number that tells two apart
_NOT_IN_TITLE = re.compile(r"[\[\]:*?/\\'\x00-\x1f\ufffe-\U0010ffff]")
_NAME_WIDTH, _QUOTE_WIDTH, _NUMBER_WIDTH = 34, 60, 12
_LINE_POINTS, _HEADER_LINES = 15, 3


def add_sheet(book: Workbook, title: str, table: pa.Table) -> None:
    """The first column names the rows. A field's metadata has the `format` of its numbers."""
    title = _NOT_IN_TITLE.sub(" ", title)[:_TITLE_LENGTH].strip()
    sheet = book.add_worksheet(unused_name(title, list(book.sheetnames)))
    header = book.add_format({"bold": True, "text_wrap": True, "valign": "top", "bottom": 1})
    lines = [1] * len(table)
    for at, (field, column) in enumerate(zip(table.schema, table.columns, strict=True)):
        is_text = field.type == pa.string()
        width = _NUMBER_WIDTH if not is_text else _QUOTE_WIDTH if at else _NAME_WIDTH
        code = field.metadata[b"format"].decode() or "#,##0"
        style = book.add_format(
            {"valign": "top"} | ({"text_wrap": True} if is_text else {"num_format": code})
        )
        sheet.set_column(at, at, width)
        write_text(sheet, 0, at, field.name, header)
        for row, value in enumerate(column.to_pylist()):
            if isinstance(value, str):
                write_text(sheet, row + 1, at, value, style)
                lines[row] = max(lines[row], math.ceil(len(value) / width))
            elif value is not None and math.isfinite(value):
                sheet.write_number(row + 1, at, value, style)
    for row, count in enumerate([_HEADER_LINES, *lines]):
        sheet.set_row(row, count * _LINE_POINTS)
    sheet.freeze_panes(1, 1)


def write_text(sheet: Worksheet, row: int, column: int, text: str, style: Format) -> None:
    if text.startswith("<r>"):  # XlsxWriter would copy this into the sheet as XML
        sheet.write_rich_string(row, column, text[:1], style, text[1:], style)
    else:
        sheet.write_string(row, column, text, style)
