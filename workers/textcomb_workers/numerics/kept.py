"""Keeps what was worked out from a stored array, such as its index, for the next call that needs it."""

import weakref
from collections.abc import Callable
from functools import wraps
from typing import TypeVar, TypeVarTuple

import numpy as np
import pyarrow as pa

Given = TypeVarTuple("Given")
Value = TypeVar("Value")
_ARRAYS = np.ndarray, pa.Array


def kept(function: Callable[[*Given], Value]) -> Callable[[*Given], Value]:
    """Like `functools.cache`, with arrays known by their identity. Nobody may change them, as with a blob's.

    A value is freed with the first of its arrays to go, so it must hold no reference to any, nor a view.
    """
    values: dict[tuple, tuple[Value, list[weakref.ref]]] = {}

    @wraps(function)
    def look_up(*given: *Given) -> Value:
        key = tuple([id(item) if isinstance(item, _ARRAYS) else item for item in given])
        if key not in values:
            arrays = [item for item in given if isinstance(item, _ARRAYS)]
            values[key] = function(*given), [weakref.ref(a, lambda _: values.pop(key, None)) for a in arrays]
        return values[key][0]

    return look_up
