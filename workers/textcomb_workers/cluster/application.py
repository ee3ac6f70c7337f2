"""The Celery application, before a worker adds its task. Flower needs no more than this."""

import os
from typing import Any

from celery import Celery
from kombu import Connection

from textcomb_workers.cluster.broker import checked_url


class App(Celery):
    """Every connection, however its URL was given, verifies certificates."""

    def connection_for_read(self, url: str | None = None, **options: Any) -> Connection:
        return super().connection_for_read(checked_url(url or self.conf.broker_url), **options)

    def connection_for_write(self, url: str | None = None, **options: Any) -> Connection:
        return super().connection_for_write(checked_url(url or self.conf.broker_url), **options)


app = App("textcomb", config_source="textcomb_workers.cluster.celery_settings")


def use_broker(url: str) -> None:
    """As `celery --broker` does: this variable wins over all settings, and reaches spawned processes."""
    os.environ["CELERY_BROKER_URL"] = checked_url(url)
