"""Recognise each file by its content and name, and hand it to its reader."""

import re
from contextlib import closing
from itertools import chain, islice
from typing import IO

import pyarrow as pa

from textcomb.inputs import limits
from textcomb.inputs.chats import discord, irc, messenger, telegram, whatsapp
from textcomb.inputs.chats.messages import Chat, documents
from textcomb.inputs.documents import mail, plain, references, tweets
from textcomb.inputs.files.file import DELIMITED, JSON, MAIL, PLAIN, READABLE, File
from textcomb.inputs.files.text import NotText, TextFile
from textcomb.inputs.source import Rows, as_row
from textcomb.inputs.tables.delimited import DelimitedReader
from textcomb.inputs.tables.json_shapes import unwrap
from textcomb.inputs.tables.jsons import is_json_lines, json_values, line_tables
from textcomb.inputs.tables.layout import Layout, find_layout
from textcomb_workers.errors import InputError

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip, or Microsoft's older container
_UNREAD = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".pptx", ".html", ".htm", ".xml", ".epub", ".numbers"}
_ARCHIVES = {".tar", ".tgz", ".7z", ".rar"}
_MAIL_STORES = {".msg", ".pst", ".ost", ".olm"}
_JSON_OPENING = re.compile(rb'(?:\[\s*)?\{\s*"[^"]+"\s*:|\[\s*\n\s*"')
_ROW = "a row of a table"


def read_file(file: File, alone: bool) -> Rows:
    """`alone` says that there is no other file, which makes plain text a document per line."""
    if file.suffix in _ARCHIVES:
        raise InputError(f"{file.name} is an archive, but not a zip. Unpack it and give the folder.")
    if file.suffix in _UNREAD:
        raise InputError(f"textcomb does not read {file.suffix}. Save {file.name} as plain text or CSV.")
    if file.suffix in _MAIL_STORES:
        raise InputError(f"{file.name} is in Outlook's own format. Export the mail as eml, mbox or CSV.")
    with closing(file.raw_chunks()) as chunks:
        head = next(chunks, b"")
        if head.startswith(_WORKBOOK_MAGIC):
            from textcomb.inputs.tables.workbooks import workbook_tables

            file.refuse_per(_ROW)
            with file.seekable(head) as stream:
                yield from workbook_tables(stream, file)
        elif head.startswith((b"PAR1\x15", b"ARROW1\0")) or file.suffix in (".parquet", ".pq"):
            file.refuse_per(_ROW)
            with file.seekable(head) as stream:
                yield from _columnar_tables(stream, is_arrow=head.startswith(b"ARROW1"))
        elif _is_mail(head, file):  # each message has an encoding of its own
            yield from mail.rows(file, chain([head], chunks))
        else:
            try:
                yield from _text_rows(TextFile(file, chain([head], chunks)), alone)
            except NotText:
                if not file.found or file.suffix in READABLE - PLAIN - MAIL:
                    raise
                file.notes.count("Files that are not text skipped", first=file.name)


def _text_rows(text: TextFile, alone: bool) -> Rows:
    suffix = text.file.suffix
    if text.options.per in ("line", "paragraph") and suffix not in JSON | DELIMITED:
        return plain.rows(text, alone)
    if suffix in JSON or _looks_like_json(text.head, suffix, alone):
        return _json_rows(text)
    if tweets.ASSIGNMENT.match(text.head):
        return tweets.rows(text)
    if _is_mail(text.head, text.file):  # saved again as UTF-16
        return mail.rows(text.file, text.chunks)
    if suffix not in DELIMITED and (records := references.rows(text)):
        return records
    for kind in (irc, whatsapp):
        if text.first_lines and kind.recognises(text.first_lines):
            chat = Chat(text.name, text.name, text.file)
            return documents(kind.messages(text.line_lists(), chat), chat)
    if layout := _table_layout(text, alone):
        tables = DelimitedReader(text, layout).tables()
        if text.has_byte_order_mark and text.head.startswith(b'"'):  # as our own files begin
            from textcomb.inputs.tables.formulas import unguard_table

            tables = map(unguard_table, tables)
        if messages := discord.table_rows(tables, layout.header.cells, text.file):
            return messages
        text.file.refuse_per(_ROW)
        return tables
    return iter(()) if suffix in DELIMITED else plain.rows(text, alone)


def _columnar_tables(stream: IO[bytes], is_arrow: bool) -> Rows:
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


def _is_mail(head: bytes, file: File) -> bool:
    as_prose = file.options.per in ("line", "paragraph") and file.suffix not in MAIL
    return not as_prose and file.suffix not in JSON | DELIMITED and mail.recognises(head, file.suffix)


def _looks_like_json(head: bytes, suffix: str, alone: bool) -> bool:
    opening = head[:200].lstrip()
    if alone and suffix in PLAIN and _JSON_OPENING.match(opening):
        return True
    if suffix in READABLE:
        return opening.startswith(b'{"') and is_json_lines(head)
    return b"".join(opening.split()).startswith((b'{"', b'[{"', b'["'))


def _table_layout(text: TextFile, alone: bool) -> Layout | None:
    head, suffix, options = text.head, text.file.suffix, text.options
    if not head.strip():
        return None
    if suffix in DELIMITED or options.delimiter or options.header_row is not None:
        return find_layout(head, suffix, options)
    # Excel saves tables as .txt too. Among many files, only one with tabs is worth a look.
    if options.per == "file" or options.words or not (alone or b"\t" in head[:200].partition(b"\n")[0]):
        return None
    layout = find_layout(head, suffix, options)
    named = bool(options.text_columns and layout.header.known)
    return layout if named or (layout.is_evident and (alone or layout.header.known)) else None


def _json_rows(text: TextFile) -> Rows:
    opening = text.head[:4096].lstrip()
    spread = opening.startswith((b"[", b"{\n", b"{\r"))  # over several lines, whatever the file's name says
    if (text.file.suffix in (".jsonl", ".ndjson") and not spread) or is_json_lines(text.head):
        text.file.refuse_per(_ROW)
        yield from line_tables(text)
        return
    values = json_values(text)
    rows = list(islice(values, 2))
    if len(rows) == 1 and opening.startswith(b"{"):
        for kind in (discord, telegram, messenger):
            if messages := kind.export_rows(rows[0], text.file):
                yield from messages
                return
        rows = unwrap(rows[0], text.file) or rows
    text.file.refuse_per(_ROW)
    for row in chain(rows, values):
        if isinstance(row, list):
            raise InputError(f"The rows of {text.name} are lists. Give an object or a string for each row.")
        yield as_row(row)
