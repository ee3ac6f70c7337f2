"""What a stage is, and all that one of its units can see and do."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from textcomb_workers.engine import parts
from textcomb_workers.engine.blobs import Blob, Blobs, Fetch, Key, family, from_fields, to_fields
from textcomb_workers.engine.job import Job
from textcomb_workers.errors import Cancelled
from textcomb_workers.settings import Settings

Item = TypeVar("Item")
Value = TypeVar("Value")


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
    run: Callable[["Unit"], object]
    units: Callable[[Job], list[str]]  # a label for each unit
    reads: tuple[Key, ...]
    work: float = 1  # its usual cost against the other stages of its phase, for the progress bar
    falling: bool = False  # whether each unit has less to do than the last, as the rows of a triangle have


class StageTime(NamedTuple):
    """Of a stage that ran. Loading and saving blobs count."""

    name: str
    units: int
    seconds: float  # summed over its units
    longest: float  # one unit's


@dataclass(frozen=True)
class Pipeline:
    stages: tuple[Stage, ...]
    results: tuple[Key, ...]  # what the client collects

    def __post_init__(self) -> None:
        assert len({stage.name for stage in self.stages}) == len(self.stages), "plans go by a stage's name"
        keys = {*self.results, *(key for stage in self.stages for key in stage.reads)}
        assert len({key.name for key in keys}) == len(keys), "two kinds of blob have one name"

    def needs(self, position: int) -> set[str]:
        """A blob's lifetime: from this stage on, only these families are kept, in any store."""
        reads = [key for stage in self.stages[position:] for key in stage.reads]
        return {key.name for key in (*self.results, *reads)}


@dataclass
class Unit:
    """One run of one unit: a deterministic function from stored blobs to stored blobs."""

    job: Job
    stage: Stage
    index: int
    fetch: Fetch
    is_cancelled: Callable[[], bool]
    mapper: Callable[..., Iterable[Any]]
    saved: Blobs = field(default_factory=Blobs)
    plans: dict[str, list[str]] = field(default_factory=dict)

    @property
    def settings(self) -> Settings:
        return self.job.settings

    def run(self) -> "Unit":
        """Threads and Celery tasks both enter here. The caller commits `saved` and `plans`.

        The caller also holds BLAS to one thread: its rounding depends on the threads, and results must not.
        """
        self.check()
        self.stage.run(self)
        return self

    def load(self, key: Key[Blob]) -> Blob:
        return next(self.each([key]))

    def load_all(self, key: Key[Blob], count: int) -> list[Blob]:
        return list(self.each([key[part] for part in range(count)]))

    def each(self, keys: Sequence[Key[Blob]]) -> Iterator[Blob]:
        """Blobs in turn, so that few are held at once. A store answers this faster than a `load` of each."""
        if unlisted := {family(key.name) for key in keys} - {read.name for read in self.stage.reads}:
            raise KeyError(f"stage {self.stage.name} does not list {unlisted.pop()} among its reads")
        for key, fields in zip(keys, self.fetch([key.name for key in keys]), strict=True):
            if parts.is_marker(fields):  # the store had no room to join it
                fields = parts.Joined(key.name, fields, self.fetch).in_memory()
            yield from_fields(key.kind, fields)

    def save(self, key: Key[Blob], blob: Blob) -> None:
        """Store a blob when this unit commits. Each name is saved once in a job."""
        self.saved.save(key, blob)

    def join(self, key: Key, count: int) -> None:
        """Make `key` stand for its parts 0 to `count` - 1, end to end. They may be saved later."""
        self.saved[key.name] = parts.marker(count)

    def send(self, key: Key[Blob], record: Blob, to: np.ndarray, receivers: int) -> None:
        """Deal a record of arrays out to the units of a later stage: entry i goes to unit `to[i]`.

        Each of the `receivers` gets a blob, with its entries in their order here.
        """
        order = np.argsort(to.astype(np.uint16), kind="stable") if receivers > 1 else slice(None)  # by radix
        fields = {name: array[order] for name, array in to_fields(record).items()}
        edges = np.append(0, np.bincount(to, minlength=receivers).cumsum()).tolist()
        for receiver, (start, stop) in enumerate(pairwise(edges)):
            self.saved[key[self.index][receiver].name] = {name: a[start:stop] for name, a in fields.items()}

    def receive(self, key: Key[Blob], senders: int) -> list[Blob]:
        """What each of the first `senders` units of an earlier stage sent to this one."""
        return list(self.each([key[sender][self.index] for sender in range(senders)]))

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
