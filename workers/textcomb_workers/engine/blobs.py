"""Blobs: the typed values that one stage leaves for the next.

A blob is a named tuple or a frozen dataclass, whose fields may be such records in turn, or else one bare
value. Values are NumPy arrays, Arrow arrays or tables, and what JSON can hold. Nobody changes a saved blob.
Stores and the codec see only its `Fields`: a flat dictionary of those values.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, is_dataclass
from functools import cache
from typing import Any, Generic, Protocol, TypeVar, get_args, get_type_hints

import numpy as np

Blob = TypeVar("Blob")
Default = TypeVar("Default")
Fields = dict[str, Any]
Fetch = Callable[[Sequence[str]], Iterator[Fields]]  # gives the blobs of these names, in turn
BARE = "value"  # the one field of a blob that is no record


@dataclass(frozen=True)
class Key(Generic[Blob]):
    """A blob's name and type. A family of blobs shares a key: `GRAPH[3]` names `graph/3`."""

    name: str
    kind: type[Blob]

    def __getitem__(self, part: int) -> "Key[Blob]":
        return Key(f"{self.name}/{part}", self.kind)


class Reader(Protocol):
    """A running unit, or a finished job's blobs."""

    def load(self, key: Key[Blob]) -> Blob: ...


class Blobs(dict[str, Fields]):
    """Blobs in memory, by name."""

    def load(self, key: Key[Blob]) -> Blob:
        return from_fields(key.kind, self[key.name])

    def fetch(self, names: Sequence[str]) -> Iterator[Fields]:
        return map(self.__getitem__, names)

    def get_or(self, key: Key[Blob], default: Default) -> Blob | Default:
        return self.load(key) if key.name in self else default

    def load_all(self, key: Key[Blob]) -> list[Blob]:
        return [self.load(key[part]) for part in range(sum(family(name) == key.name for name in self))]

    def save(self, key: Key[Blob], blob: Blob) -> None:
        self[key.name] = to_fields(blob)

    def only(self, keys: Sequence[Key]) -> "Blobs":
        families = {key.name for key in keys}
        return Blobs({name: fields for name, fields in self.items() if family(name) in families})


def family(blob_name: str) -> str:
    """`tokens/3` belongs to the family `tokens`."""
    return blob_name.partition("/")[0]


def concatenated(blobs: Sequence[Blob]) -> Blob:
    """Records of arrays, joined field by field."""
    kind = type(blobs[0])
    return kind(*(np.concatenate([getattr(blob, name) for blob in blobs]) for name in _layout(kind)))


def to_fields(blob: Any, path: str = "") -> Fields:
    """The fields of an inner record have dotted names, such as `rules.fixes`."""
    if not (layout := _layout(type(blob))):
        return {path or BARE: blob}
    parts = (to_fields(getattr(blob, name), f"{path}.{name}".lstrip(".")) for name in layout)
    return {name: value for part in parts for name, value in part.items()}


def from_fields(kind: type[Blob], fields: Fields, path: str = "") -> Blob:
    if path in fields or not (layout := _layout(kind)):  # an optional record may be None
        return fields[path or BARE]
    return kind(*(from_fields(inner, fields, f"{path}.{name}".lstrip(".")) for name, inner in layout.items()))


def _fields_of(kind: Any) -> dict[str, Any]:
    """The type of each field of a record, without any `| None`. Other types have no fields."""
    if not (is_dataclass(kind) or hasattr(kind, "_fields")):
        return {}
    hints = get_type_hints(kind).items()
    return {name: get_args(hint)[0] if type(None) in get_args(hint) else hint for name, hint in hints}


_layout: Callable[[Any], dict[str, Any]] = cache(_fields_of)
