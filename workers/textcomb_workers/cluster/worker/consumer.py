"""Celery's loop that takes messages off the queues and hands them to the pool."""

import logging
import time
import warnings
from contextlib import closing
from typing import Any

from celery.exceptions import CPendingDeprecationWarning
from celery.worker import consumer
from celery.worker.state import maybe_shutdown

from textcomb_workers.cluster.broker import RETRY_SECONDS, Broker
from textcomb_workers.cluster.keys import PROBE
from textcomb_workers.errors import BrokerError

STALLED_SECONDS = 6  # a loop that has not turned for this long takes no messages

log = logging.getLogger(__name__)

# The heartbeat reports an outage once. Kombu would add a traceback every two seconds, and Celery an essay.
logging.getLogger("kombu.transport.redis").addFilter(lambda record: "will retry" not in str(record.msg))
warnings.filterwarnings("ignore", category=CPendingDeprecationWarning, module="celery.worker.consumer")


class Consumer(consumer.Consumer):
    _turned = 0.0
    _timer: Any = None

    @property
    def is_turning(self) -> bool:
        return time.monotonic() - self._turned < STALLED_SECONDS

    def connect(self) -> Any:
        """Wait until Redis will serve. Celery would be refused and start again many times a second."""
        with closing(Broker(self.app.conf.broker_url)) as broker:
            logged = False
            while problem := self._problem(broker):
                if not logged:
                    log.warning("%s The worker takes no units until then.", problem)
                logged = True
                maybe_shutdown()
                time.sleep(RETRY_SECONDS)
        return super().connect()

    def loop_args(self) -> Any:
        """Called as the loop starts on a new connection."""
        if self._timer is None:
            self._turn()
        else:
            self._timer.cancel()
        self._timer = self.timer.call_repeatedly(1, self._turn)
        return super().loop_args()

    def _turn(self) -> None:
        self._turned = time.monotonic()

    def _problem(self, broker: Broker) -> str | None:
        try:
            broker.call(broker.redis.delete, PROBE)
            return broker.channel_problem() if self.app.conf.worker_enable_remote_control else None
        except BrokerError as error:
            return str(error)
