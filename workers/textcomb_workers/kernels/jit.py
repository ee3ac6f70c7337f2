"""How every kernel is compiled.

Kernels are serial and release the GIL: parallelism comes from units, and an OpenMP kernel that ran before a
fork would kill the child. Numba's cache does not notice an edit to a step in another file: `make clean`.
"""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls, once per machine."""
    return numba.njit(function, cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)


def step(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only kernels call. Having no Python wrapper, it compiles faster."""
    return numba.njit(function, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Like `step`, for a small function in a hot loop: a call would cost more than its body."""
    return numba.njit(
        function, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True
    )
