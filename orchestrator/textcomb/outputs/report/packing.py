"""JSON for the page, with its NumPy arrays packed beside it. `unpack` in assets/data.js is the inverse."""

import base64
from typing import Any

import numpy as np
import orjson
from isal import isal_zlib

_WHOLE_TYPES = ("uint8", "int16", "uint16", "int32", "float64")  # narrowest first
_ALIGNMENT = 8  # bytes; a typed array in JavaScript must start at a multiple of its item size


def pack(contents: Any) -> bytes:
    """Each flat array leaves {"$": [type, offset, length]} in its place. Safe inside a script element."""
    arrays = bytearray()

    def store(array: np.ndarray | np.generic) -> Any:
        if not array.ndim:
            return array.item()
        kind = array.dtype.name
        if array.dtype.kind != "f":
            ends = np.array([array.min(initial=0), array.max(initial=0)], np.int64)
            kind = next(kind for kind in _WHOLE_TYPES if (ends.astype(kind) == ends).all())
        arrays.extend(bytes(-len(arrays) % _ALIGNMENT))
        offset = len(arrays)
        arrays.extend(array.astype(np.dtype(kind).newbyteorder("<")).tobytes())
        return {"$": [kind, offset, array.size]}

    # Only "<" can end a script element or change how it is read.
    body = orjson.dumps(contents, store).replace(b"<", rb"\u003c")
    return b'{"contents":%b,"arrays":"%b"}' % (body, base64.b64encode(isal_zlib.compress(arrays)))
