"""Jobs that run on workers with no client attached: submit one now, fetch its result tomorrow."""

import logging
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from textcomb.execution.progress import Listener, ignore
from textcomb_workers.cluster import BROKER_VARIABLE, KEEP_DAYS, SELF_CONTAINED, store_url
from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.ledger import Action, Ledger
from textcomb_workers.cluster.status import NoSuchJob, Status, read_all, read_record, read_status
from textcomb_workers.errors import InputError

if TYPE_CHECKING:
    from textcomb.execution.request import Finished

FAILOVER_SECONDS = 20  # how long a short command waits for a Redis that answers and takes no work

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobHandle:
    """A job in Redis. The handle holds no connection, so it can be kept for as long as the job is."""

    id: str
    broker: str | None = field(default=None, repr=False)  # the URL may hold a password
    store: str | None = field(default=None, repr=False)

    def status(self) -> Status:
        with _ledger(self.broker) as ledger:
            return read_status(ledger, self.id)

    def fetch(self, progress: Listener = ignore) -> Any:
        """Wait for the job, and return what `run` (or `correct`, or `duplicates`) would have."""
        from textcomb.result import Result
        from textcomb.results import tables

        if (kind := self.status().kind) not in SELF_CONTAINED:
            raise InputError(f"Job {self.id} works on a map that is not in Redis. Run `{kind}` again.")
        finished = self.finish(progress)
        build = {"run": Result.from_finished, "correct": tables.corrected, "duplicates": tables.duplicates}
        return build[finished.job.kind](finished)

    def finish(self, progress: Listener = ignore) -> "Finished":
        """Wait for the job, and return its results as the workers saved them."""
        from textcomb.execution.cluster.collect import collect, connect

        with closing(connect(_url(self.broker))) as broker:
            return collect(Ledger(broker), self.id, progress, store_url(self.store))

    def cancel(self) -> str:
        """Stop the job, keeping its finished units for `retry`. Returns its state: it may have ended."""
        return self._control("cancel")

    def retry(self) -> str:
        """Resume a failed or cancelled job from its finished units. Returns its state."""
        return self._control("retry")

    def delete(self) -> None:
        """Stop the job, and remove it and its result. Without its store here, a worker clears that later."""
        with _ledger(self.broker) as ledger:
            record = read_record(ledger.broker, self.id)
            ledger.control("delete", self.id)
            if "store" in record:
                _clear(ledger, self.id, record, store_url(self.store))

    def _control(self, action: Action) -> str:
        with _ledger(self.broker) as ledger:
            read_status(ledger, self.id)  # a job of a newer format is not ours to change
            if state := ledger.control(action, self.id):
                return state
            raise NoSuchJob(self.id, ledger.broker)


def submit(
    inputs: Any,
    *,
    broker: str | None = None,
    store: str | os.PathLike[str] | None = None,
    cores: int | None = None,
    keep_days: float | None = None,
    progress: Listener = ignore,
    **options: Any,
) -> JobHandle:
    """Upload a job and return at once. The inputs and options are those of `run`.

    `broker` and `store` default to TEXTCOMB_BROKER and TEXTCOMB_STORE. The job is kept for `keep_days`
    after it ends.
    """
    from textcomb.execution.choice import check_cores
    from textcomb.execution.cluster.admission import is_durable
    from textcomb.execution.cluster.collect import connect
    from textcomb.execution.cluster.upload import upload
    from textcomb.execution.options import prepare

    check_cores("--cores", cores, "to use the workers' slots")
    url, keep_days = _url(broker), KEEP_DAYS if keep_days is None else keep_days
    request = prepare(inputs, "run", **options)
    with closing(connect(url)) as connection:
        durable = is_durable(connection)
        job_id = upload(Ledger(connection), request, cores, keep_days, progress, store=store_url(store))
    if not durable:
        log.warning("If this Redis restarts, it may lose the job. Start it with `--appendonly yes`.")
    return JobHandle(job_id, url, store_url(store))


def attach(job_id: str, broker: str | None = None, store: str | os.PathLike[str] | None = None) -> JobHandle:
    """The handle of a job that was submitted earlier, here or anywhere."""
    handle = JobHandle(job_id.strip(), _url(broker), store_url(store))
    handle.status()
    return handle


def jobs(broker: str | None = None) -> list[Status]:
    """Every job in Redis, oldest first."""
    with _ledger(broker) as ledger:
        return read_all(ledger)


def _clear(ledger: Ledger, job_id: str, record: dict[str, str], url: str | None) -> None:
    from textcomb_workers.cluster.store.choice import open_files
    from textcomb_workers.cluster.store.locations import StoreError
    from textcomb_workers.cluster.sweep import sweep

    try:
        sweep(ledger, open_files(ledger.broker, job_id, record, url, 0).location)
    except StoreError:
        log.warning("A worker will clear the job's data from %s, which is not at hand here.", record["store"])


def _url(broker: str | None) -> str | None:
    return broker or os.environ.get(BROKER_VARIABLE)


@contextmanager
def _ledger(broker: str | None) -> Iterator[Ledger]:
    with closing(Broker.connect(_url(broker), FAILOVER_SECONDS)) as connection:
        yield Ledger(connection)
