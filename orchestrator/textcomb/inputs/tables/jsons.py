"""JSON Lines and JSON. Python learns the types from the first lines; Arrow reads all that match them."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa
from pyarrow import json as arrow_json

from textcomb.inputs import limits
from textcomb.inputs.notes import Notes
from textcomb.inputs.source import ReadOptions
from textcomb.inputs.tables.columns import TEXT_NAMES, fold, is_textual
from textcomb.inputs.tables.values import Spelt, records_table, typed_column
from textcomb_workers.errors import InputError

_DECODER = json.JSONDecoder(parse_float=Spelt, strict=False)
_LESSON_BYTES = 64 << 10
_SPACE = re.compile(r"\s*")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")


def is_json_lines(head: bytes) -> bool:
    """Whether the first line is a whole object or string, with more to follow."""
    first, _, rest = head.lstrip().partition(b"\n")
    try:
        return bool(rest.strip()) and isinstance(_DECODER.decode(first.decode()), dict | str)
    except ValueError:
        return False


def _broken(name: str, line: int, error: ValueError, remedy: str = "") -> InputError:
    cause = (
        f"{error.msg.removesuffix(' at')}, column {error.colno:,}"
        if isinstance(error, json.JSONDecodeError)
        else error
    )
    return InputError(f"Line {line:,} of {name} is not valid JSON ({cause}). Mend it{remedy}.")


def line_tables(blocks: Iterable[bytes], name: str, options: ReadOptions, notes: Notes) -> Iterator[pa.Table]:
    schema = None
    line = 1
    for whole in blocks:
        cut = 0 if schema else whole.find(b"\n", _LESSON_BYTES) + 1
        for block in filter(None, (whole[:cut], whole[cut:])):
            table = _parse_alike(block, schema) if schema else None
            if table is None:
                records = list(_parse_lines(block, line, name, options, notes))
                table = _table(records, name, options) if records else None
                schema = _learn(records, table, schema) if records else schema
            line += block.count(b"\n")
            if table is not None and len(table):
                yield table


def _table(records: list[Any], name: str, options: ReadOptions) -> pa.Table:
    return records_table(records, name, partial(is_textual, options=options))


def _learn(records: list[Any], table: pa.Table, known: pa.Schema | None) -> pa.Schema:
    """The types for Arrow to expect. Stating them also keeps it from turning strings into dates."""
    fields = {field.name: field.type for field in known or ()}
    for field in table.schema:
        first = next(
            (r[field.name] for r in records if isinstance(r, dict) and r.get(field.name) is not None), None
        )
        if type(first) is int and not pa.types.is_floating(field.type):
            fields[field.name] = typed_column([first]).type  # an integer has one spelling, even as an id
        elif first is not None or field.name not in fields:
            fields[field.name] = field.type
    return pa.schema(fields)


def _parse_alike(block: bytes, schema: pa.Schema) -> pa.Table | None:
    with suppress(pa.ArrowException):
        table = arrow_json.read_json(
            pa.BufferReader(block),
            arrow_json.ReadOptions(block_size=max(1 << 20, len(block) // 4 + 1)),
            arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        )
        table.validate()
        return table
    return None


def _parse_lines(block: bytes, first: int, name: str, options: ReadOptions, notes: Notes) -> Iterator[Any]:
    for number, raw in enumerate(block.splitlines(), first):
        if line := raw.decode().strip("\ufeff \t"):
            try:
                yield _DECODER.decode(line)
            except ValueError as error:
                if not options.lenient:
                    raise _broken(
                        name, number, error, ", or add --lenient to give such lines empty rows"
                    ) from None
                notes.count("Lines that are not JSON, given empty rows", first=f"{name}, line {number:,}")
                yield {}


def streamed_values(chunks: Iterable[bytes], name: str) -> Iterator[Any]:
    """The items of an array, or of values that follow one another, holding little more than one at a time."""
    texts = codecs.iterdecode(chunks, "utf-8")
    text = next(texts, "")
    at = _skip(_SPACE, text, 0)
    in_array = text.startswith("[", at)
    at, line, more = at + in_array, 1, True
    limit = limits.DOCUMENT_BYTES if in_array else limits.WHOLE_FILE_BYTES
    while True:
        at = _skip(_BETWEEN_ITEMS, text, at)
        if in_array and text.startswith("]", at):
            at, in_array = at + 1, False
            continue
        if at == len(text) and not more and not in_array:
            return
        try:
            value, end = _DECODER.raw_decode(text, at)
            if not more or len(text) - end > 2:  # else it may be the start of a longer number
                yield value
                at = end
                continue
        except ValueError as error:
            position = getattr(error, "pos", at)
            cut_short = len(text) - position < 12 or "Unterminated" in str(error)
            if not more or not cut_short:
                raise _broken(name, line + text.count("\n", 0, position), error) from None
        if len(text) - at > limit:
            raise InputError(
                f"A value in {name} is over {limit >> 20:,} MB, the limit. Save it as JSON Lines."
            )
        line += text.count("\n", 0, at)
        pieces, wanted = [text[at:]], 3 * (len(text) - at)  # growing fourfold keeps the retries cheap
        while wanted >= 0 and (more := bool(piece := next(texts, ""))):
            pieces.append(piece)
            wanted -= len(piece)
        text, at = "".join(pieces), 0
        del pieces


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


def unwrap(document: dict[str, Any], name: str, options: ReadOptions, notes: Notes) -> list[Any] | None:
    """The rows in a file that is one object; None if the object is itself a row."""
    values = list(document.values())
    text_names = TEXT_NAMES | {fold(column.partition(".")[0]) for column in options.text_columns}
    if isinstance(document.get("columns"), list) and _all(document.get("data"), list):  # pandas, "split"
        return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"]]
    has_text = any(fold(key) in text_names and isinstance(value, str) for key, value in document.items())
    has_rows = any(_all(value, dict) and len(value) > 1 for value in values)
    if has_text and ("text" in document or not has_rows):
        return None
    lists = dict(_record_lists(document, ""))
    if lists:
        key = max(lists, key=lambda key: (key != "schema.fields", len(lists[key])))  # pandas, "table"
        notes.count(f"JSON files whose rows were taken from {key!r}", first=name)
        return lists[key]
    if _all(values, list) and len(set(map(len, values))) == 1:  # a list for each column
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if _all(values, dict):
        rows = list(dict.fromkeys(chain.from_iterable(values)))
        if all(map(str.isdigit, rows)) or text_names.intersection(map(fold, document)):  # pandas, "columns"
            return [{column: cells.get(row) for column, cells in document.items()} for row in rows]
        return [{"id": key} | record for key, record in document.items()]
    texts = [key for key, value in document.items() if _all(value, str)]
    if len(texts) == 1 and fold(texts[0]) in text_names | {"data", "documents", "items"}:
        return document[texts[0]]
    if _all(values, str) and "id" not in document:
        return [{"id": key, "text": text} for key, text in document.items()]
    return None


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(value, kind) for value in values)


def _record_lists(document: dict[str, Any], path: str) -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if _all(value, dict):
            yield path + key, value
        elif isinstance(value, dict) and not path and len(document) < 20:
            yield from _record_lists(value, f"{key}.")
