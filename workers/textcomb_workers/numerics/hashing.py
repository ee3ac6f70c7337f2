"""What the kernels' hashes share."""

import numpy as np

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.jit import kernel

# 2**64 divided by the golden ratio. It is odd, so multiplying by it loses no bit, and it sends numbers that
# are close far apart (Fibonacci hashing: Knuth, TAOCP 3, 6.4). The product's high bits are the best mixed.
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def bucket_of(hashes: np.ndarray, buckets: int) -> np.ndarray:
    """One of so many buckets for each uint64 hash, by its high half."""
    return ((hashes >> np.uint64(32)) * np.uint64(buckets) >> np.uint64(32)).astype(np.uint16)


def first_equal(hashes: np.ndarray) -> np.ndarray:
    """int32[n]: for each row of uint64[n, width], the first that equals it."""
    first, slots = np.empty(len(hashes), np.int32), np.zeros(2 << len(hashes).bit_length(), np.int32)
    _first_equal(frozen(hashes), slots, first)
    return first


@kernel
def _first_equal(hashes: np.ndarray, slots: np.ndarray, first: np.ndarray) -> None:
    """`slots` is an open hash table of rows, counted from 1."""
    last = len(slots) - 1
    for row in range(len(hashes)):
        slot = np.int64(hashes[row, 0]) & last
        while slots[slot]:
            same = True
            for word in range(hashes.shape[1]):
                same &= hashes[row, word] == hashes[slots[slot] - 1, word]
            if same:
                break
            slot = slot + 1 & last
        slots[slot] = slots[slot] or row + 1
        first[row] = slots[slot] - 1
