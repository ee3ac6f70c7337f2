"""Runs a request in this process. It needs no Redis."""

import time

from textcomb.execution.progress import Listener, Progress, ignore
from textcomb.execution.request import Finished, Request
from textcomb_workers.engine.blobs import Blobs
from textcomb_workers.engine.spill import Spill
from textcomb_workers.engine.threads import run_stages
from textcomb_workers.pipelines import PIPELINES


def execute(request: Request, threads: int, cores: int, listener: Listener = ignore) -> Finished:
    blobs, spill, started = Blobs(), Spill(), time.perf_counter()
    job = request.upload(lambda name, fields: blobs.update({name: spill.keep(name, fields)}), cores, listener)
    seconds = {"read": time.perf_counter() - started}
    phases, stages = run_stages(
        PIPELINES[job.kind], job, blobs, threads, lambda phase, share: listener(Progress(phase, share)), spill
    )
    return Finished(job, blobs, seconds | phases, request.source.notes, stages)
