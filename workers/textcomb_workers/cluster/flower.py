"""Flower, with a row for each job.

Flower's own rows come from Celery's events, and so miss whatever happened before it started or while no
worker ran. The jobs' rows and metrics are read from the ledger instead.
"""

import asyncio
import ipaddress
import logging
import time
from collections import Counter
from typing import Any, get_args

from celery import Celery
from flower.app import Flower
from flower.command import apply_env_options, extract_settings
from flower.options import options
from flower.urls import settings
from prometheus_client import Gauge

from textcomb_workers.cluster import keys
from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.ledger import Ledger
from textcomb_workers.cluster.status import State, Status, read_all
from textcomb_workers.errors import InputError

REFRESH_SECONDS = 1.0
CELERY_STATES = {
    "queued": "PENDING",
    "running": "STARTED",
    "done": "SUCCESS",
    "failed": "FAILURE",
    "cancelled": "REVOKED",
}

JOBS = Gauge("textcomb_jobs", "Jobs in Redis", ["state"])
PROGRESS = Gauge("textcomb_job_progress", "The finished share of each active job", ["id"])
UNFINISHED = Gauge("textcomb_unfinished_units", "Units of open stages that are waiting or running")

log = logging.getLogger(__name__)


async def serve(app: Celery, broker: Broker, address: str, port: int, login: str | None) -> None:
    """Serve until cancelled. Flower's own FLOWER_* variables set whatever is not set here."""
    _configure(address, port, login)
    flower = Flower(capp=app, options=options, **settings)
    try:
        flower.start_http_server()
    except OSError as error:
        raise InputError(
            f"Flower cannot listen on {address} port {port}: {error.strerror}. Try another --port."
        ) from None
    log.info("Flower is at %s://%s:%d/tasks", "https" if flower.ssl_options else "http", address, port)
    flower.events.start()
    flower.update_workers()
    ledger = Ledger(broker)
    shown: dict[str, Any] = {}
    while True:
        try:
            statuses = await asyncio.to_thread(read_all, ledger)
            UNFINISHED.set(await asyncio.to_thread(broker.call, broker.redis.scard, keys.UNFINISHED))
        except InputError as error:
            log.warning("%s", error)
        else:
            _set_metrics(statuses)
            shown = _set_rows(flower.events.state, statuses, shown)
        await asyncio.sleep(REFRESH_SECONDS)


def _configure(address: str, port: int, login: str | None) -> None:
    options.tasks_columns = "name,uuid,state,args,result,received,runtime,worker"
    options.purge_offline_workers = 3600
    apply_env_options()
    options.address, options.port = address, port
    if login is not None:
        if not all(login.partition(":")):
            raise InputError("--login takes USER:PASSWORD, with neither left empty.")
        options.basic_auth = [login]
    if not (_is_loopback(address) or options.basic_auth or options.auth):
        raise InputError(
            f"Anyone who can reach {address or 'this machine'} could see the jobs and stop the workers. "
            "Set TEXTCOMB_FLOWER_LOGIN=USER:PASSWORD, or leave out --address."
        )
    extract_settings()


def _is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


def _set_metrics(statuses: list[Status]) -> None:
    counts = Counter(status.state for status in statuses)
    for state in get_args(State):
        JOBS.labels(state).set(counts[state])
    PROGRESS.clear()
    for status in statuses:
        if status.active:
            PROGRESS.labels(status.id).set(status.progress)


def _set_rows(state: Any, statuses: list[Status], shown: dict[str, Any]) -> dict[str, Any]:
    """Enter each job that has changed as a task of Flower's. Returns what is shown now."""
    rows = {status.id: (CELERY_STATES[status.state], _fields(status)) for status in statuses}
    for job_id in shown.keys() - rows.keys():
        rows[job_id] = ("REVOKED", shown[job_id][1] | {"result": "deleted"})
    for job_id, (celery_state, fields) in rows.items():
        if rows[job_id] != shown.get(job_id) or job_id not in state.tasks:
            # Of all events only `task-sent` names no worker, and it leaves the state as it finds it.
            state.get_or_create_task(job_id)[0].state = celery_state
            moment = {"timestamp": time.time(), "local_received": time.time(), "clock": 0}
            state.event({"type": "task-sent", "uuid": job_id, "hostname": "textcomb"} | moment | fields)
    return {status.id: rows[status.id] for status in statuses}


def _fields(status: Status) -> dict[str, Any]:
    return {
        "name": "textcomb.job",
        "args": f"{status.kind} {status.name}, {status.rows:,} rows",
        "result": status.summary,
        "exception": status.error,
        # Flower sorts by this. As the time of the latest news, it keeps an active job near the top.
        "received": status.finished.timestamp() if status.finished else time.time(),
        "started": status.started and status.started.timestamp(),
        "runtime": status.seconds,
    }
