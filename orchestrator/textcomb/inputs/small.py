"""The small files that users edit and hand back: cluster names, corrections, stop words."""

from contextlib import closing
from pathlib import Path

import pyarrow as pa

from textcomb.inputs.decoding import line_blocks, unix_lines, utf8_chunks, whole_text
from textcomb.inputs.files import WORKBOOKS, File, printable, reading
from textcomb.inputs.formats import read_file, without_guards
from textcomb.inputs.notes import Notes
from textcomb.inputs.source import ReadOptions, as_text, join_batches
from textcomb.inputs.tables.columns import unique_names
from textcomb.inputs.tables.delimited import DelimitedReader, find_layout

# The headers of our own editable tables, which tell the header from a title above it.
_OPTIONS = ReadOptions(text_columns=("word", "correction", "cluster", "name"))


def read_text(path: Path) -> str:
    """The file's text, whatever its encoding, with Unix line breaks."""
    name = printable(str(path))
    with reading(name), closing(_file(path).chunks()) as chunks:
        return unix_lines(whole_text(utf8_chunks(chunks, name, _OPTIONS, Notes()), name))


def read_small_table(path: Path) -> pa.Table:
    """A CSV file or a workbook as strings, with "" for an empty cell and the headers in lower case."""
    with reading(printable(str(path))):
        file = _file(path)
        if file.suffix in WORKBOOKS:
            tables = list(read_file(file, True, _OPTIONS, Notes()))
        else:
            with closing(file.chunks()) as chunks:
                content = whole_text(utf8_chunks(chunks, file.name, _OPTIONS, Notes()), file.name).encode()
            reader = DelimitedReader(
                file.name, find_layout(content, file.suffix, _OPTIONS), _OPTIONS, Notes()
            )
            tables = [without_guards(table) for table in reader.tables(line_blocks([content], file.name))]
    table = join_batches(tables) if tables else pa.table({})
    names = unique_names([name.lower() for name in table.column_names])
    return pa.table([as_text(column).fill_null("") for column in table.columns], names=names)


def _file(path: Path) -> File:
    path = Path(path)
    return File(printable(str(path)), lambda: path.open("rb"), path.stat().st_size)
