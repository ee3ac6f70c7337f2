"""Keeps what was worked out from a stored array, such as its index, for the next call that needs it."""

import weakref
from collections.abc import Callable
from functools import wraps
from typing import TypeVar, TypeVarTuple

Arrays = TypeVarTuple("Arrays")
Value = TypeVar("Value")


def kept(function: Callable[[*Arrays], Value]) -> Callable[[*Arrays], Value]:
    """Cache a function of NumPy or Arrow arrays that nobody changes, such as a blob's, by their identity.

    A value is freed with the first of its arrays to go, so it must hold no reference to any, nor a view.
    """
    values: dict[tuple[int, ...], tuple[Value, list[weakref.ref]]] = {}

    @wraps(function)
    def look_up(*arrays: *Arrays) -> Value:
        key = tuple(map(id, arrays))
        if key not in values:
            watchers = [weakref.ref(array, lambda _: values.pop(key, None)) for array in arrays]
            values[key] = function(*arrays), watchers
        return values[key][0]

    return look_up
