"""`read`: from whatever the user gives to a Source."""

import os
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from textcomb.inputs import chats, limits, memory
from textcomb.inputs.files import READABLE, STDIN, File, find_files, format_suffix, printable, reading
from textcomb.inputs.formats import Piece, read_file
from textcomb.inputs.notes import Notes
from textcomb.inputs.source import TEXT, ReadOptions, Source, unused_name
from textcomb.inputs.tables.columns import Roles, is_textual
from textcomb.inputs.tables.values import records_table
from textcomb_workers.errors import InputError

Part = tuple[str, pa.Table]  # where some rows came from, and the rows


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
        name, parts = memory.NAME, ((memory.NAME, table) for table in memory.memory_tables(inputs, options))
    roles = Roles(options, notes)

    def batches() -> Iterator[pa.Table]:
        with closing(parts):
            started = False
            for origin, table in parts:
                if len(table):
                    table = roles.conform(table, origin)
                    if not started:
                        started = True
                        yield table.slice(0, 0)  # taken below
                    yield table
        notes.finish()

    stream = batches()
    if next(stream, None) is None:
        raise InputError(
            " ".join([f"There are no rows in {name}. Give at least one text.", *notes.sentences])
        )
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
    return isinstance(item, str) and format_suffix(item) in READABLE | {".zip"} and os.path.isfile(item)  # noqa: PTH113


def _describe(paths: list[Path]) -> str:
    names = [STDIN if str(path) == "-" else printable(path.name or path.resolve().name) for path in paths[:3]]
    return ", ".join(names) + (f" and {len(paths) - 3:,} more" if len(paths) > 3 else "")


def _file_parts(paths: list[Path], options: ReadOptions, notes: Notes) -> Generator[Part, None, None]:
    with ExitStack() as stack:
        files = find_files(paths, notes, stack)
        channels, files = chats.find_slack(files)
        alone = len(files) == 1 and not channels
        batcher = _Batcher(options, not alone, any(file.folder for file in files))
        for file in files:
            with reading(file.name):
                for piece in read_file(file, alone, options, notes):
                    yield from batcher.add(piece, file)
        for channel in channels:
            for row in chats.slack_rows(channel, options, notes):
                yield from batcher.add(row, None)
        with reading(_describe(paths)):
            yield from batcher.flush()


class _Batcher:
    """Gathers single rows into tables, across files, and says in each row which file it came from."""

    def __init__(self, options: ReadOptions, name_files: bool, name_folders: bool) -> None:
        self._is_textual = partial(is_textual, options=options)
        self._name_files, self._name_folders = name_files, name_files and name_folders
        self._rows: list[dict[str, Any]] = []
        self._files: list[File | None] = []
        self._size = 0

    def add(self, piece: Piece, file: File | None) -> list[Part]:
        if not isinstance(piece, dict):
            assert file
            return [*self.flush(), (file.name, self._with_origin(piece, [file] * len(piece)))]
        unlike = self._rows and file is not self._files[-1] and piece.keys() != self._rows[-1].keys()
        full = self._size > limits.BATCH_BYTES or len(self._rows) >= limits.BATCH_ROWS
        parts = self.flush() if unlike or full else []
        self._rows.append(piece)
        self._files.append(file)
        self._size += sum([len(value) for value in piece.values() if type(value) is str])
        return parts

    def flush(self) -> list[Part]:
        if not self._rows:
            return []
        origin = self._files[0].name if self._files[0] else "the Slack export"
        table = self._with_origin(records_table(self._rows, origin, self._is_textual), self._files)
        self._rows, self._files, self._size = [], [], 0
        return [(origin, table)]

    def _with_origin(self, table: pa.Table, files: list[Any]) -> pa.Table:
        if self._name_files and files and files[0]:
            names = pa.array([file.name for file in files], TEXT)
            table = table.append_column(unused_name("file", table.column_names), names)
            if self._name_folders:
                folders = pa.array([file.folder for file in files], TEXT)
                table = table.append_column(unused_name("folder", table.column_names), folders)
        return table
