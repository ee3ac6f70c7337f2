"""A blob as bytes, without pickle: for Redis, the result folder and the caches.

The image of a blob is its values end to end: NumPy arrays as they lie in memory, Arrow values as IPC streams,
the rest as JSON. A value decoded from an image is a view of it, so processes can share one mapped file.
A file holds the image, then its entries as JSON, then the size of the image.
"""

import json
import mmap
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from textcomb_workers.engine.blobs import Fields

ALIGNMENT = 64
# Smaller files are read whole, and so are never held open. So are all on Windows, where a file that is
# mapped cannot be replaced.
MAPPED_BYTES = sys.maxsize if sys.platform == "win32" else 1 << 20
_SIZE_BYTES = 8
# Of a field: name, kind, offset and size in the image; for NumPy also dtype, shape and order.
Entry = dict[str, Any]


def encode(blob: Fields) -> Iterator[tuple[Entry, memoryview]]:
    """Each value's description and bytes. The sizes include no padding; the offsets do."""
    offset = 0
    for name, value in blob.items():
        entry, data = _encode_value(value)
        yield entry | {"name": name, "offset": offset, "size": len(data)}, data
        offset += -(-len(data) // ALIGNMENT) * ALIGNMENT


def decode(entries: list[Entry], image: memoryview) -> Fields:
    """The image must be writable and aligned: numba compiles a kernel anew for an array that is not."""
    return {
        entry["name"]: _decode_value(entry, image[entry["offset"] : entry["offset"] + entry["size"]])
        for entry in entries
    }


def write_file(file: BinaryIO, blob: Fields) -> None:
    file.writelines(file_contents(blob))


def file_contents(blob: Fields) -> Iterator[memoryview]:
    entries, size = [], 0
    for entry, data in encode(blob):
        yield from (memoryview(bytes(entry["offset"] - size)), data)
        entries.append(entry)
        size = entry["offset"] + entry["size"]
    yield trailer(entries, size)


def trailer(entries: list[Entry], size: int) -> memoryview:
    """What follows an image of this size in a file."""
    return memoryview(json.dumps(entries).encode() + size.to_bytes(_SIZE_BYTES))


def read_file(path: Path) -> Fields:
    return from_file_bytes(file_bytes(path))


def file_bytes(path: Path) -> memoryview:
    """A large file is mapped copy-on-write, so it never changes."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        if size > MAPPED_BYTES:
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        image = np.frombuffer(pa.allocate_buffer(size), np.uint8).data
        file.readinto(image)
        return image


def from_file_bytes(image: memoryview) -> Fields:
    size = int.from_bytes(image[-_SIZE_BYTES:])
    return decode(json.loads(bytes(image[size:-_SIZE_BYTES])), image)


def _encode_value(value: Any) -> tuple[Entry, memoryview]:
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject or value.dtype.names:
            raise TypeError(f"a blob cannot hold an array of {value.dtype}")
        order: Any = "F" if np.isfortran(value) else "C"
        entry = {"kind": "numpy", "dtype": value.dtype.str, "shape": value.shape, "order": order}
        return entry, value.ravel(order).view(np.uint8).data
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


def _decode_value(entry: Entry, data: memoryview) -> Any:
    match entry["kind"]:
        case "numpy":
            return np.frombuffer(data, entry["dtype"]).reshape(entry["shape"], order=entry["order"])
        case "table":
            return pa.ipc.open_stream(pa.py_buffer(data)).read_all()
        case "chunks":
            return pa.ipc.open_stream(pa.py_buffer(data)).read_all().column(0)
        case "array":
            return pa.ipc.open_stream(pa.py_buffer(data)).read_next_batch().column(0)
    return json.loads(bytes(data))
