"""The thread that renews a worker's leases each second, and reclaims any worker's that have run out.

It runs in the worker's main process: beside a unit, it would starve whenever native code held the GIL.
"""

import logging
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import psutil

from textcomb_workers import __version__
from textcomb_workers.cluster.broker import RedisFull
from textcomb_workers.cluster.keys import PROBE
from textcomb_workers.cluster.ledger import Attempt, Ledger, Message, Worker
from textcomb_workers.cluster.worker.folder import WorkerFolder
from textcomb_workers.errors import BrokerError

INTERVAL_SECONDS = 1.0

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
        self._ended = threading.Event()
        self._beating = threading.Lock()  # so that no heartbeat registers the worker again after it has left
        self._refused: dict[str, str] = {}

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
            if status in (psutil.STATUS_DEAD, psutil.STATUS_ZOMBIE):
                reason = f"its process on {self.name} died. It may be running out of memory."
                self.send(self.ledger.abandon(attempt, "lost", reason))
                self.folder.unmark(attempt.token)
            elif status != psutil.STATUS_STOPPED:
                running.append(attempt)
        slots = (
            0
            if self.draining.is_set()
            else sum(_status(pid) != psutil.STATUS_STOPPED for pid in self.processes())
        )
        reply = self.ledger.heartbeat(self.id, Worker(self.name, slots), running)
        if not self.send(reply.messages):
            self._fail_if_full(reply.messages)
        self.folder.touch()
        for token in reply.unwanted:
            self.folder.unmark(token)
        self.folder.cache.keep_only(reply.needs)
        for job_id, version in reply.refused.items() - self._refused.items():
            log.warning(
                "Refusing job %s: it needs textcomb %s, and this is %s.", job_id, version, __version__
            )
        self._refused = reply.refused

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
