"""Compresses a part of a blob where that pays, judging by a sample of it."""

from typing import Literal

import numpy as np
import pyarrow as pa

SAMPLE_BYTES = 1 << 14
LEAST_BYTES = 512  # a smaller sample is not worth the call
WORTHWHILE = 0.75  # a part whose sample does not shrink to this share is stored as it is
REPETITIVE = 0.3  # below this share, zstd alone is both fast and small

# "halves" is for ids, which make up most of a job's bytes. Their low 16 bits are close to noise and their
# high 16 close to zero, so leaving the low ones as they are gives nearly zstd's size in far less time.
Method = Literal["none", "zstd", "halves"]


def compress(part: memoryview, dtype: str | None) -> tuple[Method, memoryview]:
    """`dtype` is that of the NumPy array which the part is from, if any."""
    sample = part[len(part) // 2 :][:SAMPLE_BYTES]
    share = len(_zstd(sample)) / len(sample) if len(sample) > LEAST_BYTES else 1
    if share >= WORTHWHILE:
        return "none", part
    if share > REPETITIVE and dtype in ("<i4", "<u4"):
        ids = np.frombuffer(part, "<u4")
        return "halves", memoryview(b"".join((ids.astype("<u2").data, _zstd((ids >> 16).astype("<u2").data))))
    return "zstd", _zstd(part)


def decompress(method: Method, stored: bytes, size: int) -> memoryview:
    if method == "halves":
        high = decompress("zstd", stored[size // 2 :], size // 2)
        ids = np.frombuffer(high, "<u2").astype("<u4")
        ids <<= 16
        ids |= np.frombuffer(stored, "<u2", size // 4)
        return ids.data.cast("B")
    return memoryview(pa.decompress(stored, size, "zstd") if method == "zstd" else stored).cast("B")


def _zstd(data: memoryview) -> memoryview:
    return memoryview(pa.Codec("zstd", 1).compress(data.cast("B"))).cast("B")
