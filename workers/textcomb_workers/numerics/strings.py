"""Arrow strings as the flat arrays that kernels take, and back."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa


def utf8(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Bytes (uint8) and offsets (int64, n + 1): string i is `data[offsets[i]:offsets[i + 1]]`. No nulls.

    Both are always read-only, so that numba compiles a kernel for them once.
    """
    if strings.type != pa.large_string():
        strings = strings.cast(pa.large_string())
    _, offset_buffer, data_buffer = strings.buffers()
    data = np.frombuffer(data_buffer or b"", np.uint8)
    offsets = np.frombuffer(offset_buffer or bytes(8), np.int64, len(strings) + 1, 8 * strings.offset)
    data.flags.writeable = offsets.flags.writeable = False
    return data, offsets


def from_utf8(data: np.ndarray, offsets: np.ndarray) -> pa.Array:
    """The inverse of `utf8`, without a copy."""
    return pa.Array.from_buffers(
        pa.large_string(), len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    )


def from_list(strings: Iterable[str]) -> pa.Array:
    return pa.array(strings, pa.large_string())


def code_points(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Like `utf8`, with one uint32 for each character."""
    data, offsets = utf8(strings)
    data = data[offsets[0] : offsets[-1]]
    points = np.frombuffer(bytearray(str(data.data, "utf-8").encode("utf-32-le")), np.uint32)
    continuations = np.flatnonzero((data & 0xC0) == 0x80)
    offsets = offsets - offsets[0]
    return points, offsets - np.searchsorted(continuations, offsets)
