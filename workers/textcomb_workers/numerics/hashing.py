"""What the kernels' hashes share."""

import numpy as np

# 2**64 divided by the golden ratio. It is odd, so multiplying by it loses no bit, and it sends numbers that
# are close far apart (Fibonacci hashing: Knuth, TAOCP 3, 6.4). The product's high bits are the best mixed.
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
