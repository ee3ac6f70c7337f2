"""Sending units to Celery's queue."""

import logging
from collections.abc import Iterable
from dataclasses import astuple

from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError

from textcomb_workers.cluster.ledger import Message

TASK = "textcomb.unit"

log = logging.getLogger(__name__)


def send(app: Celery, messages: Iterable[Message]) -> None:
    """Best effort: the ledger hands out a unit again if its message is never claimed."""
    try:
        for message in messages:
            app.send_task(
                TASK,
                astuple(message.unit),
                # Flower shows these two. Each task name costs lines of metrics, so none holds a job's id.
                shadow=f"textcomb.{message.stage}",
                argsrepr=f"{message.unit.job} {message.label}",
                parent_id=message.unit.job,
                root_id=message.unit.job,
                ignore_result=True,
                retry=False,
            )
    except (OperationalError, RedisError, OSError) as error:
        log.warning("A unit could not be sent, and will be sent again: %s", error)
