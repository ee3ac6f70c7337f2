"""Where the rows are in a JSON file that is one object."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from textcomb.inputs.columns.names import TEXT_NAMES, fold
from textcomb.inputs.files.file import File

_MOST_WRAPPER_KEYS = 20  # an object with more is keyed by id, and is no wrapper around a list


def unwrap(document: dict[str, Any], file: File) -> list[Any] | None:
    """The rows in a file that is one object; None if the object is itself a row."""
    values = list(document.values())
    text_names = TEXT_NAMES | {fold(column.partition(".")[0]) for column in file.options.text_columns}
    if isinstance(document.get("columns"), list) and _all(document.get("data"), list):  # pandas, "split"
        return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"]]
    has_text = any(fold(key) in text_names and isinstance(value, str) for key, value in document.items())
    has_rows = any(_all(value, dict) and len(value) > 1 for value in values)
    if has_text and ("text" in document or not has_rows):
        return None
    lists = dict(_record_lists(document, ""))
    if lists:
        key = max(lists, key=lambda key: (key != "schema.fields", len(lists[key])))  # pandas, "table"
        file.notes.count(f"JSON files whose rows were taken from {key!r}", first=file.name)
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
        elif isinstance(value, dict) and not path and len(document) < _MOST_WRAPPER_KEYS:
            yield from _record_lists(value, f"{key}.")
