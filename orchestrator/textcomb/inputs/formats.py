"""Recognise each file by its content and name, and hand it to its reader."""

import codecs
import io
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import IO, Any, TypeAlias

import pyarrow as pa

from textcomb.inputs import chats, limits, plain
from textcomb.inputs.decoding import NotText, line_blocks, utf8_chunks
from textcomb.inputs.files import DELIMITED, JSON, PLAIN, READABLE, File
from textcomb.inputs.notes import Notes
from textcomb.inputs.source import ReadOptions
from textcomb.inputs.tables import jsons
from textcomb.inputs.tables.delimited import DelimitedReader, Layout, find_layout
from textcomb_workers.errors import InputError

Piece: TypeAlias = pa.Table | dict[str, Any]  # many rows, or one

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNREAD = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".pptx", ".html", ".htm", ".xml", ".epub", ".numbers"}
_ARCHIVES = {".tar", ".tgz", ".7z", ".rar"}


def read_file(file: File, alone: bool, options: ReadOptions, notes: Notes) -> Iterator[Piece]:
    """`alone` says that there is no other file, which makes plain text a document per line."""
    if file.suffix in _ARCHIVES:
        raise InputError(f"{file.name} is an archive, but not a zip. Unpack it and give the folder.")
    if file.suffix in _UNREAD:
        raise InputError(
            f"textcomb does not read {file.suffix} files. Save {file.name} as plain text or CSV."
        )
    with closing(file.chunks()) as chunks:
        head = next(chunks, b"")
        if head.startswith(_WORKBOOK_MAGIC):
            from textcomb.inputs.tables.workbooks import workbook_tables

            with _seekable(file, head, chunks) as stream:
                yield from workbook_tables(stream, file.name, file.size, options, notes)
        elif head.startswith((b"PAR1\x15", b"ARROW1\0")) or file.suffix in (".parquet", ".pq"):
            with _seekable(file, head, chunks) as stream:
                yield from _columnar_tables(stream, file, head.startswith(b"ARROW1"))
        else:
            try:
                yield from _read_text(file, head, chunks, alone, options, notes)
            except NotText:
                if not file.found or file.suffix in READABLE - PLAIN:
                    raise
                notes.count("Files that are not text skipped", first=file.name)


def _seekable(file: File, head: bytes, rest: Iterator[bytes]) -> IO[bytes]:
    stream = file.open()
    if isinstance(stream, io.BufferedReader) and stream.peek(4)[:4] == head[:4]:
        return stream
    stream.close()
    return io.BytesIO(b"".join(chain([head], rest)))  # it is compressed, or in a zip


def _columnar_tables(stream: IO[bytes], file: File, is_arrow: bool) -> Iterator[pa.Table]:
    if is_arrow:
        reader = pa.ipc.open_file(stream)
        batches = map(reader.get_batch, range(reader.num_record_batches))
    else:
        from pyarrow import parquet

        source = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        about = source.metadata
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        rows = min(about.num_rows * limits.BATCH_BYTES // max(size, 1), limits.BATCH_ROWS)
        batches = source.iter_batches(max(rows, 1), use_threads=False)
    for batch in batches:
        batch.validate(full=True)  # neither format promises valid UTF-8
        yield pa.Table.from_batches([batch])


def _read_text(
    file: File, raw_head: bytes, rest: Iterator[bytes], alone: bool, options: ReadOptions, notes: Notes
) -> Iterator[Piece]:
    chunks = utf8_chunks(chain([raw_head], rest), file.name, options, notes)
    head = next(chunks)
    chunks = chain([head], chunks)
    opening = head[:200].lstrip()
    as_prose = options.per in ("line", "paragraph") and file.suffix not in JSON | DELIMITED
    if file.suffix in JSON or (not as_prose and _looks_like_json(opening, head, file.suffix)):
        yield from _read_json(file, head, chunks, options, notes)
    elif not as_prose and (parse := chats.recognise(head)):
        yield from chats.log_rows(parse, chunks, file.name, options, notes)
    elif not as_prose and (layout := _table_layout(file, head, alone, options)):
        tables = DelimitedReader(file.name, layout, options, notes).tables(line_blocks(chunks, file.name))
        if raw_head.startswith(codecs.BOM_UTF8 + b'"'):  # as our own files begin
            tables = map(without_guards, tables)
        yield from chats.table_rows(tables, layout.header.cells, file.name, options, notes)
    else:
        yield from _read_plain(file, chunks, alone, options, notes)


def without_guards(table: pa.Table) -> pa.Table:
    from textcomb.inputs.formulas import unguard

    names = unguard(pa.chunked_array([table.column_names])).to_pylist()
    return pa.table([unguard(column) for column in table.columns], names=names)


def _looks_like_json(opening: bytes, head: bytes, suffix: str) -> bool:
    if suffix in READABLE:
        return opening.startswith(b'{"') and jsons.is_json_lines(head)
    return b"".join(opening.split()).startswith((b'{"', b'[{"', b'["'))


def _table_layout(file: File, head: bytes, alone: bool, options: ReadOptions) -> Layout | None:
    if not head.strip():
        return None
    if file.suffix in DELIMITED or options.delimiter or options.header_row is not None:
        return find_layout(head, file.suffix, options)
    # Excel saves tables as .txt too. Among many files, only one with tabs is worth a look.
    if options.per or not (alone or b"\t" in head[:200].partition(b"\n")[0]):
        return None
    layout = find_layout(head, file.suffix, options)
    named = bool(options.text_columns and layout.header.known)
    return layout if named or (layout.is_evident and (alone or layout.header.known)) else None


def _read_json(
    file: File, head: bytes, chunks: Iterator[bytes], options: ReadOptions, notes: Notes
) -> Iterator[Piece]:
    opening = head[:4096].lstrip()
    spread = opening.startswith((b"[", b"{\n", b"{\r"))
    if (file.suffix in (".jsonl", ".ndjson") and not spread) or jsons.is_json_lines(head):
        yield from jsons.line_tables(line_blocks(chunks, file.name), file.name, options, notes)
        return
    values = jsons.streamed_values(chunks, file.name)
    rows = list(islice(values, 2))
    if len(rows) == 1 and opening.startswith(b"{"):
        if (messages := chats.export_rows(rows[0], file.name, options, notes)) is not None:
            yield from messages
            return
        rows = jsons.unwrap(rows[0], file.name, options, notes) or rows
    for row in chain(rows, values):
        if isinstance(row, list):
            raise InputError(f"The rows of {file.name} are lists. Give an object or a string for each row.")
        yield row if isinstance(row, dict) else {"text": row}


def _read_plain(
    file: File, chunks: Iterator[bytes], alone: bool, options: ReadOptions, notes: Notes
) -> Iterator[Piece]:
    if file.suffix in DELIMITED:  # and empty
        return
    per = options.words or (options.per if options.per in ("file", "paragraph", "line") else None)
    if per is None:
        per = "line" if alone else "file"
        notes.say(f"Each {per} of plain text is a document (--per sets another unit).")
    yield from (
        plain.line_tables(chunks, file.name, notes) if per == "line" else plain.file_rows(chunks, file, per)
    )
