"""Runs a job as Celery tasks. The client only uploads and collects: the workers drive the job themselves."""

from contextlib import closing

from textcomb.execution.cluster.collect import collect, connect
from textcomb.execution.cluster.upload import upload
from textcomb.execution.progress import Listener, Progress, ignore
from textcomb.execution.request import CLIENT_BYTES, Finished, Request
from textcomb_workers.cluster.ledger import Ledger
from textcomb_workers.engine.blobs import Blobs, Fields, family
from textcomb_workers.engine.spill import Spill
from textcomb_workers.pipelines import PIPELINES

COLLECTED_SECONDS = 3600  # how long a result is kept that its client already has


def execute(
    request: Request, broker: str, cores: int | None, listener: Listener = ignore, store: str | None = None
) -> Finished:
    """Submit a job, wait for it, and collect it."""
    results = {key.name for key in PIPELINES[request.kind].results}
    blobs, spill = Blobs(), Spill(CLIENT_BYTES)

    def keep_result(name: str, blob: Fields) -> None:
        if family(name) in results:  # such as the input, which then need not come back
            blobs[name] = spill.keep(name, blob)

    with closing(connect(broker)) as connection:
        ledger = Ledger(connection)
        job_id = upload(ledger, request, cores, listener=listener, on_blob=keep_result, store=store)
        listener(Progress("submit", 1.0, f"job {job_id}"))
        finished = collect(ledger, job_id, listener, store, blobs, spill)
        ledger.shorten(job_id, COLLECTED_SECONDS)
    return finished
