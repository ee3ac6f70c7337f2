"""Keeps what was worked out from a stored array, such as its index, for the next call that needs it."""

import weakref
from collections.abc import Callable
from functools import wraps
from typing import TypeVar, TypeVarTuple

import numpy as np

Given = TypeVarTuple("Given")
Value = TypeVar("Value")
_PLAIN = str, int, np.generic


def kept(function: Callable[[*Given], Value]) -> Callable[[*Given], Value]:
    """Like `functools.cache`, but it knows arrays and other objects by identity: nobody may change them.

    A value is freed with the first of them to go, so it must hold no reference to any, nor a view of one.
    """
    values: dict[tuple, tuple[Value, list[weakref.ref]]] = {}

    @wraps(function)
    def look_up(*given: *Given) -> Value:
        key = tuple([item if isinstance(item, _PLAIN) else id(item) for item in given])
        if key not in values:
            objects = [item for item in given if not isinstance(item, _PLAIN)]
            values[key] = function(*given), [weakref.ref(o, lambda _: values.pop(key, None)) for o in objects]
        return values[key][0]

    return look_up
