"""`read`: from whatever the user gives to a Source."""

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from textcomb.inputs import limits, memory
from textcomb.inputs.chats import attachments, slack
from textcomb.inputs.columns.roles import Roles
from textcomb.inputs.columns.values import records_table
from textcomb.inputs.files.file import READABLE, File, file_errors, format_suffix, printable
from textcomb.inputs.files.finding import STDIN, find_files
from textcomb.inputs.formats import read_file
from textcomb.inputs.notes import Notes
from textcomb.inputs.source import TEXT, ReadOptions, Row, Source, unused_name
from textcomb_workers.errors import InputError

Part = tuple[str, pa.Table, tuple[str, ...]]  # where some rows came from, the rows, and their text if known


def read(inputs: Any, options: ReadOptions | None = None) -> Source:
    """Open paths, a list of texts or dicts, or a pandas, polars, Arrow or NumPy column or table.

    A lone string is a path. Strings in a list are texts, unless every one of them names an existing file
    with an extension that textcomb reads. The first batch is read at once, to settle the columns.
    """
    options = options or ReadOptions()
    notes = Notes()
    if paths := _as_paths(inputs):
        name, parts = _describe(paths), _file_parts(paths, options, notes)
    else:
        name = memory.NAME
        parts = ((name, table, ()) for table in memory.memory_tables(inputs, options))
    roles = Roles(options, notes)

    def batches() -> Iterator[pa.Table]:
        with closing(parts):
            started = False
            for origin, table, text_columns in parts:
                if len(table):
                    table = roles.conform(table, origin, text_columns)
                    if not started:
                        started = True
                        yield table.slice(0, 0)  # taken below, so that the columns are settled on return
                    yield table
        notes.finish()

    stream = batches()
    if next(stream, None) is None:
        advice = " ".join(["Give at least one text.", *notes.sentences])
        raise InputError(f"There are no rows in {name}. {advice}")
    return Source(name, roles.columns, stream, notes.sentences)


def _as_paths(inputs: Any) -> list[Path]:
    if isinstance(inputs, str) and inputs != "-" and not os.path.exists(inputs):  # noqa: PTH110 - never raises
        raise InputError(
            f"The file {inputs[:200]!r} does not exist. A lone string is a path: put texts in a list."
        )
    if isinstance(inputs, str | os.PathLike):
        return [Path(inputs)]
    if isinstance(inputs, list | tuple) and (
        any(isinstance(item, os.PathLike) for item in inputs[:100]) or all(map(_names_a_file, inputs))
    ):
        if not all(isinstance(item, str | os.PathLike) for item in inputs):
            raise InputError("The list mixes paths with other values. Give only paths, or only texts.")
        return [Path(item) for item in inputs]
    return []


def _names_a_file(item: Any) -> bool:
    return isinstance(item, str) and os.path.isfile(item) and format_suffix(item) in READABLE | {".zip"}  # noqa: PTH113


def _describe(paths: list[Path]) -> str:
    names = [STDIN if str(path) == "-" else printable(path.name or path.resolve().name) for path in paths[:3]]
    return ", ".join(names) + (f" and {len(paths) - 3:,} more" if len(paths) > 3 else "")


def _file_parts(paths: list[Path], options: ReadOptions, notes: Notes) -> Generator[Part, None, None]:
    with ExitStack() as stack:
        files = find_files(paths, options, notes, stack)
        channels, files = slack.find_channels(files)
        files = attachments.without_attachments(files)
        alone = len(files) == 1 and not channels
        in_folders = any(file.folder for file in files)
        pieces = (_pieces(file, alone) for file in files)
        for origins, table in _batched(chain.from_iterable(pieces)):
            if not alone:
                table = _with_column(table, "file", [file.name for file in origins])
                if in_folders:
                    table = _with_column(table, "folder", [file.folder for file in origins])
            yield origins[0].name, table, origins[0].text_columns
        messages = ((channel.days[0], row) for channel in channels for row in slack.rows(channel))
        yield from (("the Slack export", table, ()) for _, table in _batched(messages))


def _pieces(file: File, alone: bool) -> Iterator[tuple[File, pa.Table | Row]]:
    with file_errors(file.name):
        yield from ((file, piece) for piece in read_file(file, alone))


def _batched(pieces: Iterable[tuple[File, pa.Table | Row]]) -> Iterator[tuple[list[File], pa.Table]]:
    """Tables, and the file of each row. Single rows are gathered, across files that have the same columns."""
    files: list[File] = []
    rows: list[Row] = []
    size = 0
    for file, piece in chain(pieces, [(None, None)]):
        alike = rows and isinstance(piece, dict) and (file is files[-1] or piece.keys() == rows[-1].keys())
        if rows and (not alike or size > limits.BATCH_BYTES or len(rows) >= limits.BATCH_ROWS):
            with file_errors(files[0].name):
                yield files, records_table(rows, files[0].name, files[0].options)
            files, rows, size = [], [], 0
        if file and isinstance(piece, dict):
            files.append(file)
            rows.append(piece)
            size += sum([len(value) for value in piece.values() if type(value) is str])
        elif file and piece:
            yield [file] * len(piece), piece


def _with_column(table: pa.Table, name: str, values: list[str]) -> pa.Table:
    return table.append_column(unused_name(name, table.column_names), pa.array(values, TEXT))
