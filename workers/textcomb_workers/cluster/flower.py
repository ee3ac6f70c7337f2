"""Flower, with a row for each job.

Flower's own rows come from Celery's events, and so miss whatever happened before it started or while no
worker ran. The jobs' rows and metrics are read from the ledger instead.
"""

import asyncio
import hmac
import ipaddress
import logging
import time
from collections import Counter
from types import SimpleNamespace
from typing import Any, get_args

from celery import Celery, states
from flower import views
from flower.api.control import TaskRevoke
from flower.app import Flower, rewrite_handler
from flower.command import apply_env_options, extract_settings
from flower.options import options
from flower.urls import settings
from flower.views.tasks import TasksView, TaskView
from prometheus_client import Gauge
from tornado import web

from textcomb_workers.cluster import keys
from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.ledger import Ledger
from textcomb_workers.cluster.status import NoSuchJob, State, Status, read_all, read_status
from textcomb_workers.errors import InputError

REFRESH_SECONDS = 1.0  # between readings of the ledger
RELOAD_MILLISECONDS = 2000  # between reloads of the page's table
JOB_TASK = "textcomb.job"
_RELOAD_SCRIPT = f"""<style>#tasks-table_processing {{ display: none !important }}</style>
<script>setInterval(function () {{
  if (!document.hidden && getSelection().isCollapsed) $("#tasks-table").DataTable().ajax.reload(null, false);
}}, {RELOAD_MILLISECONDS});</script>"""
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


class _Tasks(TasksView):
    """Flower's table of tasks, which would otherwise stand still until the page is loaded again."""

    def finish(self, chunk: Any = None) -> Any:
        if isinstance(chunk, bytes):
            chunk = chunk.replace(b"</body>", _RELOAD_SCRIPT.encode() + b"</body>")
        return super().finish(chunk)


class _Task(TaskView):
    """Only a job has a button: a stopped unit would just run again. Flower's API works only with a login."""

    def render(self, template: str, **values: Any) -> None:
        if "task" in values:
            has_api = options.basic_auth or options.auth or self.unauthenticated_api
            values["read_only"] |= values["task"].name != JOB_TASK or not has_api
        super().render(template, **values)


class _Cancel(TaskRevoke):
    @web.authenticated
    async def post(self, job_id: str) -> None:
        if options.read_only:
            raise web.HTTPError(403, "Read only mode is enabled")
        ledger = self.settings["ledger"]
        try:
            await asyncio.to_thread(read_status, ledger, job_id)
            state = await asyncio.to_thread(ledger.control, "cancel", job_id)
        except InputError as error:
            raise web.HTTPError(404 if isinstance(error, NoSuchJob) else 503, "%s", error) from None
        self.write({"message": f"Job {job_id} is {state}."})


async def serve(app: Celery, broker: Broker, address: str, port: int, login: str | None) -> None:
    """Serve until cancelled. Flower's own FLOWER_* variables set whatever is not set here."""
    _configure(address, port, login)
    flower = Flower(capp=app, options=options, **settings)
    ledger = Ledger(broker)
    pages = [("/tasks", _Tasks), ("/task/(.+)", _Task), ("/api/task/revoke/(.+)", _Cancel)]
    flower.add_handlers(
        ".*", [rewrite_handler(page, options.url_prefix) if options.url_prefix else page for page in pages]
    )
    flower.settings["ledger"] = ledger
    try:
        flower.start_http_server()
    except OSError as error:
        raise InputError(
            f"Flower cannot listen on {address} port {port}: {error.strerror}. Try another --port."
        ) from None
    log.info("Flower is at %s://%s:%d/tasks", "https" if flower.ssl_options else "http", address, port)
    if problem := broker.channel_problem():
        log.warning("%s Until then Flower shows jobs, but no workers or units.", problem)
    else:
        flower.events.start()
        flower.update_workers()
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
    # Flower compares logins as strings, which `hmac` refuses unless they are ASCII.
    views.hmac = SimpleNamespace(compare_digest=lambda a, b: hmac.compare_digest(a.encode(), b.encode()))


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
        celery_state, fields = shown[job_id]
        if celery_state in states.READY_STATES:
            rows[job_id] = (celery_state, fields | {"result": f"{fields['result']} (expired or deleted)"})
        else:
            rows[job_id] = (states.REVOKED, fields | {"result": "deleted"})
    for job_id, (celery_state, fields) in rows.items():
        if rows[job_id] != shown.get(job_id) or job_id not in state.tasks:
            # Of all events only `task-sent` names no worker, and it leaves the state as it finds it.
            state.get_or_create_task(job_id)[0].state = celery_state
            moment = {"timestamp": time.time(), "local_received": time.time(), "clock": 0}
            state.event({"type": "task-sent", "uuid": job_id, "hostname": "textcomb"} | moment | fields)
    return {status.id: rows[status.id] for status in statuses}


def _fields(status: Status) -> dict[str, Any]:
    return {
        "name": JOB_TASK,
        "args": f"{status.kind} {status.name}, {status.rows:,} rows",
        "result": f"{status.summary}: {status.error}" if status.error else status.summary,
        "exception": status.error,
        # Flower sorts by this. As the time of the latest news, it keeps an active job near the top.
        "received": status.finished.timestamp() if status.finished else time.time(),
        "started": status.started and status.started.timestamp(),
        "runtime": status.seconds,
    }
