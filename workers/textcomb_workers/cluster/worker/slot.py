"""What a process of the pool does with a message: claim the unit, run it, commit it, send what comes next."""

import time
import traceback
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from typing import Any

from textcomb_workers.cluster.broker import Broker, RedisFull
from textcomb_workers.cluster.keys import job_key
from textcomb_workers.cluster.ledger import Attempt, FailureKind, Ledger, Message, UnitId
from textcomb_workers.cluster.status import NoSuchJob, read_record, read_status
from textcomb_workers.cluster.store.packs import BlobMissing, Draft
from textcomb_workers.cluster.threads import threaded_map
from textcomb_workers.cluster.worker.folder import WorkerFolder
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Stage, Unit
from textcomb_workers.errors import BrokerError, Cancelled, InputError, JobFailed
from textcomb_workers.pipelines import PIPELINES

OUTAGE_SECONDS = 120  # how long Redis is waited for. Then the attempt is dropped, and its lease runs out.


class Slot:
    def __init__(self, url: str, folder: WorkerFolder, send: Callable[[list[Message]], bool]) -> None:
        self.broker = Broker(url, OUTAGE_SECONDS)
        self.ledger = Ledger(self.broker)
        self.folder = folder
        self.send = send
        self._job = lru_cache(16)(self._read_job)

    def run(self, unit_id: UnitId, worker: str) -> str:
        """Returns the outcome, for the log and for Flower."""
        draft = Draft(self.broker, unit_id.job)
        attempt = Attempt(unit_id, draft.token, worker)
        if not self.ledger.claim(attempt):
            return "not needed"
        started = time.perf_counter()
        try:
            with self.folder.marked(attempt) as marker:
                unit = self._compute(attempt, lambda: not marker.exists())
                while unit.saved:
                    draft.put(*unit.saved.popitem())
        except Exception as error:
            traceback.clear_frames(error.__traceback__)  # they hold the unit's memory
            draft.discard()
            self.send(self.ledger.abandon(attempt, *_failure(error)))
            if isinstance(error, Cancelled | BlobMissing | NoSuchJob):
                return "stopped"
            raise
        first, messages = self.ledger.commit(attempt, draft, unit.plans, time.perf_counter() - started)
        self.send(messages)
        return "done" if first else "not needed"

    def _compute(self, attempt: Attempt, is_cancelled: Callable[[], bool]) -> Unit:
        unit_id, (job, first) = attempt.unit, self._job(attempt.unit.job)
        stage = PIPELINES[job.kind].stages[unit_id.position - first]
        fetch = partial(self.folder.cache.load, self.broker, unit_id.job)
        threads = cache(partial(self._threads, stage, attempt))

        def spread(function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
            return threaded_map(threads(), function, items)

        return Unit(job, stage, unit_id.index, fetch, is_cancelled, spread).run()

    def _threads(self, stage: Stage, attempt: Attempt) -> int:
        """A unit may use all the slots of its machine, if its stage has too few units to fill them."""
        host = attempt.worker.rpartition("@")[2]
        units = self.broker.call(self.broker.redis.hget, job_key(attempt.unit.job), f"units:{stage.name}")
        slots = sum(worker.slots for worker in self.ledger.workers()[0] if worker.name.endswith(f"@{host}"))
        return slots if 0 < int(units or 0) < slots else 1

    def _read_job(self, job_id: str) -> tuple[Job, int]:
        """A job, and the position of its first stage."""
        status = read_status(self.ledger, job_id)
        if [stage.name for stage in status.stages] != [stage.name for stage in PIPELINES[status.kind].stages]:
            raise JobFailed("the worker and the client have different builds of one version of textcomb.")
        record = read_record(self.broker, job_id)
        return Job.from_json(record["spec"]), int(record["first"])


def _failure(error: Exception) -> tuple[FailureKind, str]:
    """How an error counts against its unit, and the reason that the user will see."""
    if isinstance(error, RedisFull):
        return "broker", str(error)
    if isinstance(error, BrokerError | Cancelled):
        return "lost", str(error)
    if isinstance(error, InputError):
        return "input", str(error)
    if isinstance(error, JobFailed):
        return "failed", str(error)
    if isinstance(error, MemoryError):
        return "failed", (
            "it ran out of memory. Give the worker more, or a lower --concurrency; "
            "or submit the job with more --cores, which makes its units smaller."
        )
    return "failed", f"{type(error).__name__}: {error}"[:1000]
