"""Blobs as plain files: `NAME.json`, with `NAME.KEY.npy` and `NAME.KEY.arrow`. Never pickle."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from textcomb_workers.engine.stage import Blob

_MAPPED_BYTES = 1 << 20  # smaller files are read whole, and so are never held open


def write_blob(folder: Path, name: str, blob: Blob) -> None:
    stem = name.replace("/", "-")
    index: dict[str, Any] = {"name": name, "values": {}, "arrays": {}}
    for key, value in blob.items():
        if isinstance(value, np.ndarray):
            index["arrays"][key] = "numpy"
            np.save(folder / f"{stem}.{key}.npy", value, allow_pickle=False)
        elif isinstance(value, pa.Array | pa.Table):
            index["arrays"][key] = "table" if isinstance(value, pa.Table) else "column"
            table = value if isinstance(value, pa.Table) else pa.table({key: value})
            with (
                (folder / f"{stem}.{key}.arrow").open("wb") as file,
                pa.ipc.new_file(file, table.schema) as out,
            ):
                out.write(table)
        else:
            index["values"][key] = value
    (folder / f"{stem}.json").write_text(json.dumps(index), "utf-8")


def read_blobs(indexes: list[Path]) -> dict[str, Blob]:
    """The blobs whose `.json` files these are. Large NumPy arrays are mapped, not read."""
    blobs = {}
    for path in indexes:
        index = json.loads(path.read_bytes())
        arrays = {key: _read_array(path, key, kind) for key, kind in index["arrays"].items()}
        blobs[index["name"]] = index["values"] | arrays
    return blobs


def _read_array(index: Path, key: str, kind: str) -> Any:
    if kind == "numpy":
        path = index.with_suffix(f".{key}.npy")
        # Copy on write: kernels are compiled for writable arrays, and the file must never change.
        return np.asarray(np.load(path, mmap_mode="c" if path.stat().st_size > _MAPPED_BYTES else None))
    table = pa.ipc.open_file(index.with_suffix(f".{key}.arrow").read_bytes()).read_all()
    return table if kind == "table" else table[0].combine_chunks()
