"""Runs a job's units on threads of this process, with its blobs in a dictionary."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from threadpoolctl import ThreadpoolController

from textcomb_workers.engine.blobs import Blobs, family
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.progress import StageProgress, share_done
from textcomb_workers.engine.spill import Spill
from textcomb_workers.engine.stage import Pipeline, StageTime, Unit

Report = Callable[[str, float], None]  # is told a phase, and the share of it that is done


class Timings(NamedTuple):
    phases: dict[str, float]  # seconds on the clock
    stages: list[StageTime]


class _BlasLimit:
    """The limit is the whole process's, so of jobs that overlap, the first sets it and the last lifts it."""

    def __init__(self) -> None:
        self._lock, self._jobs = threading.Lock(), 0

    @contextmanager
    def one_thread(self) -> Iterator[None]:
        with self._lock:
            if not self._jobs:
                libraries = ThreadpoolController().select(user_api="blas")
                self._limit = libraries.limit(limits=1)
                # threadpoolctl 3.8 ignores all threads but the one that set a limit, until a `with` ends
                # there. The last job may be on another thread, so both ends pass through one.
                with libraries.limit(limits=1):
                    pass
            self._jobs += 1
        try:
            yield
        finally:
            with self._lock:
                self._jobs -= 1
                if not self._jobs:
                    with self._limit:
                        pass


one_blas_thread = _BlasLimit().one_thread


class _Store:
    def __init__(self, blobs: Blobs, spill: Spill) -> None:
        self.blobs, self.spill, self.parts = blobs, spill, list[str]()

    def run(self, unit: Unit) -> tuple[Unit, float]:
        """Returns the unit, and its seconds."""
        started = time.perf_counter()
        unit.run()
        while unit.saved:
            name, fields = unit.saved.popitem()
            self.blobs[name] = self.spill.keep(name, fields)
        return unit, time.perf_counter() - started

    def end_stage(self, families: set[str], pool: ThreadPoolExecutor, seconds: list[float]) -> None:
        """Drop all other blobs, and join those in parts. Copying a part adds to its unit's `seconds`."""

        def timed(copy: Callable[[int], None], part: int) -> None:
            started = time.perf_counter()
            copy(part)
            seconds[part % len(seconds)] += time.perf_counter() - started

        for name in [name for name in self.blobs if family(name) not in families]:
            del self.blobs[name]
        self.spill.keep_only(families)
        self.parts += self.spill.resolve(
            self.blobs, lambda copy, parts: pool.map(partial(timed, copy), parts)
        )


def run_stages(
    pipeline: Pipeline, job: Job, blobs: Blobs, threads: int, report: Report, spill: Spill | None = None
) -> Timings:
    """Run every stage, leaving only the results in `blobs`. `spill` is what kept those that are there."""
    labels = {stage.name: stage.units(job) for stage in pipeline.stages}
    store, stop, done = _Store(blobs, spill or Spill()), threading.Event(), Counter[str]()
    phases, stages, shares = defaultdict[str, float](float), [], defaultdict[str, float](float)
    # `Unit.spread` has a pool of its own, so that a unit never waits for the thread that it holds.
    with one_blas_thread(), ThreadPoolExecutor(threads) as spare, ThreadPoolExecutor(threads) as pool:
        try:
            for position, stage in enumerate(pipeline.stages):
                started, count = time.perf_counter(), len(labels[stage.name])
                seconds = [0.0] * count
                mapper = spare.map if count < threads else map
                units = (Unit(job, stage, index, blobs.fetch, stop.is_set, mapper) for index in range(count))
                phase = [other for other in pipeline.stages if other.phase == stage.phase]
                for future in as_completed(pool.submit(store.run, unit) for unit in units):
                    unit, seconds[unit.index] = future.result()
                    labels |= unit.plans
                    done[stage.name] += 1
                    progress = (
                        StageProgress(s.work, s.falling, len(labels[s.name]), done[s.name]) for s in phase
                    )
                    shares[stage.phase] = max(shares[stage.phase], share_done(list(progress), job.cores))
                    report(stage.phase, shares[stage.phase])
                if count:
                    store.end_stage(pipeline.needs(position + 1), pool, seconds)
                    phases[stage.phase] += time.perf_counter() - started
                    stages.append(StageTime(stage.name, count, sum(seconds), max(seconds)))
                if stage is phase[-1] and stage.phase in phases:
                    report(stage.phase, 1.0)
        finally:
            stop.set()
    store.end_stage(pipeline.needs(len(pipeline.stages)), pool, [])
    for part in store.parts:
        blobs.pop(part, None)
    return Timings(dict(phases), stages)
