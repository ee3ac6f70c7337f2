"""Vectors of float32 or uint16 for kernels, which LLVM maps to the registers of the CPU that it compiles for.

`+` and `*` work lane by lane, with a vector or a number on the right. Floats round as scalar code does.
Integers are fixed-point: a sum stops at 65,535, and a product is divided by 65,536 and rounded down.
`a >= b` gives a uint64 with one bit for each lane. Loads and stores index the flat array, unchecked.
"""

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

CACHE_LINE = 64
_FLOAT, _INT, _SHORT, _BYTE = ir.FloatType(), ir.IntType(32), ir.IntType(16), ir.IntType(8)
# Defines a numba intrinsic, which kernels call without its first argument.
_instruction: Callable[..., Callable[..., Any]] = intrinsic(prefer_literal=True)


class _X86(NamedTuple):
    """Instructions that LLVM does not reliably find from plain arithmetic. Other CPUs get the arithmetic."""

    width: int  # of a register, in bytes
    byte_products: str  # multiplies bytes, and adds the products in twos
    high_products: str  # multiplies 16-bit words, and keeps the high halves


_X86_BY_FEATURE = {
    "+avx512bw": _X86(64, "llvm.x86.avx512.pmaddubs.w.512", "llvm.x86.avx512.pmulhu.w.512"),
    "+avx2": _X86(32, "llvm.x86.avx2.pmadd.ub.sw", "llvm.x86.avx2.pmulhu.w"),
    "+ssse3": _X86(16, "llvm.x86.ssse3.pmadd.ub.sw.128", "llvm.x86.sse2.pmulhu.w"),
}


def _x86() -> _X86 | None:
    features = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
    return next((x86 for feature, x86 in _X86_BY_FEATURE.items() if feature in features), None)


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
    size = math.prod(shape) * np.dtype(dtype).itemsize
    spare = np.zeros(size + CACHE_LINE, np.uint8)
    skip = -spare.__array_interface__["data"][0] % CACHE_LINE
    return spare[skip : skip + size].view(dtype).reshape(shape)


def _splat(builder: Any, value: Any, count: int) -> Any:
    single = builder.insert_element(ir.VectorType(value.type, count)(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(single, single, ir.VectorType(_INT, count)(None))


def _address(context: Any, builder: Any, signature: Any, values: Any, pointee: Any) -> Any:
    """Of `array[at]`, where these are the first two arguments."""
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    at = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [at]), pointee.as_pointer())


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _pick(builder: Any, left: Any, right: Any, lanes: Iterable[int]) -> Any:
    """These lanes of the two vectors, laid end to end."""
    picked = list(map(int, lanes))
    return builder.shuffle_vector(left, right, ir.VectorType(_INT, len(picked))(picked))


def _by_register(builder: Any, x86: _X86, count: int, make: Callable[[np.ndarray], Any]) -> Any:
    """`count` lanes of uint16, a power of 2, from `make(lanes)` for each register's worth in turn.

    LLVM keeps to this order. With each operation done for all lanes at once, it runs out of registers.
    """
    parts = [make(lanes) for lanes in np.arange(count).reshape(-1, x86.width // 2)]
    while len(parts) > 1:
        lanes = np.arange(2 * parts[0].type.count)
        parts = [_pick(builder, parts[at], parts[at + 1], lanes) for at in range(0, len(parts), 2)]
    return parts[0]


def _define(
    function: Any, floats: Callable[..., Any], integers: Callable[..., Any], result: Any = None
) -> None:
    """Give `function(lanes, lanes or number)` a meaning in kernels, for each kind of lanes."""

    @type_callable(function)
    def typing(context: Any) -> Any:
        return lambda left, right: (result or left) if isinstance(left, Lanes) else None

    @lower_builtin(function, Lanes, Lanes)
    @lower_builtin(function, Lanes, types.Number)
    def lowering(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (lanes, kind), (left, right) = signature.args, values
        if not isinstance(kind, Lanes):
            number = context.cast(builder, right, kind, types.uint16 if lanes.integer else types.float32)
            right = _splat(builder, number, lanes.count)
        return (integers if lanes.integer else floats)(builder, left, right)


def _saturating_add(builder: Any, left: Any, right: Any) -> Any:
    return _call(builder, f"llvm.uadd.sat.v{left.type.count}i16", left.type, left, right)


def _high_product(builder: Any, left: Any, right: Any) -> Any:
    if x86 := _x86():

        def register(lanes: np.ndarray) -> Any:
            operands = [_pick(builder, vector, vector, lanes) for vector in (left, right)]
            return _call(builder, x86.high_products, operands[0].type, *operands)

        return _by_register(builder, x86, left.type.count, register)
    wide = ir.VectorType(_INT, left.type.count)
    product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
    return builder.trunc(builder.lshr(product, wide(16)), left.type)


def _compare(builder: Any, relation: str, left: Any, right: Any) -> Any:
    compare = builder.fcmp_ordered if left.type.element == _FLOAT else builder.icmp_unsigned
    return compare(relation, left, right)


def _at_least(builder: Any, left: Any, right: Any) -> Any:
    bits = builder.bitcast(_compare(builder, ">=", left, right), ir.IntType(left.type.count))
    return builder.zext(bits, ir.IntType(64))


def _minimum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(_compare(builder, "<", left, right), left, right)


def minimum(left: Any, right: Any) -> Any:
    """The smaller of each lane."""
    raise NotImplementedError("only kernels can call this")


_define(operator.add, ir.IRBuilder.fadd, _saturating_add)
_define(operator.mul, ir.IRBuilder.fmul, _high_product)
_define(operator.ge, _at_least, _at_least, types.uint64)
_define(minimum, _minimum, _minimum)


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
def zero_sums(typing: Any, count: Any) -> Any:
    """Lanes of uint16."""
    lanes = Lanes(count.literal_value, integer=True)
    return lanes(count), lambda *_: ir.VectorType(_SHORT, lanes.count)(None)


def _unpacked(count: int, width: int) -> np.ndarray:
    """The order in which x86 unpacks bytes: in each register, every other run of 8, and then the rest."""
    return np.arange(count).reshape(-1, width // 16, 2, 8).swapaxes(1, 2).ravel()


@_instruction
def add_codes(typing: Any, codes: Any, one: Any, other: Any, sums: Any, factors: Any) -> Any:
    """`sums`, with `codes[one + i] * f + codes[other + i] * g` added for each lane i: at most 32,767.

    `factors` holds the bytes f, g, f, g, each under 128: a plain load can then spread them over the lanes.
    The sums are in the order that suits the CPU, until `in_order`.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        count, words = sums.count, values[3].type
        data = context.make_array(codes)(context, builder, values[0]).data
        pointer = ir.VectorType(_BYTE, count).as_pointer()
        rows = [
            builder.load(builder.bitcast(builder.gep(data, [at]), pointer), align=1) for at in values[1:3]
        ]
        if x86 := _x86():
            both = builder.bitcast(
                _splat(builder, values[4], x86.width // 4), ir.VectorType(_BYTE, x86.width)
            )
            order = np.add.outer(_unpacked(count, x86.width), [0, count])

            def register(lanes: np.ndarray) -> Any:
                pairs = _pick(builder, rows[0], rows[1], order[lanes].ravel())
                return _call(builder, x86.byte_products, ir.VectorType(_SHORT, len(lanes)), pairs, both)

            return builder.add(values[3], _by_register(builder, x86, count, register))
        total = values[3]
        for shift, row in zip((0, 8), rows, strict=True):
            factor = _splat(builder, builder.trunc(builder.lshr(values[4], _INT(shift)), _BYTE), count)
            total = builder.add(total, builder.mul(builder.zext(row, words), builder.zext(factor, words)))
        return total

    return sums(codes, types.intp, types.intp, sums, types.uint32), emit


@_instruction
def in_order(typing: Any, sums: Any) -> Any:
    """The sums from `add_codes`, with lane i in place i."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        order = np.argsort(_unpacked(sums.count, x86.width)) if (x86 := _x86()) else np.arange(sums.count)
        return _pick(builder, values[0], values[0], order)

    return sums(sums), emit


@_instruction
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The first lane of a comparison's result, which must not be 0."""
    return types.int64(types.uint64), lambda _, builder, __, values: builder.cttz(values[0], cgutils.true_bit)


@_instruction
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Start to bring `array[at]` into the cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, _BYTE)
        options = _INT(0), _INT(3), _INT(1)  # to read, keep close, data
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *options)

    return types.none(array, at), emit
