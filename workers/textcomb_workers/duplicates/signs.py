"""Signs: the symbols that words leave out, but that change what a text says, such as `$`, `-` and emoji."""

import numpy as np

from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.jit import inline, step

_BLANK, _DOLLAR, _OPEN, _CLOSE, _STAR, _COMMA, _DASH, _DOT, _SLASH, _COLON, _SEMICOLON = b" $()*,-./:;"
_ZERO, _NINE, _A, _F, _CARET = b"09AF^"
_MAY_START_SIGN = np.isin(np.arange(256), [*b"$%+<=>-.,*/^:;", 0xC2, 0xC3, 0xE2, 0xF0])

# The first and last of each run of currencies, raised digits, fractions, arrows, mathematics and emoji
_RUNS = ("¢¥", "±³", "¹", "¼¾", "×", "÷", "⁰\u20cf", "⅐\u2bff", "\U0001f000\U0001faff")
_RANGES = tuple((ord(run[0]), ord(run[-1])) for run in _RUNS)


@inline
def is_digit(point: int) -> bool:
    return _ZERO <= point <= _NINE


@inline
def _ascii_sign(before: int, byte: int, after: int, third: int) -> int:
    """The sign that a byte is, given the byte before it and the two after it; else 0."""
    if byte in (_COMMA, _DOT):  # a decimal mark
        return _DOT if is_digit(after) and (is_digit(before) or (byte == _DOT and before <= _BLANK)) else 0
    alone = (before <= _BLANK or before == _STAR) and (after <= _BLANK or after == _STAR)
    if byte == _STAR and alone and third <= _STAR:  # a rating in stars
        return byte
    if byte == _DASH and _A <= before <= _F and after <= _BLANK:  # the grade A-
        return byte
    if byte in (_STAR, _SLASH, _CARET):  # 2*3, 1/2, 2^8
        return byte if is_digit(before) and is_digit(after) else 0
    if byte == _DASH:  # a minus
        opens = before <= _BLANK or before in (_OPEN, _COLON)
        return byte if opens and (is_digit(after) or after == _DOLLAR) else 0
    if byte in (_COLON, _SEMICOLON):  # :) and :-(
        mouth = third if after == _DASH else after
        return mouth if mouth in (_OPEN, _CLOSE) else 0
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
            second = data[at + 1] if at + 1 < stop else _BLANK
            third = data[at + 2] if at + 2 < stop else _BLANK
            if byte < 0x80:
                sign = _ascii_sign(data[at - 1] if at > start else _BLANK, byte, second, third)
            else:
                sign = _wide_sign(byte, second, third, data[min(at + 3, stop - 1)])
            if sign:
                state = (state + np.uint64(sign)) * GOLDEN_RATIO
                state ^= state >> np.uint64(29)
    return state
