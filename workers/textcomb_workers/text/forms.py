"""The tokeniser's inner loops. They take eight bytes at a time, so that a word's length costs no branch."""

import numpy as np
import pyarrow as pa

from textcomb_workers.numerics.edit_distance import popcount
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.strings import from_utf8

_MEMORY_BITS = 15  # 768 kB, which stays in a core's own cache
_ONES = 0x0101010101010101
_TOPS, _LOWS = np.uint64(0x80 * _ONES), np.uint64(0x7F * _ONES)
_FROM_A, _PAST_Z = np.uint64((0x80 - ord("a")) * _ONES), np.uint64((0x7F - ord("z")) * _ONES)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_MIX = np.uint64(0x9E3779B97F4A7C15)


@inline
def _eight_bytes(data: np.ndarray, at: int) -> np.uint64:
    """With the first as the lowest. The compiler makes this one load."""
    bits = np.uint64(0)
    for byte in range(8):
        bits |= np.uint64(data[np.uint64(at + byte)]) << np.uint64(8 * byte)
    return bits


@inline
def past_small_letters(data: np.ndarray, at: int) -> int:
    """The first byte from `at` on that is not a-z, or one of the last seven."""
    while at + 8 <= len(data):
        bits = _eight_bytes(data, at)
        low = bits & _LOWS
        others = (bits | ~(low + _FROM_A) | low + _PAST_Z) & _TOPS
        if others:
            return at + popcount(~others & others - np.uint64(1)) // 8  # the bits below the lowest
        at += 8
    return at


def list_forms(data: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> tuple[pa.Array, np.ndarray]:
    """The tokens' strings with A-Z lowered, and each token's place among them (int32).

    A string that was listed lately is not listed again. That leaves Arrow a tenth of them to tell apart.
    """
    spelt, ends = np.empty(lengths.sum(dtype=np.int64), np.uint8), np.zeros(len(starts) + 1, np.int64)
    forms, memory = np.empty(len(starts), np.int32), np.zeros((1 << _MEMORY_BITS, 3), np.uint64)
    listed = _list(data, starts, lengths, memory, spelt, ends, forms)
    return from_utf8(spelt, ends[: listed + 1]), forms


@kernel
def _list(
    data: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    memory: np.ndarray,
    spelt: np.ndarray,
    ends: np.ndarray,
    forms: np.ndarray,
) -> int:
    """A slot of `memory` holds the last token of up to 16 bytes that hashed to it, whole, and its place."""
    listed = 0
    for token in range(len(starts)):
        start, length = starts[token], lengths[token]
        if length <= 16 and start + 16 <= len(data):
            head = _eight_bytes(data, start) & _FIRST_BYTES[np.uint64(min(length, 8))]
            tail = _eight_bytes(data, start + 8) & _FIRST_BYTES[np.uint64(max(length - 8, 0))]
            slot = (head + tail * _MIX) * _MIX >> np.uint64(64 - _MEMORY_BITS)
            if memory[slot, 0] == head and memory[slot, 1] == tail:
                forms[token] = memory[slot, 2]
                continue
            memory[slot, 0], memory[slot, 1], memory[slot, 2] = head, tail, listed
        for at in range(length):
            byte = data[start + at]
            spelt[ends[listed] + at] = byte | (32 if 65 <= byte <= 90 else 0)
        forms[token], ends[listed + 1] = listed, ends[listed] + length
        listed += 1
    return listed
