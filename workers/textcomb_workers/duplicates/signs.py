"""Signs: the symbols that words leave out, but that change what a text says, such as `$`, `-` and emoji."""

import numpy as np

from textcomb_workers.numerics.jit import inline, step

_MAY_START_SIGN = np.isin(np.arange(256), [*b"$%+<=>-.,*/^:;", 0xC2, 0xC3, 0xE2, 0xF0])

# The first and last of each run of currencies, raised digits, fractions, arrows, mathematics and emoji
_RUNS = ("¢¥", "±³", "¹", "¼¾", "×", "÷", "⁰\u20cf", "⅐\u2bff", "\U0001f000\U0001faff")
_RANGES = tuple((ord(run[0]), ord(run[-1])) for run in _RUNS)


@inline
def _ascii_sign(before: int, byte: int, after: int, third: int) -> int:
    after_digit, before_digit = 48 <= before <= 57, 48 <= after <= 57
    if byte == 44 or byte == 46:  # a decimal mark
        return 46 if before_digit and (after_digit or (byte == 46 and before <= 32)) else 0
    if byte == 42 and (before <= 32 or before == 42) and (after <= 32 or after == 42) and third <= 42:
        return 42  # a rating in stars
    if byte == 45 and 65 <= before <= 70 and after <= 32:
        return 45  # the grade A-
    if byte == 42 or byte == 47 or byte == 94:  # 2*3, 1/2, 2^8
        return byte if after_digit and before_digit else 0
    if byte == 45:  # a minus
        return 45 if (before_digit or after == 36) and (before <= 32 or before == 40 or before == 58) else 0
    if byte == 58 or byte == 59:  # :) and :-(
        mouth = third if after == 45 else after
        return mouth if mouth == 40 or mouth == 41 else 0
    return byte


@inline
def _wide_sign(lead: int, second: int, third: int, fourth: int) -> int:
    """The code point of a UTF-8 character if it is a sign, else 0."""
    length = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    padded = (lead & 0x7F >> length) << 18 | (second & 0x3F) << 12 | (third & 0x3F) << 6 | fourth & 0x3F
    point = padded >> 6 * (4 - length)
    for low, high in _RANGES:
        if low <= point <= high:
            return point
    return 0


@step
def hash_signs(data: np.ndarray, start: int, stop: int) -> np.uint64:
    """A hash of the signs in some UTF-8 bytes, in their order; 0 for none."""
    state = np.uint64(0)
    for at in range(start, stop):
        byte = data[np.uint64(at)]
        if _MAY_START_SIGN[byte]:
            second, third = data[at + 1] if at + 1 < stop else 32, data[at + 2] if at + 2 < stop else 32
            if byte < 0x80:
                sign = _ascii_sign(data[at - 1] if at > start else 32, byte, second, third)
            else:
                sign = _wide_sign(byte, second, third, data[min(at + 3, stop - 1)])
            if sign:
                state = (state + np.uint64(sign)) * np.uint64(0x9E3779B97F4A7C15)
                state ^= state >> np.uint64(29)
    return state
