"""Word lists take seconds to build, so they are kept as plain arrays in the user's cache folder."""

import os
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import pyarrow as pa

from textcomb_workers import __version__

FORMAT = 5  # raise it with any change to what is built

Arrays = dict[str, Any]  # Arrow strings, and read-only NumPy arrays of one dimension

_loaded: dict[str, Arrays] = {}
_building = threading.RLock()


@cache
def folder() -> Path:
    root = os.environ.get("TEXTCOMB_CACHE") or platformdirs.user_cache_dir("textcomb")
    return Path(root) / f"words-{__version__}-{FORMAT}-{version('wordfreq')}-{version('simplemma')}"


def cached(name: str, build: Callable[[], Arrays]) -> Arrays:
    """The arrays that `build` gives, memory-mapped if some process has built them before."""
    with _building:
        if name not in _loaded:
            path = folder() / f"{name}.arrow"
            try:
                batch = pa.ipc.open_file(pa.memory_map(str(path))).get_batch(0)
            except (OSError, pa.ArrowInvalid):
                batch = _one_row(build())
                _keep(batch, path)
            _loaded[name] = {key: _unwrapped(batch[key].values) for key in batch.schema.names}
        return _loaded[name]


def _one_row(arrays: Arrays) -> pa.RecordBatch:
    """Arrays of different lengths fit in one Arrow file as the cells of a single row."""
    return pa.record_batch(
        {key: pa.LargeListArray.from_arrays([0, len(array)], array) for key, array in arrays.items()}
    )


def _unwrapped(array: pa.Array) -> pa.Array | np.ndarray:
    return array if pa.types.is_large_string(array.type) else array.to_numpy()


def _keep(batch: pa.RecordBatch, path: Path) -> None:
    """The file appears whole or not at all. Without a writable folder, each process builds its own."""
    partial = path.with_suffix(f".{uuid.uuid4().hex}")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                with pa.ipc.new_file(file, batch.schema) as writer:
                    writer.write_batch(batch)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
