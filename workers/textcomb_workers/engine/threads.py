"""Runs a job's units on threads of this process, with its blobs in a dictionary."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed

from threadpoolctl import threadpool_limits

from textcomb_workers.engine.blobs import Blobs, family
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Pipeline, Unit


def run_stages(
    pipeline: Pipeline, job: Job, blobs: Blobs, threads: int, report: Callable[[str, float], None]
) -> dict[str, float]:
    """Run every stage, leaving only the results in `blobs`. Returns the seconds of each phase.

    `report` is told each phase and the share of it that is done.
    """
    labels = {stage.name: stage.units(job) for stage in pipeline.stages}
    stages_in = Counter(stage.phase for stage in pipeline.stages)
    stages_done: Counter[str] = Counter()
    seconds: dict[str, float] = defaultdict(float)
    stop = threading.Event()
    # `Unit.spread` has a pool of its own, so that a unit never waits for the thread that it holds.
    with threadpool_limits(1), ThreadPoolExecutor(threads) as spare, ThreadPoolExecutor(threads) as pool:
        try:
            for position, stage in enumerate(pipeline.stages):
                started, count, phase = time.perf_counter(), len(labels[stage.name]), stage.phase
                mapper = spare.map if count < threads else map
                running = (
                    pool.submit(Unit(job, stage, index, blobs.__getitem__, stop.is_set, mapper).run)
                    for index in range(count)
                )
                for done, future in enumerate(as_completed(running), 1):
                    blobs |= future.result().saved
                    labels |= future.result().plans
                    report(phase, (stages_done[phase] + done / count) / stages_in[phase])
                needed = pipeline.needs(position + 1)
                for name in [name for name in blobs if family(name) not in needed]:
                    del blobs[name]
                stages_done[phase] += 1
                if count:
                    seconds[phase] += time.perf_counter() - started
                if phase in seconds:
                    report(phase, stages_done[phase] / stages_in[phase])
        finally:
            stop.set()
    return dict(seconds)
