"""The fields of a request's JSON, checked as they are read."""

from typing import Any

from textcomb_workers.errors import InputError

_REQUIRED: Any = object()
_KINDS = {str: "a string", int: "a whole number", bool: "true or false", dict: "an object", list: "a list"}


class Fields:
    def __init__(self, given: Any) -> None:
        self.given = _checked("The body", given, dict)

    def one(self, name: str, kind: type, default: Any = _REQUIRED) -> Any:
        if self.given.get(name) is None and default is not _REQUIRED:
            return default
        return _checked(f'"{name}"', self.given.get(name), kind)

    def many(self, name: str, kind: type, default: Any = _REQUIRED) -> Any:
        items = self.one(name, list, default)
        return items and [_checked(f'Each of "{name}"', item, kind) for item in items]


def _checked(what: str, value: Any, kind: type) -> Any:
    if type(value) is not kind or (isinstance(value, int) and abs(value) >= 2**31):
        raise InputError(f"{what} must be {_KINDS[kind]}.")
    return value.encode(errors="replace").decode() if isinstance(value, str) else value  # lone surrogates
