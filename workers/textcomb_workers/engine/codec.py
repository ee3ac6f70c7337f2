"""A blob as bytes, without pickle.

The image of a blob is its values end to end: NumPy arrays as they lie in memory, Arrow values as IPC streams,
the rest as JSON. A value decoded from an image is a view of it, so processes can share one mapped file.
"""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from textcomb_workers.engine.stage import Blob

ALIGNMENT = 64
Field = dict[str, Any]  # name, kind, offset and size in the image; for NumPy also dtype, shape and order


def encode(blob: Blob) -> Iterator[tuple[Field, memoryview]]:
    """Each value's description and bytes. The sizes include no padding; the offsets do."""
    offset = 0
    for name, value in blob.items():
        field, data = _encode_value(value)
        yield field | {"name": name, "offset": offset, "size": len(data)}, data
        offset += -(-len(data) // ALIGNMENT) * ALIGNMENT


def decode(fields: list[Field], image: memoryview) -> Blob:
    """The image must be writable and aligned: numba compiles a kernel anew for an array that is not."""
    return {
        field["name"]: _decode_value(field, image[field["offset"] : field["offset"] + field["size"]])
        for field in fields
    }


def _encode_value(value: Any) -> tuple[Field, memoryview]:
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject or value.dtype.names:
            raise TypeError(f"a blob cannot hold an array of {value.dtype}")
        order: Any = "F" if np.isfortran(value) else "C"
        field = {"kind": "numpy", "dtype": value.dtype.str, "shape": value.shape, "order": order}
        return field, value.ravel(order).view(np.uint8).data
    if isinstance(value, pa.Table):
        return {"kind": "table"}, _stream(value)
    if isinstance(value, pa.ChunkedArray):
        return {"kind": "chunks"}, _stream(pa.table({"": value}))
    if isinstance(value, pa.Array):
        return {"kind": "array"}, _stream(pa.record_batch({"": value}))
    return {"kind": "json"}, memoryview(json.dumps(value, default=np.generic.item).encode())


def _stream(rows: pa.Table | pa.RecordBatch) -> memoryview:
    """Arrow's writer keeps only the part of a buffer that a slice shows."""

    def write(sink: pa.NativeFile) -> pa.NativeFile:
        with pa.ipc.new_stream(sink, rows.schema) as writer:
            writer.write(rows)
        return sink

    # A dry run gives the size, which spares a growing buffer its copies.
    buffer = pa.allocate_buffer(write(pa.MockOutputStream()).size())
    write(pa.FixedSizeBufferWriter(buffer))
    return memoryview(buffer).cast("B")


def _decode_value(field: Field, data: memoryview) -> Any:
    match field["kind"]:
        case "numpy":
            return np.frombuffer(data, field["dtype"]).reshape(field["shape"], order=field["order"])
        case "table":
            return pa.ipc.open_stream(pa.py_buffer(data)).read_all()
        case "chunks":
            return pa.ipc.open_stream(pa.py_buffer(data)).read_all().column(0)
        case "array":
            return pa.ipc.open_stream(pa.py_buffer(data)).read_next_batch().column(0)
    return json.loads(bytes(data))
