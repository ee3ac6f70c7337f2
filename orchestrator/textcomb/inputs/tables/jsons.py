"""JSON Lines and JSON. Python learns the types from the first lines; Arrow reads all that match them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import json as arrow_json

from textcomb.inputs import limits
from textcomb.inputs.columns.names import is_textual
from textcomb.inputs.columns.values import JsonFloat, records_table, typed_column
from textcomb.inputs.files.text import TextFile
from textcomb.inputs.notes import Notes
from textcomb.inputs.source import as_row
from textcomb_workers.errors import InputError

_DECODER = json.JSONDecoder(parse_float=JsonFloat, strict=False)
_TYPE_SAMPLE_BYTES = 64 << 10
_VALUE_START = re.compile(r"[^\s,]")
# Until 2024 Telegram wrote control characters as \x01, which JSON lacks.
_HEX_ESCAPE = re.compile(r"(\\\\)|\\x(?=[0-9a-fA-F]{2})")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_DEEPEST = 5000  # ijson's memory grows with the square of the nesting


def is_json_lines(head: bytes) -> bool:
    """Whether the first line is a whole object or string, with more to follow."""
    first, _, rest = head.lstrip().partition(b"\n")
    try:
        return bool(rest.strip()) and isinstance(_DECODER.decode(first.decode()), dict | str)
    except ValueError:
        return False


def _broken(name: str, line: int, error: ValueError, remedy: str = "") -> InputError:
    cause = str(error)
    if isinstance(error, json.JSONDecodeError):
        cause = f"{error.msg.removesuffix(' at')}, column {error.colno:,}"
    return InputError(f"Line {line:,} of {name} is not valid JSON ({cause}). Mend it{remedy}.")


def line_tables(text: TextFile) -> Iterator[pa.Table]:
    schema = None
    line = 1
    for whole in text.blocks():
        cut = 0 if schema else whole.find(b"\n", _TYPE_SAMPLE_BYTES) + 1
        for block in filter(None, (whole[:cut], whole[cut:])):
            table = _parse_with_types(block, schema) if schema else None
            if table is None:
                records = list(_parse_lines(block, line, text))
                table = records_table(records, text.name, text.options) if records else None
                schema = _learn_types(records, table, schema) if records else schema
            line += block.count(b"\n")
            if table is not None and len(table):
                yield table


def _learn_types(records: list[Any], table: pa.Table, known: pa.Schema | None) -> pa.Schema:
    """The types for Arrow to expect. Stating them also keeps it from turning strings into dates."""
    fields = {field.name: field.type for field in known or ()}
    for field in table.schema:
        values = (record.get(field.name) for record in records if isinstance(record, dict))
        first = next((value for value in values if value is not None), None)
        if type(first) is int and not pa.types.is_floating(field.type):
            fields[field.name] = typed_column([first]).type  # an integer has one spelling, even as an id
        elif first is not None or field.name not in fields:
            fields[field.name] = field.type
    return pa.schema(fields)


def _parse_with_types(block: bytes, schema: pa.Schema) -> pa.Table | None:
    with suppress(pa.ArrowException):
        table = arrow_json.read_json(
            pa.BufferReader(block),
            arrow_json.ReadOptions(block_size=max(1 << 20, len(block) // 4 + 1)),
            arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        )
        table.validate()
        return table
    return None


def _parse_lines(block: bytes, first: int, text: TextFile) -> Iterator[Any]:
    for number, raw in enumerate(block.splitlines(), first):
        if line := raw.decode().strip("\ufeff \t"):
            try:
                yield _DECODER.decode(line)
            except ValueError as error:
                if not text.options.lenient:
                    remedy = ", or add --lenient to give such lines empty rows"
                    raise _broken(text.name, number, error, remedy) from None
                where = f"{text.name}, line {number:,}"
                text.notes.count("Lines that are not JSON, given empty rows", first=where)
                yield {}


def json_values(text: TextFile) -> Iterator[Any]:
    """The items of an array, or values that follow one another.

    An array of more than one batch is streamed by ijson, which takes only strict JSON. The standard parser
    holds the whole file, but forgives NaN and control characters and keeps the spelling of numbers, so it
    takes over wherever those matter.
    """
    streamed = 0
    if text.is_long and text.head.lstrip().startswith(b"["):
        import ijson

        items = ijson.sendable_list()
        parser = ijson.items_coro(items, "item", use_float=True, multiple_values=True)
        with suppress(ijson.JSONError, UnicodeDecodeError):
            for chunk in text.chunks:
                if _nesting(chunk) > _DEEPEST:
                    break
                parser.send(chunk)
                if not items and len(chunk) >= limits.BATCH_BYTES:  # it is slow on an item this long
                    break
                if _has_float_as_text(items, text):
                    break
                streamed += len(items)
                yield from items
                items.clear()
            else:
                parser.close()
                return
        text = TextFile(replace(text.file, notes=Notes()))
    yield from islice(parse_whole(text.whole(), text.name), streamed, None)


def _has_float_as_text(items: list[Any], text: TextFile) -> bool:
    """As floats, the ids 1.1 and 1.10 would be the same."""
    records = list(map(as_row, items))
    keys = [key for key in set(chain.from_iterable(records)) if is_textual(key, text.options)]
    return any(float in {type(record.get(key)) for record in records} for key in keys)


def _nesting(chunk: bytes) -> int:
    brackets = np.frombuffer(chunk.translate(None, _NOT_BRACKETS), np.uint8)
    return np.where(np.isin(brackets, list(b"[{")), 1, -1).cumsum().max(initial=0)


def parse_whole(content: str, name: str) -> Iterator[Any]:
    """What `json_values` gives, from text in memory."""
    if "\\x" in content:
        content = _HEX_ESCAPE.sub(lambda found: found[1] or r"\u00", content)
    end = 0
    while start := _VALUE_START.search(content, end):
        try:
            value, end = _DECODER.raw_decode(content, start.start())
        except ValueError as error:
            raise _broken(name, getattr(error, "lineno", 1), error) from None
        yield from value if isinstance(value, list) else [value]
