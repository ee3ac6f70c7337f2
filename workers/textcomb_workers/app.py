"""The Celery application. Start it with `textcomb worker` or `celery -A textcomb_workers.app worker`."""

import gc
import logging
import os
import resource
from contextlib import closing
from functools import cache, partial
from typing import Any

from celery import Task, signals
from threadpoolctl import threadpool_limits

from textcomb_workers.cluster import STORE_VARIABLE
from textcomb_workers.cluster.application import app
from textcomb_workers.cluster.broker import Broker, Outage, checked_url
from textcomb_workers.cluster.ledger import Ledger, UnitId
from textcomb_workers.cluster.worker.folder import WorkerFolder
from textcomb_workers.cluster.worker.heartbeat import Heartbeat
from textcomb_workers.cluster.worker.messages import TASK, own_queue, send
from textcomb_workers.cluster.worker.slot import Slot
from textcomb_workers.cluster.worker.sweeper import start_sweeper
from textcomb_workers.errors import BrokerError, JobFailed
from textcomb_workers.warmup import warm_up

OPEN_FILES = 10_000  # macOS allows little more

log = logging.getLogger(__name__)


@app.task(name=TASK, bind=True)
def unit(task: Task, job: str, position: int, index: int) -> str:
    try:
        return _slot(os.getpid()).run(UnitId(job, position, index), task.request.hostname)
    except MemoryError as error:  # on seeing one, Celery ends the whole worker
        raise JobFailed("The unit ran out of memory.") from error


@cache
def _slot(pid: int) -> Slot:
    """One for each process."""
    # BLAS rounds differently on more threads. The variables reach libraries that are not loaded yet.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", OMP_NUM_THREADS="1")
    threadpool_limits(1)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)  # each mapped blob holds a file descriptor
    if 0 <= soft < OPEN_FILES:
        resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES if hard < 0 else min(OPEN_FILES, hard), hard))
    return Slot(
        app.conf.broker_url, os.environ.get(STORE_VARIABLE), WorkerFolder.inherited(), partial(send, app)
    )


@signals.celeryd_init.connect
def _check_url(**_: Any) -> None:
    try:
        checked_url(app.conf.broker_url)
    except BrokerError as error:
        raise SystemExit(str(error)) from None


@signals.worker_init.connect
def _configure(sender: Any, **_: Any) -> None:
    sender.options.update(without_mingle=True, without_gossip=True)  # workers need not hear from each other
    app.amqp.queues.select_add(own_queue(sender.hostname))
    try:
        with closing(Broker.connect(app.conf.broker_url)) as broker:
            Ledger(broker).workers()  # the user's rights
            problem = broker.channel_problem()
    except Outage:
        return  # the consumer waits for Redis
    except BrokerError as error:
        raise SystemExit(str(error)) from None
    if problem:  # only events and remote control use channels
        log.warning("%s Until then this worker runs jobs, but Flower cannot see it.", problem)
        sender.options["without_heartbeat"] = True
        sender.task_events = app.conf.worker_enable_remote_control = False


@signals.celeryd_after_setup.connect
def _prepare(instance: Any, **_: Any) -> None:
    """Before the pool forks, so that all of its processes share the kernels and lexicons."""
    try:
        warm_up()
        folder = WorkerFolder.create()
    except Exception:  # Celery would log it and go on
        log.exception("The worker cannot start.")
        raise SystemExit(1) from None
    gc.freeze()
    ledger = Ledger(Broker(app.conf.broker_url))
    heartbeat = Heartbeat(
        ledger, instance.hostname, folder, partial(_processes, instance), partial(send, app)
    )

    def start(**_: Any) -> None:
        heartbeat.start()
        if store := os.environ.get(STORE_VARIABLE):
            start_sweeper(app.conf.broker_url, store)

    def stop(**_: Any) -> None:
        heartbeat.end()
        folder.remove()

    signals.worker_ready.connect(start, weak=False)
    signals.worker_shutting_down.connect(lambda **_: heartbeat.draining.set(), weak=False)
    signals.worker_shutdown.connect(stop, weak=False)


def _processes(worker: Any) -> list[int]:
    """The process behind each slot. Pools other than prefork have only this one."""
    if not worker.consumer.is_turning:
        return []
    return worker.pool.info.get("processes") or [os.getpid()] * (worker.pool.num_processes or 1)
