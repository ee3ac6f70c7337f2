"""CSV and TSV. Arrow parses the blocks that are regular; the standard `csv` module reads the rest."""

import codecs
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from pyarrow import csv

from textcomb.inputs import limits
from textcomb.inputs.files.text import TextFile
from textcomb.inputs.source import TEXT
from textcomb.inputs.tables.dialect import UnclosedQuote
from textcomb.inputs.tables.header import BLANK_ROWS, extent
from textcomb.inputs.tables.layout import Layout
from textcomb_workers.errors import InputError


class ExtraCells(InputError):
    """A row is longer than the header. `advice` is the message for a command without options for reading."""

    def __init__(self, advice: str) -> None:
        super().__init__(advice)
        self.advice = advice

    def __str__(self) -> str:
        return (
            f"{self.advice}, or add --lenient to join the extra cells to the last column. If the header is "
            "wrong, set --header-row or --delimiter."
        )


def _without_final_blank_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    held = b""
    for block in blocks:
        if end := len(block.rstrip(b"\r\n")):
            end += 2 if block.startswith(b"\r\n", end) else 1
            yield held + block[:end]
            held = b""
        held += block[end:]


def _has_blank_rows(table: pa.Table) -> bool:
    """Read from the strings' offsets, which saves importing pyarrow.compute."""
    offsets = (np.frombuffer(c.chunk(0).buffers()[1], np.int64, len(table) + 1) for c in table.columns)
    return bool(len(table)) and not np.diff(sum(offsets)).all()


class DelimitedReader:
    def __init__(self, text: TextFile, layout: Layout) -> None:
        limits.check_columns(layout.width, text.name)
        self._text, self._name, self._notes = text, text.name, text.notes
        self._layout, self._dialect = layout, layout.dialect
        # Spreadsheets pad rows with delimiters. A column with no name and no values is only that.
        self._kept = min(max(map(extent, layout.rows[layout.header.above :]), default=0) or 1, layout.width)
        self._names = layout.header.names(layout.width)
        self._line = 1
        layout.header.explain(layout.rows, text.name, text.notes)

    def tables(self) -> Iterator[pa.Table]:
        """There is always a first table, to show the columns."""
        blocks = self._text.blocks()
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
                yield self._without_padding(table)
        if pending or empty:
            yield self._without_padding(self._irregular(pending, more=False)[0])

    def _advance(self, read: bytes) -> None:
        self._line += read.count(b"\n") or read.count(b"\r")

    def _regular(self, block: bytes) -> tuple[pa.Table, int] | None:
        """The block's first rows and their bytes, or None if Arrow cannot be trusted with them."""
        dialect = self._dialect
        end = 0 if dialect.padded or block.startswith(codecs.BOM_UTF8) else dialect.regular_prefix(block)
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
        return None if self._layout.width > 1 and _has_blank_rows(table) else (table, end)

    def _irregular(self, block: bytes, more: bool) -> tuple[pa.Table, int]:
        """The block's rows and their bytes. With `more` to come, a row whose quotes are open is left."""
        text, width = block.decode(), self._layout.width
        rows, used = [], 0
        try:
            for row, end in self._dialect.records(text, more):
                if width == 1 and not row:  # how a spreadsheet saves an empty cell
                    rows.append([""])
                elif any(row) or width == 1:
                    if fitted := row if len(row) == width else self._fit(row, text, used):
                        rows.append(fitted)
                elif row:
                    self._notes.count(BLANK_ROWS)
                used = end
        except UnclosedQuote as error:
            line = self._line_at(text, error.position)
            raise InputError(
                f"A quote that opens a cell on line {line:,} of {self._name} is not closed at the cell's "
                'end. Close it, and write each quote inside the cell twice ("").'
            ) from None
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
        if self._text.options.lenient or width == 1:
            self._notes.count("Rows whose extra cells were joined to their last", first=self._name)
            return [*row[: width - 1], self._dialect.delimiter.join(row[width - 1 :])]
        raise ExtraCells(
            f"Line {self._line_at(text, position):,} of {self._name} has {len(row):,} cells, and the header "
            f"has {width:,}. Put quotes around text that holds {self._dialect.delimiter!r}"
        )

    def _line_at(self, text: str, position: int) -> int:
        return self._line + (text.count("\n", 0, position) or text.count("\r", 0, position))

    def _without_padding(self, table: pa.Table) -> pa.Table:
        while self._kept < table.num_columns and not any(table[-1].unique().to_pylist()):
            table = table.remove_column(table.num_columns - 1)
        return table
