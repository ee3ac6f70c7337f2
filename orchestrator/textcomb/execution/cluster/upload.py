"""Streams a job into Redis, or into a store."""

import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from textcomb.execution.cluster.admission import MemoryBudget
from textcomb.execution.progress import Listener, ignore
from textcomb.execution.request import Request
from textcomb_workers import __version__
from textcomb_workers.cluster import KEEP_DAYS
from textcomb_workers.cluster.ledger import Ledger
from textcomb_workers.cluster.store.base import DRAFT_SECONDS, Draft
from textcomb_workers.cluster.store.in_files import FileStore
from textcomb_workers.cluster.store.in_redis import RedisStore
from textcomb_workers.cluster.store.locations import locate
from textcomb_workers.cluster.sweep import sweep
from textcomb_workers.engine.blobs import Fields
from textcomb_workers.errors import BrokerError, InputError
from textcomb_workers.pipelines import PIPELINES

MAX_KEEP_DAYS = 3650
CORES_WITHOUT_WORKERS = 8


def upload(
    ledger: Ledger,
    request: Request,
    cores: int | None = None,
    keep_days: float = KEEP_DAYS,
    listener: Listener = ignore,
    on_blob: Callable[[str, Fields], None] = lambda name, blob: None,
    store: str | None = None,
) -> str:
    """Returns the id of the new job. It appears whole or not at all."""
    if not 0 < keep_days <= MAX_KEEP_DAYS:
        raise InputError(f"--keep-days must be above 0 and at most {MAX_KEEP_DAYS}.")
    if cores is None:
        workers, _ = ledger.workers()
        cores = sum(worker.slots for worker in workers if worker.version == __version__)
    keep, budget = keep_days * 86_400, MemoryBudget(ledger, request)
    draft = _begin(ledger, secrets.token_hex(5), store, keep)
    started = time.perf_counter()
    sender = ThreadPoolExecutor(1)  # stores each blob while the next is read
    pending = [sender.submit(lambda: None)]

    def put(name: str, blob: Fields) -> None:
        if not store:
            budget.admit(name, blob)
        pending.pop().result()
        pending.append(sender.submit(draft.put, {name: blob}))
        on_blob(name, blob)

    try:
        job = request.upload(put, cores or CORES_WITHOUT_WORKERS, listener)
        pending.pop().result()
        facts = {
            "notes": request.source.notes,
            "seconds": time.perf_counter() - started,
            "needed": budget.needed,
        }
        if not ledger.submit(job, PIPELINES[job.kind], draft, keep, facts):
            raise BrokerError(
                "Redis lost a part of the upload: it restarted, "
                f"or the input paused for over {DRAFT_SECONDS // 60} minutes. Submit the job again."
            )
    except BaseException:
        draft.store.wait_up_to(0)  # do not wait out an outage on the way out
        sender.shutdown()
        with suppress(BrokerError):  # then the draft expires
            draft.discard()
        raise
    return draft.store.job_id


def _begin(ledger: Ledger, job_id: str, store: str | None, keep: float) -> Draft:
    if not store:
        return Draft(RedisStore(ledger.broker, job_id))
    location = locate(store)
    sweep(ledger, location)  # there may be no worker to do it
    draft = FileStore.begin(ledger.broker, job_id, location, keep)
    location.outage_seconds = (
        ledger.broker.outage_seconds
    )  # only now, so that a wrong URL is reported at once
    return draft
