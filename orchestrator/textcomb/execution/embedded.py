"""Runs a request in this process. It needs no Redis."""

import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

from textcomb.execution.progress import Listener, Progress, ignore
from textcomb.execution.request import Finished, Request
from textcomb_workers.engine.blobs import Blobs, Fields
from textcomb_workers.engine.spill import Spill
from textcomb_workers.engine.threads import run_stages


def execute(request: Request, threads: int, cores: int, listener: Listener = ignore) -> Finished:
    blobs, spill, started = Blobs(), Spill(), time.perf_counter()

    def put(name: str, fields: Fields) -> None:
        blobs[name] = spill.keep(name, fields)

    # Importing the stages and numba needs the GIL and reading hardly does, so they share the wait.
    with ThreadPoolExecutor(1) as importer:
        importer.submit(import_module, "textcomb_workers.pipelines")
        job = request.upload(put, cores, listener)
        seconds = {"read": time.perf_counter() - started}
    from textcomb_workers.pipelines import PIPELINES

    phases, stages = run_stages(
        PIPELINES[job.kind], job, blobs, threads, lambda phase, share: listener(Progress(phase, share)), spill
    )
    return Finished(job, blobs, seconds | phases, request.source.notes, stages)
