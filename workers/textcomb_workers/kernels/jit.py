"""How every kernel is compiled.

Kernels are serial and release the GIL: parallelism comes from units, and an OpenMP kernel that ran before a
fork would kill the child. Numba's cache does not notice an edit to a step in another file: `make clean`.
"""

from collections.abc import Callable
from typing import Any

import numba

# Numba's stubs lack the options that leave out unused wrappers, which would add to the compile time.
_KERNEL: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_STEP: dict[str, Any] = _KERNEL | {"no_cpython_wrapper": True}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls, once per machine."""
    return numba.njit(function, cache=True, nogil=True, **_KERNEL)


def step(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only kernels call."""
    return numba.njit(function, **_STEP)


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Like `step`, for a small function in a hot loop: a call would cost more than its body."""
    return numba.njit(function, forceinline=True, **_STEP)
