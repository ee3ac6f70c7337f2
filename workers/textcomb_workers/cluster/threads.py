"""Spare threads for a unit's work and its transfers."""

import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import psutil


def threaded_map(threads: int, function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    if threads == 1 or _has_memory_limit():
        return list(map(function, items))
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(wait=not isinstance(sys.exception(), KeyboardInterrupt))


def _has_memory_limit() -> bool:
    """Python waits for ever for a thread that meets `ulimit -v` or `-d` while it starts."""
    limits = [getattr(psutil, name) for name in ("RLIMIT_AS", "RLIMIT_DATA") if hasattr(psutil, name)]
    return any(psutil.Process().rlimit(limit)[0] != psutil.RLIM_INFINITY for limit in limits)
