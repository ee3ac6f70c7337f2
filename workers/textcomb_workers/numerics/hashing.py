"""What the kernels' hashes share."""

import numpy as np

# 2**64 divided by the golden ratio. It is odd, so multiplying by it loses no bit, and it sends numbers that
# are close far apart (Fibonacci hashing: Knuth, TAOCP 3, 6.4). The product's high bits are the best mixed.
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def bucket_of(hashes: np.ndarray, buckets: int) -> np.ndarray:
    """One of so many buckets for each uint64 hash, by its high half."""
    return ((hashes >> np.uint64(32)) * np.uint64(buckets) >> np.uint64(32)).astype(np.uint16)
