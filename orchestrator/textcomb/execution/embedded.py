"""Runs a request in this process. It needs no Redis."""

import time

from textcomb.execution.progress import Listener, Progress, ignore
from textcomb.execution.request import Finished, Request
from textcomb_workers.engine.stage import Blob
from textcomb_workers.engine.threads import run_stages


def execute(request: Request, threads: int, cores: int, listener: Listener = ignore) -> Finished:
    blobs: dict[str, Blob] = {}
    started = time.perf_counter()
    job = request.upload(blobs.__setitem__, cores, listener)
    seconds = {"read": time.perf_counter() - started}
    seconds |= run_stages(job, blobs, threads, lambda phase, share: listener(Progress(phase, share)))
    return Finished(job, blobs, seconds, request.source.notes)
