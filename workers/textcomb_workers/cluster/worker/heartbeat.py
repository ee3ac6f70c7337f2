"""The thread that renews a worker's leases each second, and reclaims any worker's that have run out.

It runs in the worker's main process: beside a unit, it would starve whenever native code held the GIL.
"""

import logging
import os
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import psutil

from textcomb_workers.cluster.broker import RedisFull
from textcomb_workers.cluster.keys import PROBE
from textcomb_workers.cluster.ledger import Attempt, Ledger, Message, Worker
from textcomb_workers.cluster.worker.folder import WorkerFolder
from textcomb_workers.cluster.worker.upgrade import take_over
from textcomb_workers.errors import BrokerError

INTERVAL_SECONDS = 1.0
HUNG_SECONDS = 600
LEAST_CPU_SECONDS = 0.5  # in that time, of a unit that is not hung
_ENDED = (psutil.STATUS_DEAD, psutil.STATUS_ZOMBIE)

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Heartbeat(threading.Thread):
    ledger: Ledger
    hostname: str
    folder: WorkerFolder
    processes: Callable[[], list[int]]  # the process id behind each slot
    send: Callable[[list[Message]], bool]

    def __post_init__(self) -> None:
        super().__init__(name=self.hostname, daemon=True)
        self.id = secrets.token_hex(8)
        self.draining = threading.Event()  # the worker finishes its units, and offers no slots
        self._activity: dict[Attempt, tuple[float, float]] = {}  # its processor time, and when that last grew
        self._ended = threading.Event()
        self._beating = threading.Lock()  # so that no heartbeat registers the worker again after it has left

    def run(self) -> None:
        connected = True
        while not self._ended.is_set():
            try:
                with self._beating:
                    if self._ended.is_set():
                        return
                    self._beat()
                if not connected:
                    log.warning("Redis is back.")
                connected = True
                self.ledger.await_job(INTERVAL_SECONDS)
            except BrokerError as error:
                if connected:
                    log.warning("%s The worker keeps trying.", error)
                connected = False
                self._ended.wait(INTERVAL_SECONDS / 4)
            except Exception:
                log.exception("A heartbeat failed. The next may not.")
                self._ended.wait(INTERVAL_SECONDS)

    def end(self) -> None:
        self._ended.set()
        with self._beating, suppress(BrokerError):
            self.ledger.leave(self.id)

    def _beat(self) -> None:
        running = []
        for attempt, pid in self.folder.attempts():
            status = _status(pid)
            if status in _ENDED:
                reason = "its process died. It may be running out of memory."
                self.send(self.ledger.abandon(attempt, "lost", reason))
                self.folder.unmark(attempt.token)
            elif status != psutil.STATUS_STOPPED:
                running.append(attempt)
                self._kill_if_hung(attempt, pid)
        self._activity = {attempt: self._activity[attempt] for attempt in self._activity.keys() & running}
        slots = sum(_status(pid) not in (*_ENDED, psutil.STATUS_STOPPED) for pid in self.processes())
        slots = max(slots, len(running))  # the solo pool takes no messages while it runs a unit
        worker = Worker(self.name, 0 if self.draining.is_set() else slots)
        reply = self.ledger.heartbeat(self.id, worker, running)
        if not self.send(reply.messages):
            self._fail_if_full(reply.messages)
        if slots:
            self.folder.touch()
        for token in reply.unwanted:
            self.folder.unmark(token)
        self.folder.cache.keep_only(reply.needs)
        for job_id, version in reply.orphans.items():
            take_over(self.ledger, job_id, version)

    def _kill_if_hung(self, attempt: Attempt, pid: int) -> None:
        """A unit that is deadlocked, or waits on a dead mount, would keep its lease for hours."""
        with suppress(psutil.Error):
            process, now = psutil.Process(pid), time.monotonic()
            used = sum(process.cpu_times()[:2])
            before, since = self._activity.setdefault(attempt, (used, now))
            if used - before >= LEAST_CPU_SECONDS:
                self._activity[attempt] = (used, now)
            elif now - since > HUNG_SECONDS and pid != os.getpid():
                process.kill()
                reason = f"it hung, and used no processor time for {HUNG_SECONDS} s."
                self.send(self.ledger.abandon(attempt, "failed", reason))

    def _fail_if_full(self, unsent: list[Message]) -> None:
        """A full Redis takes no messages, so no unit would ever run to find it full and say so."""
        broker = self.ledger.broker
        try:
            broker.call(partial(broker.redis.set, PROBE, "", px=1))
        except RedisFull as error:
            for message in unsent:
                attempt = Attempt(message.unit, secrets.token_hex(8), self.name)
                if self.ledger.claim(attempt):
                    self.ledger.abandon(attempt, "broker", str(error))


def _status(pid: int) -> str:
    try:
        return psutil.Process(pid).status()
    except psutil.NoSuchProcess:
        return psutil.STATUS_DEAD
