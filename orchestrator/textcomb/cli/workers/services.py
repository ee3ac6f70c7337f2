"""The commands that keep running: worker and flower."""

import logging
import os
import socket
from contextlib import closing

import click

from textcomb.cli.options import broker_option
from textcomb.cli.terminal import say
from textcomb_workers.cluster import STORE_VARIABLE
from textcomb_workers.errors import InputError


@click.command()
@broker_option(required=True)
@click.option(
    "--concurrency",
    metavar="N",
    type=click.IntRange(1, 1024),
    envvar="TEXTCOMB_CONCURRENCY",
    show_envvar=True,
    help="Units to run at once.  [default: every core]",
)
@click.option(
    "--name", metavar="NAME", help="Shown in `status` and Flower, before @HOST.  [default: worker-PID]"
)
def worker(broker: str, store: str | None, concurrency: int | None, name: str | None) -> None:
    """Run a Celery worker.

    Ctrl-C or SIGTERM lets it finish the units that it holds. It may also simply be killed.
    """
    if not hasattr(os, "fork"):
        raise InputError("Celery's workers do not run on Windows. Use WSL, or docker-compose.yml.")
    from textcomb_workers.cluster.broker import Broker
    from textcomb_workers.cluster.ledger import Ledger

    with closing(Broker.connect(broker)) as connection:
        Ledger(connection).workers()  # a wrong address or too few rights are reported before the slow start
    if store:
        from textcomb_workers.cluster.worker.sweeper import sweep_once

        if problem := sweep_once(broker, store):
            raise InputError(problem)
        os.environ[STORE_VARIABLE] = store
    from textcomb.execution.choice import available_cores
    from textcomb_workers.app import app
    from textcomb_workers.cluster.application import use_broker

    use_broker(broker)
    say("Loading the kernels. The first start on a machine compiles them, which takes about half a minute.")
    hostname = f"{name or f'worker-{os.getpid()}'}@{socket.gethostname()}"
    instance = app.Worker(hostname=hostname, concurrency=concurrency or available_cores(), loglevel="INFO")
    instance.start()
    raise SystemExit(instance.exitcode)


@click.command()
@broker_option(required=True, uses_store=False)
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", default=5555, show_default=True)
@click.option("--address", default="127.0.0.1", show_default=True, help="Any but loopback needs a login.")
@click.option(
    "--login",
    metavar="USER:PASSWORD",
    envvar="TEXTCOMB_FLOWER_LOGIN",
    show_envvar=True,
    help="What the page asks for. Other users of this machine can see an option, but not the variable.",
)
def flower(broker: str, port: int, address: str, login: str | None) -> None:
    """Watch jobs, units and workers in Flower."""
    import asyncio

    from textcomb_workers.cluster.broker import Broker

    connection = Broker.connect(broker)
    from textcomb_workers.cluster.application import app, use_broker
    from textcomb_workers.cluster.flower import serve

    use_broker(broker)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("textcomb_workers").setLevel(logging.INFO)
    asyncio.run(serve(app, connection, address, port, login))
