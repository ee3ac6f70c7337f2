"""The one routine that threads and Celery tasks both enter."""

from collections.abc import Callable, Iterable
from typing import Any

from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Blob, Unit
from textcomb_workers.pipelines import PIPELINES


def run_unit(
    job: Job,
    position: int,
    index: int,
    fetch: Callable[[str], Blob],
    is_cancelled: Callable[[], bool],
    mapper: Callable[..., Iterable[Any]] = map,
) -> Unit:
    """Run one unit of the stage at `position`. The caller commits its `saved` blobs and its `plans`.

    The caller also holds BLAS to one thread: its rounding depends on the thread count, and results must not.
    """
    stage = PIPELINES[job.kind].stages[position]
    unit = Unit(job, stage, index, fetch, is_cancelled, mapper)
    unit.check()
    stage.run(unit)
    return unit
