"""Vectors of float32 for kernels, which LLVM maps to the registers of whichever CPU it compiles for.

`+` and `*` work lane by lane, with a vector or a number on the right, and round as scalar code does.
`a >= b` gives a uint64 with one bit for each lane. Loads and stores index the flat array, unchecked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

CACHE_LINE = 64
CODES = 64  # bytes that `add_codes` takes
_FLOAT, _INT, _SHORT = ir.FloatType(), ir.IntType(32), ir.IntType(16)
# Defines a numba intrinsic, which kernels call without its first argument.
_instruction: Callable[..., Callable[..., Any]] = intrinsic(prefer_literal=True)


class Lanes(types.Type):
    def __init__(self, count: int, integer: bool = False) -> None:
        self.count, self.integer = count, integer
        super().__init__(f"Lanes({count}, {'uint16' if integer else 'float32'})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(_SHORT if lanes.integer else _FLOAT, lanes.count))


def aligned_zeros(*shape: int, dtype: Any = np.float32) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    spare = np.zeros(size + CACHE_LINE, np.uint8)
    skip = -spare.ctypes.data % CACHE_LINE
    return spare[skip : skip + size].view(dtype).reshape(shape)


def _splat(builder: Any, value: Any, count: int) -> Any:
    single = builder.insert_element(ir.VectorType(value.type, count)(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(single, single, ir.VectorType(_INT, count)(None))


def _address(context: Any, builder: Any, signature: Any, values: Any, pointee: Any) -> Any:
    """Of `array[at]`, where these are the first two arguments."""
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    at = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [at]), pointee.as_pointer())


def _define(function: Any, emit: Callable[..., Any], result: Any = None) -> None:
    """Give `function(lanes, lanes or number)` a meaning in kernels."""

    @type_callable(function)
    def typing(context: Any) -> Any:
        return lambda left, right: (result or left) if isinstance(left, Lanes) else None

    @lower_builtin(function, Lanes, Lanes)
    @lower_builtin(function, Lanes, types.Number)
    def lowering(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (lanes, kind), (left, right) = signature.args, values
        if not isinstance(kind, Lanes):
            right = _splat(builder, context.cast(builder, right, kind, types.float32), lanes.count)
        return emit(builder, left, right)


def _at_least(builder: Any, left: Any, right: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(">=", left, right), ir.IntType(left.type.count))
    return builder.zext(bits, ir.IntType(64))


def _minimum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


def minimum(left: Any, right: Any) -> Any:
    """The smaller of each lane."""
    raise NotImplementedError("only kernels can call this")


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.ge, _at_least, types.uint64)
_define(minimum, _minimum)


@_instruction
def zeros(typing: Any, count: Any) -> Any:
    return Lanes(count.literal_value)(count), lambda *_: ir.VectorType(_FLOAT, count.literal_value)(None)


@_instruction
def load(typing: Any, array: Any, at: Any, count: Any) -> Any:
    """Lanes of uint16 from such an array; from any other, its words as float32."""
    lanes = Lanes(count.literal_value, integer=array.dtype == types.uint16)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, context.get_value_type(lanes))
        return builder.load(address, align=1)

    return lanes(array, at, count), emit


@_instruction
def store(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, values[2].type), align=1)

    return types.none(array, at, lanes), emit


@_instruction
def add_where(typing: Any, masks: Any, at: Any, bit: Any, lanes: Any, amount: Any) -> Any:
    """`lanes`, with `amount` added in each lane i where the 32 bits `masks[at + i]` have `bit` set."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = ir.VectorType(_INT, lanes.count)
        loaded = builder.load(_address(context, builder, signature, values, words), align=4)
        hits = builder.and_(loaded, _splat(builder, values[2], lanes.count))
        raised = builder.fadd(values[3], _splat(builder, values[4], lanes.count))
        return builder.select(builder.icmp_unsigned("!=", hits, words(None)), raised, values[3])

    return lanes(masks, at, types.uint32, lanes, types.float32), emit


@_instruction
def zero_sums(typing: Any) -> Any:
    """CODES lanes of uint16, for `add_codes`."""
    return Lanes(CODES, integer=True)(), lambda *_: ir.VectorType(_SHORT, CODES)(None)


@_instruction
def add_codes(typing: Any, codes: Any, at: Any, sums: Any, factor: Any) -> Any:
    """`sums`, with `floor(code * factor / 256)` or a little more added in each lane.

    The bytes from `at` are the codes of lanes 0, 32, 1, 33 and so on. They are multiplied as 16-bit words,
    so nothing is unpacked; a low byte can add up to one code's worth to the lane of the high byte beside it.
    `factor` holds its 16 bits twice, since a plain load can then spread it over the lanes.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words, wide = ir.VectorType(_SHORT, CODES // 2), ir.VectorType(_INT, CODES)
        high = builder.load(_address(context, builder, signature, values, words), align=1)
        low = builder.shl(high, words(8))
        both = builder.shuffle_vector(low, high, wide(list(range(CODES))))
        factors = builder.bitcast(_splat(builder, values[3], CODES // 2), both.type)
        products = builder.mul(builder.zext(both, wide), builder.zext(factors, wide))
        return builder.add(values[2], builder.trunc(builder.lshr(products, wide(16)), values[2].type))

    return sums(codes, at, sums, types.uint32), emit


@_instruction
def as_floats(typing: Any, sums: Any) -> Any:
    floats = ir.VectorType(_FLOAT, CODES)
    return Lanes(CODES)(sums), lambda _, builder, signature, values: builder.uitofp(values[0], floats)


@_instruction
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The first lane of a comparison's result, which must not be 0."""
    return types.int64(types.uint64), lambda _, builder, __, values: builder.cttz(values[0], cgutils.true_bit)


@_instruction
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Start to bring `array[at]` into the cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # to read, keep close, data

    return types.none(array, at), emit
