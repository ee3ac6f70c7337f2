"""The small files that users edit and hand back: cluster names, corrections, stop words, themes."""

from pathlib import Path

import pyarrow as pa

from textcomb.inputs.columns.names import unique_names
from textcomb.inputs.files.file import WORKBOOKS, File, file_errors, printable
from textcomb.inputs.files.text import TextFile, unix_lines
from textcomb.inputs.formats import read_file
from textcomb.inputs.notes import Notes
from textcomb.inputs.source import ReadOptions, as_text, join_batches
from textcomb.inputs.tables.delimited import DelimitedReader
from textcomb.inputs.tables.layout import find_layout

# The headers of our own editable tables, which tell the header from a title above it.
_HEADERS = ("word", "correction", "cluster", "name")


def read_text(path: Path) -> str:
    """The file's text, whatever its encoding, with Unix line breaks."""
    with file_errors(printable(str(path))):
        return unix_lines(TextFile(_file(Path(path), ReadOptions())).whole())


def read_small_table(path: Path, headers: tuple[str, ...] = _HEADERS, lenient: bool = False) -> pa.Table:
    """A CSV file or a workbook as strings, with "" for an empty cell and the headers in lower case."""
    from textcomb.inputs.tables.formulas import unguard_table

    with file_errors(printable(str(path))):
        file = _file(Path(path), ReadOptions(text_columns=headers, lenient=lenient))
        if file.suffix in WORKBOOKS:
            tables: list[pa.Table] = list(read_file(file, alone=True))
        else:
            text = TextFile(file)
            reader = DelimitedReader(text, find_layout(text.head, file.suffix, file.options))
            tables = list(map(unguard_table, reader.tables()))
    tables = [
        table.rename_columns(unique_names(list(map(str.lower, table.column_names)))) for table in tables
    ]
    table = join_batches(tables) if tables else pa.table({})
    return pa.table([as_text(column).fill_null("") for column in table.columns], names=table.column_names)


def _file(path: Path, options: ReadOptions) -> File:
    return File(printable(str(path)), lambda: path.open("rb"), path.stat().st_size, options, Notes())
