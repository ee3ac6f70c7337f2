"""Waits for a job, and fetches its results."""

import json
import logging
from collections.abc import Callable
from functools import partial

from textcomb.execution.progress import Listener, Progress, ignore
from textcomb.execution.request import CLIENT_BYTES, Finished
from textcomb.migrations import upgraded
from textcomb_workers import __version__
from textcomb_workers.cluster import SELF_CONTAINED
from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.ledger import Ledger
from textcomb_workers.cluster.status import Status, read_record, read_status
from textcomb_workers.cluster.store.base import BlobMissing, Store
from textcomb_workers.cluster.store.choice import open_store
from textcomb_workers.engine.blobs import Blobs
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.spill import Spill
from textcomb_workers.engine.stage import StageTime
from textcomb_workers.errors import BrokerError, Cancelled, InputError, JobFailed

OUTAGE_SECONDS = 300  # how long to wait for a Redis or a store that answered at first and then went away
FIRST_ANSWER_SECONDS = 5  # and for a store that has not answered yet, whose address may be wrong
POLL_SECONDS = 0.15  # for progress only: the end of a job wakes its clients at once

log = logging.getLogger(__name__)


def connect(url: str | None) -> Broker:
    return Broker.connect(url, OUTAGE_SECONDS)


def collect(
    ledger: Ledger,
    job_id: str,
    listener: Listener = ignore,
    store: str | None = None,
    blobs: Blobs | None = None,
    spill: Spill | None = None,
) -> Finished:
    """`blobs` are results that the caller already has, and `spill` is what it keeps them in."""
    record = read_record(ledger.broker, job_id)
    job, blobs = Job.from_json(record["spec"]), Blobs() if blobs is None else blobs
    opened = open_store(ledger.broker, job_id, record, store, FIRST_ANSWER_SECONDS)
    opened.wait_up_to(OUTAGE_SECONDS)
    fetch_new = partial(_fetch_new, ledger, opened, blobs, spill or Spill(CLIENT_BYTES))
    reattach = f"`textcomb cancel {job_id}` stops it."
    if job.kind in SELF_CONTAINED:
        output = "OUT" if job.kind == "run" else "FILE.csv"
        reattach = f"`textcomb fetch {job_id} -o {output}` gets its result; {reattach}"
    try:
        status = _follow(ledger, job_id, fetch_new, listener)
    except KeyboardInterrupt:
        log.warning("Job %s goes on. With the same --broker, %s", job_id, reattach)
        raise
    except BrokerError as error:
        raise BrokerError(f"{error} Afterwards, {reattach}") from None
    record = read_record(ledger.broker, job_id)  # upgraded workers may have taken the job over
    job = Job.from_json(record["spec"])
    seconds = {"read": json.loads(record["upload"])["seconds"]} | status.phase_seconds()
    stages = [StageTime(s.name, s.units, s.work_seconds, s.longest_seconds) for s in status.stages if s.units]
    return Finished(job, upgraded(blobs, int(record["format"])), seconds, status.notes, stages)


def _raise_for(status: Status) -> None:
    """Raise the error of a job that ended without a result."""
    if status.state == "cancelled":
        raise Cancelled(f"Job {status.id} was cancelled. `textcomb retry {status.id}` resumes it.")
    if status.cause == "input":
        raise InputError(status.error)
    if status.state == "failed":
        raise JobFailed(
            f"Job {status.id} failed. {status.error}\n"
            f"Once the cause is gone, `textcomb retry {status.id}` goes on from the finished units."
        )


def _follow(ledger: Ledger, job_id: str, fetch_new: Callable[[], bool], listener: Listener) -> Status:
    """Results are fetched as their stages end, so that few are left when the job does."""
    shown: dict[str, float] = {}
    stage, obstacle = "", None
    while True:
        status = read_status(ledger, job_id)
        _raise_for(status)
        if status.obstacle not in (None, obstacle):
            log.warning("Job %s is waiting. %s", job_id, status.obstacle)
        obstacle = status.obstacle
        for phase, fraction in status.phase_shares.items():
            if fraction > shown.get(phase, 0):
                listener(Progress(phase, fraction))
                shown[phase] = fraction
        # What an active job of another version has made so far is dropped if it starts again with this one.
        is_final = status.version == __version__ or not status.active
        if status.stage != stage and is_final and fetch_new() and not status.active:
            return status
        stage = status.stage or ""
        ledger.await_end(job_id, POLL_SECONDS)


def _fetch_new(ledger: Ledger, store: Store, blobs: Blobs, spill: Spill) -> bool:
    """Returns whether `blobs` are now all of a finished job's. A restart may take Redis back a step."""
    done, manifests = ledger.results(store.job_id)
    for name in sorted(manifests.keys() - blobs.keys()):
        try:
            blobs[name] = spill.keep(name, store.read_copy(name, json.loads(manifests[name])))
        except BlobMissing:
            if ledger.results(store.job_id) == (done, manifests):
                raise
            return False
    return done
