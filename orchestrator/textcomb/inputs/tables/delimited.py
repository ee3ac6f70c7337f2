"""CSV and TSV. Arrow parses the blocks that are regular; `records` reads the rest."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, takewhile

import pyarrow as pa
from pyarrow import csv

from textcomb.inputs import limits
from textcomb.inputs.notes import Notes
from textcomb.inputs.source import TEXT, ReadOptions
from textcomb.inputs.tables.header import SAMPLE_ROWS, Header, extent, find_header
from textcomb.inputs.tables.records import NO_DELIMITER, Dialect, UnclosedQuote
from textcomb_workers.errors import InputError

BLANK_ROWS = "Blank rows skipped"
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
            return self.fit >= 0.8 and (self.header.known > 1 or not self.dialect.padded)
        return self.fit == 1 and len(self.rows) > 2 and not self.dialect.padded and not self.header.above


def find_layout(head: bytes, suffix: str, options: ReadOptions) -> Layout:
    """Try each delimiter on the start of the file, and keep the one that makes the best table."""
    cut = head.find(b"\n", _SAMPLE_BYTES) + 1 or len(head)
    sample = head[:cut].decode(errors="ignore")
    sample += "" if sample.endswith(("\n", "\r")) else "\n"
    declared = _DECLARATION.match(sample)
    skip = declared.end() if declared else 0
    if given := _given_delimiter(options) or (declared and declared[1].isascii() and declared[1]):
        return _try(sample, skip, Dialect(given), options)
    order = "\t,;|" if suffix in (".tsv", ".tab", ".txt") else ",;\t|"
    layouts = [_try(sample, skip, Dialect(mark), options) for mark in order if mark in sample]
    single = _try(sample, skip, Dialect(NO_DELIMITER), options)

    def is_table(layout: Layout) -> bool:
        if layout.width < 2:
            return False
        if layout.header.known:
            return True
        if layout.dialect.padded:  # the commas of sentences
            return layout.fit == 1 and not single.header.known and layout.header.body == 1
        return layout.fit >= (0.9 if single.header.known or layout.header.body != 1 else 0.3)

    tables = filter(is_table, layouts)
    return max(tables, key=lambda t: (t.header.known, not t.dialect.padded, t.fit, t.width), default=single)


def _given_delimiter(options: ReadOptions) -> str | None:
    mark = "\t" if options.delimiter in ("tab", r"\t") else options.delimiter
    if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
        raise InputError(f"--delimiter is {mark!r}. Give one character, such as ';', or the word tab.")
    return mark


def _try(sample: str, skip: int, dialect: Dialect, options: ReadOptions) -> Layout:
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
    fit = sum(len(row) == len(top) for row in body) / len(body) if body else 1.0
    start = len(sample[: skip + ends[min(header.body, len(rows))]].encode())
    return Layout(replace(dialect, padded=padded), header, rows, start, fit)


def _quotes_are_text(sample: str) -> bool:
    """Many programs write TSV with no quoting. Then each line is a row, and some quote is out of place."""
    lines = [line.split("\t") for line in re.split(r"[\r\n]+", sample) if line]
    if len({len(cells) for cells in lines}) != 1:
        return False
    quoted = (cell for cells in lines for cell in cells if cell.startswith('"'))
    return not all(re.fullmatch(r'"(?:[^"]|"")*+" *', cell) for cell in quoted)


def _without_final_blank_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    held = b""
    for block in blocks:
        if end := len(block.rstrip(b"\r\n")):
            end += 2 if block.startswith(b"\r\n", end) else 1
            yield held + block[:end]
            held = b""
        held += block[end:]


class DelimitedReader:
    def __init__(self, name: str, layout: Layout, options: ReadOptions, notes: Notes) -> None:
        limits.check_columns(layout.width, name)
        self._name, self._layout, self._options, self._notes = name, layout, options, notes
        self._dialect = layout.dialect
        # Spreadsheets pad rows with delimiters. A column with no name and no values is only that.
        self._kept = max(map(extent, layout.rows[layout.header.above :]), default=0) or 1
        self._kept = min(self._kept, layout.width)
        self._names = layout.header.names(layout.width)
        self._line = 1
        layout.header.explain(layout.rows, name, notes)

    def tables(self, blocks: Iterable[bytes]) -> Iterator[pa.Table]:
        """`blocks` end at line breaks. There is always a first table, to show the columns."""
        pending, skip, empty = b"", self._layout.start, True
        for block in _without_final_blank_lines(blocks) if self._layout.width == 1 else blocks:
            if skip:
                if block[skip - 1 : skip] not in b"\r\n":  # the header goes on past the sample
                    raise InputError(
                        f"The header of {self._name} is too long. If it has none, add --header-row 0."
                    )
                self._advance(block[:skip])
                block, skip = block[skip:], max(skip - len(block), 0)
            pending += block
            table, used = self._regular(pending) or self._irregular(pending, more=True)
            self._advance(pending[:used])
            pending = pending[used:]
            if len(pending) > limits.DOCUMENT_BYTES:
                raise InputError(
                    f"The row on line {self._line:,} of {self._name} is over the limit of "
                    f"{limits.DOCUMENT_BYTES >> 20} MB. Close its quote if that was left open, or split it."
                )
            if len(table):
                empty = False
                yield self._tidy(table)
        if pending or empty:
            yield self._tidy(self._irregular(pending, more=False)[0])

    def _advance(self, read: bytes) -> None:
        self._line += read.count(b"\n") or read.count(b"\r")

    def _regular(self, block: bytes) -> tuple[pa.Table, int] | None:
        dialect = self._dialect
        end = 0 if dialect.padded or block.startswith(b"\xef\xbb\xbf") else dialect.regular_prefix(block)
        if not end:
            return None
        try:
            table = csv.read_csv(
                pa.BufferReader(pa.py_buffer(block)[:end]),
                csv.ReadOptions(column_names=self._names, block_size=end + 1, use_threads=False),
                csv.ParseOptions(
                    delimiter=dialect.delimiter,
                    quote_char=dialect.quoted and '"',
                    newlines_in_values=True,
                    ignore_empty_lines=self._layout.width > 1,
                ),
                csv.ConvertOptions(column_types=dict.fromkeys(self._names, TEXT), check_utf8=False),
            )
        except pa.ArrowInvalid:  # rows of unequal length
            return None
        if self._layout.width > 1 and self._may_have_blank_rows(table):
            return None
        return table, end

    @staticmethod
    def _may_have_blank_rows(table: pa.Table) -> bool:
        import numpy as np

        offsets = (
            np.frombuffer(column.chunk(0).buffers()[1], np.int64, len(table) + 1) for column in table.columns
        )
        return bool(len(table)) and not np.diff(sum(offsets)).all()

    def _irregular(self, block: bytes, more: bool) -> tuple[pa.Table, int]:
        text, width = block.decode(), self._layout.width
        rows, used = [], 0
        try:
            for row, end in self._dialect.records(text, more):
                if width == 1 and not row:  # how a spreadsheet saves an empty cell
                    rows.append([""])
                elif any(row) or width == 1:
                    fitted = row if len(row) == width else self._fit(row, text, used)
                    if fitted:
                        rows.append(fitted)
                elif row:
                    self._notes.count(BLANK_ROWS)
                used = end
        except UnclosedQuote as error:
            raise self._unclosed(self._line_at(text, error.position)) from None
        columns = zip(*rows, strict=True) if rows else [()] * width
        table = pa.table([pa.array(column, TEXT) for column in columns], names=self._names)
        return table, len(block) - len(text[used:].encode())

    def _fit(self, row: list[str], text: str, position: int) -> list[str] | None:
        width = self._layout.width
        if len(row) < width:
            if not extent(row):
                self._notes.count(BLANK_ROWS)
                return None
            self._notes.count("Rows with fewer cells than the header, filled with blanks", first=self._name)
            return row + [""] * (width - len(row))
        if extent(row) <= width:
            return row[:width]
        if self._options.lenient or width == 1:
            self._notes.count("Rows whose extra cells were joined to their last", first=self._name)
            return [*row[: width - 1], self._dialect.delimiter.join(row[width - 1 :])]
        raise InputError(
            f"Line {self._line_at(text, position):,} of {self._name} has {len(row):,} cells, and the header "
            f"has {width:,}. Put quotes around text that holds {self._dialect.delimiter!r}, or add --lenient "
            "to join the extra cells to the last column. If the header is wrong, set --header-row or "
            "--delimiter."
        )

    def _line_at(self, text: str, position: int) -> int:
        return self._line + (text.count("\n", 0, position) or text.count("\r", 0, position))

    def _unclosed(self, line: int) -> InputError:
        return InputError(
            f"A quote that opens a cell on line {line:,} of {self._name} is not closed at the cell's end. "
            'Close it, and write each quote inside the cell twice ("").'
        )

    def _tidy(self, table: pa.Table) -> pa.Table:
        while self._kept < table.num_columns and not any(table[-1].unique().to_pylist()):
            table = table.remove_column(table.num_columns - 1)
        return table
