"""Word lists take seconds to build, so they are kept as plain arrays: in the package or the user's cache."""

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

from textcomb_workers import __version__
from textcomb_workers.engine import codec
from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.jit import PREBUILT

FORMAT = 7  # raise it with any change to what is built

Arrays = dict[str, Any]  # Arrow strings, and read-only NumPy arrays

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
            path = folder() / f"{name}.blob"
            arrays = _read(PREBUILT / folder().name / path.name) or _read(path)
            if not arrays:
                arrays = build()
                _keep(arrays, path)
            numeric = {key: frozen(array) for key, array in arrays.items() if isinstance(array, np.ndarray)}
            _loaded[name] = arrays | numeric
        return _loaded[name]


def _read(path: Path) -> Arrays:
    """Nothing, if the file is missing or damaged."""
    with suppress(OSError, ValueError):
        return codec.read_file(path)
    return {}


def _keep(arrays: Arrays, path: Path) -> None:
    """The file appears whole or not at all. Without a writable folder, each process builds its own."""
    partial = path.with_suffix(f".{uuid.uuid4().hex}")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                codec.write_file(file, arrays)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
