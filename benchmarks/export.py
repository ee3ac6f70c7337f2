"""`textcomb export` of a million rows to a workbook, beside XlsxWriter's usual way: a call for each cell."""

import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import xlsxwriter

import textcomb
from benchmarks.processes import TEXTCOMB, measure, take_turns
from benchmarks.timing import Comparison, corpus_path

TARGET = 4


def cell_by_cell(table: pa.Table, path: Path) -> None:
    """In its fastest mode, and with the method for each column's type."""
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, table.column_names)
        is_text = [kind in (pa.string(), pa.large_string()) for kind in table.schema.types]
        writers = [sheet.write_string if text else sheet.write_number for text in is_text]
        for row, values in enumerate(zip(*table.to_pydict().values(), strict=True), 1):
            for column, value in enumerate(values):
                if value is not None:
                    writers[column](row, column, value)


def rows_in(path: Path) -> int:
    with zipfile.ZipFile(path) as book:
        return book.read("xl/worksheets/sheet1.xml").count(b"</row>")


def comparisons(rounds: int, name: str = "messages") -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as scratch:
        out, our_book, their_book = (Path(scratch) / file for file in ("out", "ours.xlsx", "theirs.xlsx"))
        measure(TEXTCOMB, "run", corpus_path(name), "-o", out)
        [ours] = take_turns([[TEXTCOMB, "export", out, "-o", our_book]], rounds)
        table, started = textcomb.load(out).export(), time.perf_counter()
        cell_by_cell(table, their_book)
        theirs = time.perf_counter() - started
        assert rows_in(our_book) == rows_in(their_book) == len(table) + 1
    note = "ours is the whole command, with its summary sheets; the peer is handed the finished table"
    yield Comparison(f"XLSX export: `{name}`", "XlsxWriter, by cell", ours.seconds, theirs, TARGET, note=note)
