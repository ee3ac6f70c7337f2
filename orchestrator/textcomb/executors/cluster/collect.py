"""Waits for a job, and fetches its results."""

import json
import logging
from typing import Any

from textcomb.progress import Listener, Progress, ignore
from textcomb.request import Finished
from textcomb_workers.cluster import store
from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.ledger import Ledger, job_key
from textcomb_workers.cluster.status import NO_WORKER, Status, phase_fractions, read_record, read_status
from textcomb_workers.errors import BrokerError, Cancelled, InputError, JobFailed
from textcomb_workers.job import Job
from textcomb_workers.stage import Blob, family

PATIENCE_SECONDS = 300  # with a Redis that answered at first and then went away
POLL_SECONDS = 0.15  # for progress only: the end of a job wakes its clients at once

log = logging.getLogger(__name__)


def connect(url: str | None) -> Broker:
    return Broker.connect(url, PATIENCE_SECONDS)


def collect(
    ledger: Ledger, job_id: str, listener: Listener = ignore, blobs: dict[str, Blob] | None = None
) -> Finished:
    """`blobs` are results that the caller already has."""
    blobs = {} if blobs is None else blobs
    reattach = f"`textcomb fetch {job_id} -o OUT` gets its result; `textcomb cancel {job_id}` stops it."
    try:
        record = read_record(ledger.broker, job_id)
        status = _follow(ledger, job_id, json.loads(record["results"]), blobs, listener)
    except KeyboardInterrupt:
        log.warning("Job %s goes on. With the same --broker, %s", job_id, reattach)
        raise
    except BrokerError as error:
        raise BrokerError(f"{error} Afterwards, {reattach}") from None
    seconds = {"read": json.loads(record["reading"])["seconds"]} | status.phase_seconds()
    return Finished(Job.from_json(record["spec"]), blobs, seconds, status.notes)


def raise_for(status: Status) -> None:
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


def _follow(
    ledger: Ledger, job_id: str, results: list[str], blobs: dict[str, Blob], listener: Listener
) -> Status:
    """Results are fetched as their stages end, so that few are left when the job does."""
    shown: dict[str, float] = {}
    stage, served = "", True
    while True:
        status = read_status(ledger.broker, job_id)
        raise_for(status)
        if served and status.active and not status.workers:
            log.warning("Job %s is waiting. %s", job_id, NO_WORKER)
        served = bool(status.workers)
        for phase, fraction in phase_fractions(status.stages).items():
            if status.started and phase in status.phase_seconds() and fraction > shown.get(phase, 0):
                listener(Progress(phase, fraction))
                shown[phase] = fraction
        if status.stage != stage and _fetch_new(ledger.broker, job_id, results, blobs) and not status.active:
            return status
        stage = status.stage or ""
        ledger.await_end(job_id, POLL_SECONDS)


def _fetch_new(broker: Broker, job_id: str, results: list[str], blobs: dict[str, Blob]) -> bool:
    """Returns whether `blobs` are now all of a finished job's. A restart may have taken Redis back a step."""

    def read_index() -> list[Any]:
        with broker.redis.pipeline() as commands:
            return commands.hget(job_key(job_id), "state").hgetall(job_key(job_id, "blobs")).execute()

    state, index = broker.call(read_index)
    for key, manifest in index.items():
        name = key.decode()
        if family(name) in results and name not in blobs:
            try:
                blobs[name] = store.read(broker, name, json.loads(manifest))
            except store.BlobMissing:
                if broker.call(read_index) == [state, index]:
                    raise
                return False
    return state == b"done"
