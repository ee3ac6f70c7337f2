"""The Celery application. Start it with `textcomb worker` or `celery -A textcomb_workers.app worker`."""

import gc
import logging
import os
from functools import cache, partial
from typing import Any

from celery import Celery, Task, signals
from kombu import Connection
from threadpoolctl import threadpool_limits

from textcomb_workers.cluster.broker import Broker, checked_url
from textcomb_workers.cluster.ledger import Ledger, UnitId
from textcomb_workers.cluster.worker.folder import WorkerFolder
from textcomb_workers.cluster.worker.heartbeat import Heartbeat
from textcomb_workers.cluster.worker.messages import TASK, send
from textcomb_workers.cluster.worker.slot import Slot
from textcomb_workers.errors import BrokerError
from textcomb_workers.warmup import warm_up


class App(Celery):
    """Every connection, however its URL was given, verifies certificates."""

    def connection_for_read(self, url: str | None = None, **options: Any) -> Connection:
        return super().connection_for_read(checked_url(url or self.conf.broker_url), **options)

    def connection_for_write(self, url: str | None = None, **options: Any) -> Connection:
        return super().connection_for_write(checked_url(url or self.conf.broker_url), **options)


app = App("textcomb", config_source="textcomb_workers.cluster.worker.celery_settings")


def use_broker(url: str) -> None:
    """As `celery --broker` does: this variable wins over all settings, and reaches spawned processes."""
    os.environ["CELERY_BROKER_URL"] = checked_url(url)


@app.task(name=TASK, bind=True)
def unit(task: Task, job: str, position: int, index: int) -> str:
    return _slot(os.getpid()).run(UnitId(job, position, index), task.request.hostname)


@cache
def _slot(pid: int) -> Slot:
    """One for each process."""
    # BLAS rounds differently on more threads. The variables reach libraries that are not loaded yet.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", OMP_NUM_THREADS="1")
    threadpool_limits(1)
    return Slot(app.conf.broker_url, WorkerFolder.inherited(), partial(send, app))


@signals.celeryd_init.connect
def _check_broker(**_: Any) -> None:
    try:
        checked_url(app.conf.broker_url)
    except BrokerError as error:
        raise SystemExit(str(error)) from None


@signals.celeryd_after_setup.connect
def _prepare(instance: Any, **_: Any) -> None:
    """Before the pool forks, so that all of its processes share the kernels and lexicons."""
    try:
        warm_up()
        folder = WorkerFolder.create()
    except Exception:  # Celery would log it and go on
        logging.getLogger(__name__).exception("The worker cannot start.")
        raise SystemExit(1) from None
    gc.freeze()
    ledger = Ledger(Broker(app.conf.broker_url))
    heartbeat = Heartbeat(
        ledger, instance.hostname, folder, partial(_processes, instance), partial(send, app)
    )

    def stop(**_: Any) -> None:
        heartbeat.end()
        folder.remove()

    signals.worker_ready.connect(lambda **_: heartbeat.start(), weak=False)
    signals.worker_shutting_down.connect(lambda **_: heartbeat.draining.set(), weak=False)
    signals.worker_shutdown.connect(stop, weak=False)


def _processes(worker: Any) -> list[int]:
    """The process behind each slot. Pools other than prefork have only this one."""
    return worker.pool.info.get("processes") or [os.getpid()] * (worker.pool.num_processes or 1)
