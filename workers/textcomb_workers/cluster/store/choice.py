"""Which store holds a job. That is a setting of each worker and client: a job can name no path and no key."""

from collections.abc import Mapping

from textcomb_workers.cluster import STORE_VARIABLE
from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.store.base import Store
from textcomb_workers.cluster.store.in_files import FileStore
from textcomb_workers.cluster.store.in_redis import RedisStore
from textcomb_workers.cluster.store.locations import StoreError, locate


def open_store(
    broker: Broker, job_id: str, record: Mapping[str, str], url: str | None, outage_seconds: float
) -> Store:
    if "store" in record:
        return open_files(broker, job_id, record, url, outage_seconds)
    return RedisStore(broker, job_id)


def open_files(
    broker: Broker, job_id: str, record: Mapping[str, str], url: str | None, outage_seconds: float
) -> FileStore:
    """Machines may know one store by different paths, so it is the job's if the job's folder is in it."""
    problem = "none was given here"
    if url:
        store = FileStore(broker, job_id, locate(url, outage_seconds))
        if store.exists():
            return store
        problem = f"is not in {store.location.address}"
    raise StoreError(
        f"Job {job_id} was submitted with the store {record['store']}, and {problem}. "
        f"Give that store with --store or {STORE_VARIABLE}."
    )
