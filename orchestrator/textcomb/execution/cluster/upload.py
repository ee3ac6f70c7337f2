"""Streams a job into Redis."""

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
from textcomb_workers.cluster.store.packs import DRAFT_SECONDS, Draft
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
) -> str:
    """Returns the id of the new job. It appears whole or not at all."""
    if not 0 < keep_days <= MAX_KEEP_DAYS:
        raise InputError(f"--keep-days must be above 0 and at most {MAX_KEEP_DAYS}.")
    if cores is None:
        workers, _ = ledger.workers()
        cores = sum(worker.slots for worker in workers if worker.version == __version__)
    draft, budget = Draft(ledger.broker, secrets.token_hex(5)), MemoryBudget(ledger, request)
    started = time.perf_counter()
    sender = ThreadPoolExecutor(1)  # stores each blob while the next is read
    pending = [sender.submit(lambda: None)]

    def put(name: str, blob: Fields) -> None:
        budget.admit(name, blob)
        pending.pop().result()
        pending.append(sender.submit(draft.put, name, blob))
        on_blob(name, blob)

    try:
        job = request.upload(put, cores or CORES_WITHOUT_WORKERS, listener)
        pending.pop().result()
        facts = {
            "notes": request.source.notes,
            "seconds": time.perf_counter() - started,
            "needed": budget.needed,
        }
        if not ledger.submit(job, PIPELINES[job.kind], draft, keep_days * 86_400, facts):
            raise BrokerError(
                "Redis lost a part of the upload: it restarted, "
                f"or the input paused for over {DRAFT_SECONDS // 60} minutes. Submit the job again."
            )
    except BaseException:
        ledger.broker.outage_seconds = 0  # do not wait out an outage on the way out
        sender.shutdown()
        with suppress(BrokerError):  # then the draft expires
            if draft.job_id not in ledger.job_ids():  # Ctrl-C may come just after the submission
                draft.discard()
        raise
    return draft.job_id
