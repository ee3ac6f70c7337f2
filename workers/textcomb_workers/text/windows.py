"""Search 64 bytes at once, in a kernel, with the vector instructions of whichever CPU it is compiled for.

A search gives a uint64 with a bit for each byte of the window, the first as the lowest. Arithmetic on such
masks takes the place of a branch for each byte, which text makes unpredictable (as in simdjson).
"""

import re
from functools import reduce
from itertools import groupby
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from textcomb_workers.numerics.edit_distance import popcount
from textcomb_workers.numerics.jit import inline

WIDTH = 64
_BYTE, _MASK = ir.IntType(8), ir.IntType(WIDTH)
_VECTOR = ir.VectorType(_BYTE, WIDTH)
_ONE = np.uint64(1)
_instruction: Any = intrinsic  # kernels call what it defines without the first argument


class Window(types.Type):
    def __init__(self) -> None:
        super().__init__("Window")


@register_model(Window)
class _WindowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, window: Window) -> None:
        super().__init__(manager, window, _VECTOR)


@_instruction
def window_at(_: Any, data: Any, at: Any) -> Any:
    """The bytes from `data[at]` on, with zeros past its end. `at` is at most its length."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, values[0])
        source, left = builder.gep(array.data, [values[1]]), builder.sub(array.nitems, values[1])
        padded = cgutils.alloca_once(builder, _VECTOR)
        near_end = builder.icmp_signed("<", left, left.type(WIDTH))
        with builder.if_then(near_end, likely=False):
            builder.store(_VECTOR(None), padded)
            cgutils.raw_memcpy(builder, padded, source, left, 1)
        return builder.load(builder.select(near_end, padded, builder.bitcast(source, padded.type)), align=1)

    return Window()(data, types.int64), emit


def finder(pattern: str) -> Any:
    """A function for kernels, from a window to the bytes at which a match of `pattern` ends.

    The pattern is a regular expression on bytes, with only characters, classes and `|`.
    """

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return _ends(builder, values[0], pattern)

    return _instruction(lambda _, window: (types.uint64(window), emit))


def tester(patterns: dict[int, str]) -> Any:
    """A function from a window and a mask to the sum of the keys whose pattern ends within that mask."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        total = _MASK(0)
        for key, pattern in patterns.items():
            ends = builder.and_(_ends(builder, values[0], pattern), values[1])
            found = builder.zext(builder.icmp_unsigned("!=", ends, _MASK(0)), _MASK)
            total = builder.add(total, builder.mul(found, _MASK(key)))
        return total

    return _instruction(lambda _, window, mask: (types.int64(window, types.uint64), emit))


def _ends(builder: Any, window: Any, pattern: str) -> Any:
    found, ends = _MASK(0), None
    for part in re.findall(r"\[(?:\\.|[^\]])+\]|\\x..|\\.|.", pattern + "|"):
        if part == "|":
            found, ends = builder.or_(found, ends), None
        else:
            here = _in_class(builder, window, part)
            ends = here if ends is None else builder.and_(builder.shl(ends, _MASK(1)), here)
    return found


def _in_class(builder: Any, window: Any, part: str) -> Any:
    """One subtraction and one comparison for each run of consecutive bytes in the class."""
    members = b"".join(re.findall(part.encode(), bytes(range(256))))
    tests = []
    for _, run in groupby(enumerate(members), lambda member: member[1] - member[0]):
        values = [byte for _, byte in run]
        above = builder.sub(window, _VECTOR([values[0]] * WIDTH))
        tests.append(builder.icmp_unsigned("<=", above, _VECTOR([len(values) - 1] * WIDTH)))
    return builder.bitcast(reduce(builder.or_, tests), _MASK)


@_instruction
def differing(_: Any, one: Any, other: Any) -> Any:
    """The bytes in which two windows differ."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.bitcast(builder.icmp_unsigned("!=", *values), _MASK)

    return types.uint64(one, other), emit


@_instruction
def first_bit(_: Any, mask: Any) -> Any:
    """The place of the lowest bit; WIDTH if there is none."""
    return types.int64(types.uint64), lambda _, builder, __, args: builder.cttz(args[0], cgutils.false_bit)


@_instruction
def bits_after_last(_: Any, mask: Any) -> Any:
    """How many places lie above the highest bit; WIDTH if there is none."""
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctlz(args[0], cgutils.false_bit)


@inline
def below(place: int) -> np.uint64:
    """The mask of a window's first bytes. `place` is not negative."""
    return ~np.uint64(0) if place >= WIDTH else (_ONE << np.uint64(place)) - _ONE


@inline
def nth_bit(mask: np.uint64, nth: int) -> int:
    """The place of a bit, counted from 1, by bisection. The last place if there are fewer."""
    place, half = 0, WIDTH // 2
    while half:
        place += half * (popcount(mask & below(place + half)) < nth)
        half >>= 1
    return place
