"""A pipeline whose units do as their rows say, and a Celery application that knows it.

    celery -A tests.cluster.toy worker

A row is `ACTION [ARGUMENT]`. Every attempt at row i adds its process id to the file `i` in the job's diary.
"""

import os
import signal
import time
from pathlib import Path

import numpy as np
import pyarrow as pa

from textcomb.execution.request import Request
from textcomb.inputs.source import Source
from textcomb_workers import app as application
from textcomb_workers.engine.job import Columns
from textcomb_workers.engine.stage import Stage, planned, single
from textcomb_workers.errors import InputError
from textcomb_workers.pipelines import PIPELINES, Pipeline
from textcomb_workers.settings import Settings

app = application.app


def plan(unit):
    rows = unit.load("input/0")["rows"]["text"].to_pylist()
    unit.save("script", rows=rows)
    unit.plan("act", [f"row {number + 1}" for number in range(len(rows))])


def act(unit):
    diary = Path(unit.job.name)
    with (diary / str(unit.index)).open("a") as page:
        print(os.getpid(), file=page)
    action, _, argument = unit.load("script")["rows"][unit.index].partition(" ")
    cured = (diary / "cured").exists()
    if action == "sleep":
        time.sleep(float(argument))
    while action == "wait" and not (diary / "cured").exists():
        unit.check()
        time.sleep(0.02)
    if action == "raise" and not cured:
        raise ValueError(argument)
    if action == "refuse":
        raise InputError(argument)
    if action == "die" and not cured:
        os.kill(os.getpid(), signal.SIGKILL)
    size = int(argument) if action == "write" else 0
    unit.save(f"part/{unit.index}", square=unit.index**2, noise=np.random.default_rng(0).random(size // 8))


def never(unit):
    raise AssertionError("no unit was planned")


def add(unit):
    parts = range(len(unit.load("script")["rows"]))
    unit.save("total", total=sum(unit.load(f"part/{number}")["square"] for number in parts))


PIPELINE = Pipeline(
    (
        Stage("plan", "count", plan, single, ("input",)),
        Stage("act", "pairs", act, planned, ("script",)),
        Stage("never", "duplicates", never, planned, ("part",)),
        Stage("add", "map", add, single, ("script", "part")),
    ),
    results=("total",),
)


def request(rows, diary):
    source = Source(str(diary), Columns(("text",)), iter([pa.table({"text": rows})]))
    return Request("toy", Settings(), source)


def total(rows):
    return sum(number**2 for number in range(len(rows)))


def attempts(diary, row):
    """The process ids of the attempts at a row."""
    page = diary / str(row)
    return list(map(int, page.read_text().split())) if page.exists() else []


if os.environ.get("TOY_WORKER"):
    PIPELINES["toy"] = PIPELINE
    application.warm_up = lambda: None
