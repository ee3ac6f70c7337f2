"""Streams a job into Redis."""

import secrets
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from textcomb.executors.cluster.room import Room
from textcomb.progress import Listener, ignore
from textcomb.request import Request
from textcomb_workers import __version__
from textcomb_workers.cluster.ledger import KEEP_DAYS, Ledger
from textcomb_workers.cluster.store import DRAFT_SECONDS, Draft
from textcomb_workers.errors import BrokerError, InputError
from textcomb_workers.job import Job
from textcomb_workers.pipelines import PIPELINES
from textcomb_workers.stage import Blob, family

MAX_KEEP_DAYS = 3650
CORES_WITHOUT_WORKERS = 8


def upload(
    ledger: Ledger,
    request: Request,
    cores: int | None = None,
    keep_days: float = KEEP_DAYS,
    listener: Listener = ignore,
    on_blob: Callable[[str, Blob], None] = lambda name, blob: None,
) -> str:
    """Returns the id of the new job. It appears whole or not at all."""
    if not 0 < keep_days <= MAX_KEEP_DAYS:
        raise InputError(f"--keep-days must be above 0 and at most {MAX_KEEP_DAYS}.")
    if cores is None:
        workers, _ = ledger.workers()
        cores = sum(worker.slots for worker in workers if worker.version == __version__)
    draft, started = Draft(ledger.broker, secrets.token_hex(5)), time.perf_counter()
    try:
        job = _stream(request, draft, cores or CORES_WITHOUT_WORKERS, listener, on_blob)
    except BaseException:
        with suppress(BrokerError):  # then the draft expires
            draft.discard()
        raise
    reading = {"notes": request.source.notes, "seconds": time.perf_counter() - started}
    if not ledger.submit(job, PIPELINES[job.kind], draft, keep_days * 86_400, reading):
        draft.discard()
        raise BrokerError(
            "Redis lost a part of the upload: it restarted, "
            f"or the input paused for over {DRAFT_SECONDS // 60} minutes. Submit the job again."
        )
    return draft.job_id


def _stream(
    request: Request, draft: Draft, cores: int, listener: Listener, on_blob: Callable[[str, Blob], None]
) -> Job:
    """One shard is compressed and sent while the next is read."""
    room = Room(draft.broker)
    sending: list[Future[None]] = []
    rows = text_bytes = other_bytes = 0

    def put(name: str, blob: Blob) -> None:
        nonlocal rows, text_bytes, other_bytes
        size = sum(getattr(value, "nbytes", 0) for value in blob.values())
        if family(name) == "input":
            text = [column for column in request.source.columns.text if column in blob["rows"].column_names]
            rows += len(blob["rows"])
            text_bytes += blob["rows"].select(text).nbytes
            size -= blob["rows"].select(text).nbytes
        other_bytes += size
        room.admit(request, rows, text_bytes, other_bytes)
        if sending:
            sending.pop().result()
        sending.append(sender.submit(draft.put, name, blob))
        on_blob(name, blob)

    with ThreadPoolExecutor(1) as sender:
        try:
            job = request.upload(put, cores, listener)
            sending.pop().result()
        except BaseException:
            draft.broker.patience = 0  # do not sit out an outage on the way out
            raise
    return job
