"""Clears a store of deleted, expired and abandoned jobs, and of the families that a job has used up.

A sweep compares the store with the ledger, so one that fails or is missed is made good by the next.
`python -m textcomb_workers.cluster.sweep` sweeps once, with the broker and the store of its environment.
"""

import logging
import os
import sys
import time

from textcomb_workers.cluster import BROKER_VARIABLE, STORE_VARIABLE
from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.keys import STORED, UPLOAD, job_key
from textcomb_workers.cluster.ledger import Ledger
from textcomb_workers.cluster.store.in_files import FOREIGN_SECONDS, JOB_FOLDER, KEEP_FILE
from textcomb_workers.cluster.store.locations import Location, StoreError, locate
from textcomb_workers.errors import TextcombError

log = logging.getLogger(__name__)


def sweep(ledger: Ledger, location: Location) -> None:
    """A folder that cannot be deleted gets a warning, and does not save the others."""
    broker = ledger.broker
    found = [match for entry in location.entries() if (match := JOB_FOLDER.fullmatch(entry.base_name))]
    needs = ledger.stored_needs()
    for match in found:
        folder, job_id = match[0], match["job"]
        try:
            if job_id in needs:
                for entry in location.entries(folder):
                    if not entry.is_file and entry.base_name not in needs[job_id]:
                        location.delete(f"{folder}/{entry.base_name}")
            elif broker.call(broker.redis.exists, job_key(job_id), job_key(job_id, UPLOAD)):
                continue
            elif broker.call(broker.redis.exists, STORED + job_id) or _is_forgotten(location, folder):
                location.delete(folder)
        except StoreError as error:
            log.warning("%s could not be cleared. %s", folder, error)


def _is_forgotten(location: Location, folder: str) -> bool:
    top = {entry.base_name: entry for entry in location.entries(folder)}
    if (keep := top.get(KEEP_FILE)) and keep.mtime.timestamp() > time.time() - FOREIGN_SECONDS:
        return False  # spares the long listing
    seconds = int(location.read(f"{folder}/{KEEP_FILE}", 0, keep.size).tobytes() or 0) if keep else 0
    written = [entry.mtime.timestamp() for entry in location.entries(folder, recursive=True) if entry.is_file]
    return max(written, default=time.time()) + seconds + FOREIGN_SECONDS < time.time()


if __name__ == "__main__":
    try:
        sweep(Ledger(Broker(os.environ.get(BROKER_VARIABLE))), locate(os.environ.get(STORE_VARIABLE, "")))
    except TextcombError as error:
        sys.exit(str(error))
