"""Sending units to Celery's queue."""

import logging
import secrets
from collections.abc import Iterable
from dataclasses import astuple

from celery import Celery
from kombu import Queue
from kombu.exceptions import OperationalError
from redis import RedisError

from textcomb_workers.cluster.keys import PREFIX, QUEUE
from textcomb_workers.cluster.ledger import Message

TASK = "textcomb.unit"

log = logging.getLogger(__name__)


def own_queue(worker: str) -> Queue:
    """For units that failed on another worker. It is not declared, so that it leaves no key behind."""
    return Queue(f"{QUEUE}:{worker}".removeprefix(PREFIX), no_declare=True)


def send(app: Celery, messages: Iterable[Message]) -> bool:
    """Whether all were sent. The ledger hands out a unit again if its message is never claimed."""
    try:
        for message in messages:
            job, position, index = astuple(message.unit)
            app.send_task(
                TASK,
                (job, position, index),
                task_id=f"{job}-{position}-{index}-{secrets.token_hex(2)}",  # so that logs name the job
                # Flower shows these two. Each task name costs lines of metrics, so none holds a job's id.
                shadow=f"textcomb.{message.stage}",
                argsrepr=message.label,
                queue=own_queue(message.worker) if message.worker else None,
                parent_id=job,
                root_id=job,
                ignore_result=True,
                retry=False,
            )
    except (OperationalError, RedisError, OSError) as error:
        log.warning("A unit could not be sent, and will be sent again: %s", error)
        return False
    return True
