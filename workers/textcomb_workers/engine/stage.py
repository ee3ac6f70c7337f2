"""What a stage is, and all that one of its units can see and do."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from textcomb_workers.engine.job import Job
from textcomb_workers.errors import Cancelled
from textcomb_workers.settings import Settings

# Named NumPy arrays, Arrow arrays or tables, and JSON values. Nobody changes a blob once it is saved.
Blob = dict[str, Any]

Item = TypeVar("Item")
Value = TypeVar("Value")


def family(blob_name: str) -> str:
    """`tokens/3` belongs to the family `tokens`."""
    return blob_name.partition("/")[0]


def rows_label(start: int, stop: int) -> str:
    """A unit's label for rows start:stop, counted from 1 as people do."""
    return f"rows {start + 1}-{stop}"


def single(job: Job) -> list[str]:
    return [rows_label(0, job.rows)]


def per_shard(job: Job) -> list[str]:
    return list(map(rows_label, job.shard_starts, job.shard_starts[1:]))


def planned(job: Job) -> list[str]:
    """No units, unless a unit of an earlier stage calls `plan` for this one."""
    return []


@dataclass(frozen=True)
class Stage:
    """A step of a pipeline. Its units are independent, and all end before the next stage starts."""

    name: str
    phase: str  # the progress bar and the line of timings that it counts towards
    run: Callable[["Unit"], None]
    units: Callable[[Job], list[str]]  # a label for each unit
    reads: tuple[str, ...]  # blob families; a family is deleted after the last stage that reads it


@dataclass
class Unit:
    """One run of one unit: a deterministic function from stored blobs to stored blobs."""

    job: Job
    stage: Stage
    index: int
    fetch: Callable[[str], Blob]
    is_cancelled: Callable[[], bool]
    mapper: Callable[..., Iterable[Any]]
    saved: dict[str, Blob] = field(default_factory=dict)
    plans: dict[str, list[str]] = field(default_factory=dict)

    @property
    def settings(self) -> Settings:
        return self.job.settings

    def load(self, name: str) -> Blob:
        if family(name) not in self.stage.reads:
            raise KeyError(f"stage {self.stage.name} does not list {family(name)} among its reads")
        return self.fetch(name)

    def save(self, name: str, **values: Any) -> None:
        """Store a blob when this unit commits. Each name is saved once in a job."""
        self.saved[name] = values

    def plan(self, stage: str, labels: Sequence[str]) -> None:
        """Give a later `planned` stage one unit per label. A stage with no units is skipped."""
        self.plans[stage] = list(labels)

    def check(self) -> None:
        """Stop here if the job was cancelled. Long units call this about once a second."""
        if self.is_cancelled():
            raise Cancelled("The job was cancelled.")

    def spread(self, function: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
        """`map`, on spare threads where there are any. The items must not depend on their number."""
        self.check()
        return list(self.mapper(function, items))
