"""Progress, as events that both executors send."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    phase: str
    fraction: float | None  # of this phase; None while its size is unknown
    detail: str = ""


Listener = Callable[[Progress], None]


def ignore(event: Progress) -> None:
    """The listener of a job that nobody watches."""
