"""How every kernel is compiled.

Kernels are serial and release the GIL: parallelism comes from units, and an OpenMP kernel that ran before a
fork would kill the child.
"""

import hashlib
import inspect
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

# Numba's stubs lack the options that leave out unused wrappers, which would add to the compile time.
_KERNEL: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_STEP: dict[str, Any] = _KERNEL | {"no_cpython_wrapper": True, "_nrt": False}


_PACKAGE = Path(__file__).parents[1]
PREBUILT = _PACKAGE / "prebuilt"  # filled by hatch_build.py
_IMPORT = re.compile(rf"^from {_PACKAGE.name}([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _digest(source: Path) -> str:
    """A hash of a file and of all that it imports from this package, directly or not."""
    text = source.read_text("utf-8")
    digest = hashlib.sha256(text.encode())
    for module, names in _IMPORT.findall(text):
        path = _PACKAGE.joinpath(*module.split("."))
        for imported in [path] if not path.is_dir() else [path / name for name in re.findall(r"\w+", names)]:
            if imported.with_suffix(".py").is_file():
                digest.update(_digest(imported.with_suffix(".py")).encode())
    return digest.hexdigest()[:12]


@cache
def _announce_compiling() -> None:
    logging.getLogger("textcomb.compiling").info(
        "Compiling for this processor. It happens once; later runs start at once."
    )


class _Cache(FunctionCache):
    """Looks among the kernels that came with the package, and then in numba's own cache."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba's own first imports its whole compiler, which takes longer than loading every kernel."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            if found := self._prebuilt(sig, target_context) or self._load_overload(sig, target_context):
                return found
        _announce_compiling()
        return None

    def _prebuilt(self, sig: Any, context: Any) -> Any:
        """None unless it was built from this source, for this processor, by this numba and this Python."""
        if numba.config.BOUNDSCHECK:  # type: ignore[attr-defined]
            return None
        files = IndexDataCacheFile(PREBUILT, self._impl.filename_base, self._impl.locator.get_source_stamp())
        data = files.load(self._index_key(sig, context.codegen()))
        return data and self._impl.rebuild(context, data)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls, once per machine."""
    # Numba's cache sees only a kernel's own file. After an upgrade that changed a step or a constant in
    # another, it would run the old code. It files by name, so the name stands for the imported files too.
    function.__qualname__ += f"_{_digest(Path(inspect.getfile(function)))}"
    compiled: Any = numba.njit(function, nogil=True, **_KERNEL)
    with suppress(RuntimeError):  # with no folder to write a cache in, each process compiles for itself
        compiled._cache = _Cache(function)
    return compiled


def step(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only kernels call. It may neither make nor return an array.

    So it need not count references to the arrays that it is passed, which can cost more than its work.
    """
    return numba.njit(function, **_STEP)


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Like `step`, for a small function in a hot loop: a call would cost more than its body."""
    return numba.njit(function, forceinline=True, **_STEP)
