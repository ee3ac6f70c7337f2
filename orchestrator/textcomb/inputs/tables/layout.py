"""Find the delimiter and the header of a delimited file."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, takewhile

from textcomb.inputs import limits
from textcomb.inputs.source import ReadOptions
from textcomb.inputs.tables.dialect import NO_DELIMITER, Dialect, UnclosedQuote
from textcomb.inputs.tables.header import SAMPLE_ROWS, Header, extent, find_header
from textcomb_workers.errors import InputError

# The share of rows that must be as wide as the header, by how much else says that the file is a table.
_FIT_UNDER_ANY_HEADER = 0.3
_FIT_UNDER_KNOWN_NAMES = 0.8  # in a file whose name does not say so
_FIT_AGAINST_ONE_COLUMN = 0.9  # when it also reads well as a list of texts
_SAMPLE_BYTES = 256 << 10
_DECLARATION = re.compile(r'"?sep=([^\w\r\n"])"?[,;\t]*\r?\n')  # Excel's way to name the delimiter


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    header: Header
    rows: list[list[str]]  # the first few
    start: int  # the byte at which the data begins
    fit: float  # the share of those rows that are as wide as the header

    @property
    def width(self) -> int:
        return len(self.header.cells) or max(map(len, self.rows), default=1)

    @property
    def is_evident(self) -> bool:
        """Whether this is a table even if the file's name does not say so."""
        if self.width == 1:
            return [cell.casefold() for cell in self.header.cells] == ["text"] and not self.header.above
        if self.header.known:
            return self.fit >= _FIT_UNDER_KNOWN_NAMES and (self.header.known > 1 or not self.dialect.padded)
        return self.fit == 1 and len(self.rows) > 2 and not self.dialect.padded and not self.header.above


def find_layout(head: bytes, suffix: str, options: ReadOptions) -> Layout:
    """Try each delimiter on the start of the file, and keep the one that makes the best table."""
    cut = head.find(b"\n", _SAMPLE_BYTES) + 1 or len(head)
    sample = head[:cut].decode(errors="ignore")
    sample += "" if sample.endswith(("\n", "\r")) else "\n"
    declared = _DECLARATION.match(sample)
    skip = declared.end() if declared else 0
    if given := _given_delimiter(options) or (declared and declared[1].isascii() and declared[1]):
        return _layout_with(sample, skip, Dialect(given), options)
    order = "\t,;|" if suffix in (".tsv", ".tab", ".txt") else ",;\t|"
    layouts = [_layout_with(sample, skip, Dialect(mark), options) for mark in order if mark in sample]
    single = _layout_with(sample, skip, Dialect(NO_DELIMITER), options)

    def is_table(layout: Layout) -> bool:
        if layout.width < 2:
            return False
        if layout.header.known:
            return True
        if layout.dialect.padded:  # the commas of sentences
            return layout.fit == 1 and not single.header.known and layout.header.body == 1
        doubtful = single.header.known or layout.header.body != 1
        return layout.fit >= (_FIT_AGAINST_ONE_COLUMN if doubtful else _FIT_UNDER_ANY_HEADER)

    tables = filter(is_table, layouts)
    return max(tables, key=lambda t: (t.header.known, not t.dialect.padded, t.fit, t.width), default=single)


def _given_delimiter(options: ReadOptions) -> str | None:
    mark = "\t" if options.delimiter in ("tab", r"\t") else options.delimiter
    if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
        raise InputError(f"--delimiter is {mark!r}. Give one character, such as ';', or the word tab.")
    return mark


def _layout_with(sample: str, skip: int, dialect: Dialect, options: ReadOptions) -> Layout:
    if dialect.delimiter == "\t" and _quotes_are_text(sample[skip:]):
        dialect = replace(dialect, quoted=False)
    rows, ends = [], [0]
    with suppress(UnclosedQuote):
        for row, end in islice(dialect.records(sample[skip:], True), SAMPLE_ROWS + (options.header_row or 0)):
            rows.append(row[: limits.COLUMNS + 1])
            ends.append(end)
    header = find_header(rows, options)
    body = [row for row in rows[header.body :] if extent(row)]
    footer = [*takewhile(lambda row: len(row) == 1, reversed(body))]
    if len(footer) * 2 < len(body):
        del body[len(body) - len(footer) :]
    top = header.cells or next((row for row in body if len(row) > 1), [])
    padded = len(top) > 1 and all(cell.startswith(" ") for cell in top[1:])
    # Some programs end each row of data with a delimiter, and not the header.
    trailing = header.known > 1 and all(extent(row) <= len(top) for row in body)
    fitting = sum(len(row) == len(top) or (trailing and len(row) > len(top)) for row in body)
    fit = fitting / len(body) if body else 1.0
    start = len(sample[: skip + ends[min(header.body, len(rows))]].encode())
    return Layout(replace(dialect, padded=padded), header, rows, start, fit)


def _quotes_are_text(sample: str) -> bool:
    """Many programs write TSV with no quoting. Then each line is a row, and some quote is out of place."""
    lines = [line.split("\t") for line in re.split(r"[\r\n]+", sample) if line]
    # A tab at the end of a row does not count.
    widths = {len(cells) - (cells[len(lines[0]) :] in ([""], [" "])) for cells in lines}
    if len(widths) != 1 or re.match(r'"[^"\t]*"\t', sample):  # a quoted header
        return False
    quoted = (cell for cells in lines for cell in cells if cell.startswith('"'))
    return not all(re.fullmatch(r'"(?:[^"]|"")*+" *', cell) for cell in quoted)
