"""What a process of the pool does with a message: claim the unit, run it, commit it, send what comes next."""

import secrets
import time
import traceback
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from textcomb_workers.cluster.broker import Broker, RedisFull
from textcomb_workers.cluster.keys import job_key
from textcomb_workers.cluster.ledger import Attempt, FailureKind, Ledger, Message, UnitId
from textcomb_workers.cluster.status import NoSuchJob, read_record, read_status
from textcomb_workers.cluster.store.base import BlobMissing, Draft, Store
from textcomb_workers.cluster.store.choice import open_store
from textcomb_workers.cluster.store.locations import StoreError
from textcomb_workers.cluster.threads import threaded_map
from textcomb_workers.cluster.worker.folder import WorkerFolder
from textcomb_workers.engine.blobs import family
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Stage, Unit
from textcomb_workers.errors import BrokerError, Cancelled, InputError, JobFailed
from textcomb_workers.pipelines import PIPELINES

OUTAGE_SECONDS = 120  # how long Redis is waited for. Then the attempt is dropped, and its lease runs out.
STORE_OUTAGE_SECONDS = 30  # shorter, since another worker may be able to reach it


class _Opened(NamedTuple):
    job: Job
    first: int  # the position of its first stage
    store: Store


class Slot:
    def __init__(
        self, url: str, store_url: str | None, folder: WorkerFolder, send: Callable[[list[Message]], bool]
    ) -> None:
        self.broker = Broker(url, OUTAGE_SECONDS)
        self.ledger = Ledger(self.broker)
        self.folder = folder
        self.send = send
        self.store_url = store_url
        self._opened = lru_cache(16)(self._open)

    def run(self, unit_id: UnitId, worker: str) -> str:
        """Returns the outcome, for the log and for Flower."""
        attempt, draft = Attempt(unit_id, secrets.token_hex(8), worker), None
        if not self.ledger.claim(attempt):
            return "not needed"
        started = time.perf_counter()
        try:
            with self.folder.marked(attempt) as marker:
                draft = Draft(self._opened(unit_id.job).store, attempt.token)
                plans = self._compute(attempt, draft, lambda: not marker.exists())
        except Exception as error:
            traceback.clear_frames(error.__traceback__)  # they hold the unit's memory
            if draft:
                draft.discard()
            self.send(self.ledger.abandon(attempt, *_failure(error)))
            if isinstance(error, Cancelled | BlobMissing | NoSuchJob):
                return "stopped"
            raise
        first, messages = self.ledger.commit(attempt, draft, plans, time.perf_counter() - started)
        self.send(messages)
        return "done" if first else "not needed"

    def _compute(
        self, attempt: Attempt, draft: Draft, is_cancelled: Callable[[], bool]
    ) -> dict[str, list[str]]:
        """Run a unit, and put what later stages need of it in the draft. Returns its plans."""
        job, first, store = self._opened(attempt.unit.job)
        pipeline, place = PIPELINES[job.kind], attempt.unit.position - first
        stage, fetch = pipeline.stages[place], partial(self.folder.cache.fetch, store)
        threads = cache(partial(self._threads, stage, attempt))

        def spread(function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
            return threaded_map(threads(), function, items)

        unit = Unit(job, stage, attempt.unit.index, fetch, is_cancelled, spread).run()
        needed = pipeline.needs(place + 1)
        draft.put({name: blob for name, blob in unit.saved.items() if family(name) in needed})
        return unit.plans

    def _threads(self, stage: Stage, attempt: Attempt) -> int:
        """A unit may use all the slots of its machine, if its stage has too few units to fill them."""
        host = attempt.worker.rpartition("@")[2]
        units = self.broker.call(self.broker.redis.hget, job_key(attempt.unit.job), f"units:{stage.name}")
        slots = sum(worker.slots for worker in self.ledger.workers()[0] if worker.name.endswith(f"@{host}"))
        return slots if 0 < int(units or 0) < slots else 1

    def _open(self, job_id: str) -> _Opened:
        status = read_status(self.ledger, job_id)
        if [stage.name for stage in status.stages] != [stage.name for stage in PIPELINES[status.kind].stages]:
            raise JobFailed("the worker and the client have different builds of one version of textcomb.")
        record = read_record(self.broker, job_id)
        store = open_store(self.broker, job_id, record, self.store_url, STORE_OUTAGE_SECONDS)
        return _Opened(Job.from_json(record["spec"]), int(record["first"]), store)


def _failure(error: Exception) -> tuple[FailureKind, str]:
    """How an error counts against its unit, and the reason that the user will see."""
    if isinstance(error, RedisFull):
        return "broker", str(error)
    if isinstance(error, StoreError | JobFailed) and not isinstance(error, Cancelled):
        return "failed", str(error)
    if isinstance(error, BrokerError | Cancelled):
        return "lost", str(error)
    if isinstance(error, InputError):
        return "input", str(error)
    if isinstance(error, MemoryError):
        return "failed", (
            "it ran out of memory. Give the worker more, or a lower --concurrency; "
            "or submit the job with more --cores, which makes its units smaller."
        )
    return "failed", f"{type(error).__name__}: {error}"[:1000]
