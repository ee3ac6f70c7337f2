"""The distinct strings among tokens. They are compared eight bytes at a time, so a length costs no branch."""

import numpy as np
import pyarrow as pa

from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.strings import from_utf8

_RECENT_BITS = 15  # at most: 768 kB, which stays in a core's own cache
_A, _Z, _TO_LOWER = *b"AZ", ord("a") - ord("A")
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


@inline
def _eight_bytes(data: np.ndarray, at: int) -> np.uint64:
    """With the first as the lowest. The compiler makes this one load."""
    bits = np.uint64(0)
    for byte in range(8):
        bits |= np.uint64(data[np.uint64(at + byte)]) << np.uint64(8 * byte)
    return bits


def list_forms(data: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> tuple[pa.Array, np.ndarray]:
    """The tokens' strings with A-Z lowered, and each token's place among them (int32).

    A string that was listed lately is not listed again. That leaves Arrow a tenth of them to tell apart.
    """
    lowered, ends = np.empty(lengths.sum(dtype=np.int64), np.uint8), np.zeros(len(starts) + 1, np.int64)
    bits = min(len(starts).bit_length() + 1, _RECENT_BITS)
    forms, recent = np.empty(len(starts), np.int32), np.zeros((1 << bits, 3), np.uint64)
    listed = _list(data, starts, lengths, bits, (recent, lowered, ends, forms))
    return from_utf8(lowered, ends[: listed + 1]), forms


@kernel
def _list(
    data: np.ndarray, starts: np.ndarray, lengths: np.ndarray, bits: int, out: tuple[np.ndarray, ...]
) -> int:
    """A slot of `recent` holds the last token of up to 16 bytes that hashed to it, whole, and its place."""
    (recent, lowered, ends, forms), listed = out, 0
    for token in range(len(starts)):
        start, length = starts[token], lengths[token]
        if length <= 16 and start + 16 <= len(data):
            head = _eight_bytes(data, start) & _FIRST_BYTES[np.uint64(min(length, 8))]
            tail = _eight_bytes(data, start + 8) & _FIRST_BYTES[np.uint64(max(length - 8, 0))]
            slot = (head + tail * GOLDEN_RATIO) * GOLDEN_RATIO >> np.uint64(64 - bits)
            if recent[slot, 0] == head and recent[slot, 1] == tail:
                forms[token] = recent[slot, 2]
                continue
            recent[slot, 0], recent[slot, 1], recent[slot, 2] = head, tail, listed
        for at in range(length):
            byte = data[start + at]
            lowered[ends[listed] + at] = byte + (_TO_LOWER if _A <= byte <= _Z else 0)
        forms[token], ends[listed + 1] = listed, ends[listed] + length
        listed += 1
    return listed
