"""Clean, compare and map noisy texts, on a laptop or on a Celery cluster."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from textcomb_workers import __version__
from textcomb_workers.errors import BrokerError, InputError, JobFailed, TextcombError

if TYPE_CHECKING:
    from textcomb.api import correct, duplicates, edit, load, run
    from textcomb.detached import JobHandle, attach, jobs, submit
    from textcomb.estimator import TextClusterer as TextClusterer
    from textcomb.inputs.corpus_builder import corpus
    from textcomb.result import Result

# Without TextClusterer, so that `import *` does not need scikit-learn.
__all__ = [
    "BrokerError",
    "InputError",
    "JobFailed",
    "JobHandle",
    "Result",
    "TextcombError",
    "__version__",
    "attach",
    "corpus",
    "correct",
    "duplicates",
    "edit",
    "jobs",
    "load",
    "run",
    "submit",
]

# Imported on first use, so that `textcomb --help` does not wait for NumPy. The rest are in `api`.
_MODULES = {"Result": "result", "corpus": "inputs.corpus_builder", "TextClusterer": "estimator"}
_MODULES |= dict.fromkeys(("JobHandle", "attach", "jobs", "submit"), "detached")


def __getattr__(name: str) -> Any:
    if name not in (*__all__, *_MODULES):
        raise AttributeError(f"module 'textcomb' has no attribute {name!r}")
    return getattr(import_module(f"textcomb.{_MODULES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
