"""A pipeline whose units do as their rows say, and a Celery application that knows it.

    celery -A tests.cluster.toy worker

A row is `ACTION [ARGUMENT]`. Every attempt at row i adds its process id to the file `i` in the job's folder.
"""

import os
import signal
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textcomb.execution.request import Request
from textcomb.inputs.source import Source
from textcomb_workers import app as application
from textcomb_workers.engine.blobs import Key
from textcomb_workers.engine.job import Columns
from textcomb_workers.engine.stage import Pipeline, Stage, planned, single
from textcomb_workers.errors import InputError
from textcomb_workers.pipelines import PIPELINES
from textcomb_workers.settings import Settings
from textcomb_workers.text.data import INPUT

app = application.app


class Part(NamedTuple):
    square: int
    noise: np.ndarray


SCRIPT, PART, TOTAL = Key("script", list), Key("part", Part), Key("total", int)


def plan(unit):
    rows = unit.load(INPUT[0]).rows["text"].to_pylist()
    unit.save(SCRIPT, rows)
    unit.plan("act", [f"row {number + 1}" for number in range(len(rows))])


def act(unit):
    attempt_log = Path(unit.job.name)
    with (attempt_log / str(unit.index)).open("a") as page:
        print(os.getpid(), file=page)
    action, _, argument = unit.load(SCRIPT)[unit.index].partition(" ")
    fixed = (attempt_log / "fixed").exists()
    if action == "sleep":
        time.sleep(float(argument))
    while action == "wait" and not (attempt_log / "fixed").exists():
        unit.check()
        time.sleep(0.02)
    if action == "raise" and not fixed:
        raise ValueError(argument)
    if action == "allocate" and not fixed:
        np.ones(int(argument), np.uint8)
    if action == "refuse":
        raise InputError(argument)
    if action == "die" and not fixed:
        os.kill(os.getpid(), signal.SIGKILL)
    size = int(argument) if action == "write" else 0
    unit.save(PART[unit.index], Part(unit.index**2, np.random.default_rng(0).random(size // 8)))


def never(unit):
    raise AssertionError("no unit was planned")


def add(unit):
    unit.save(TOTAL, sum(part.square for part in unit.load_all(PART, len(unit.load(SCRIPT)))))


PIPELINE = Pipeline(
    (
        Stage("plan", "count", plan, single, (INPUT,)),
        Stage("act", "pairs", act, planned, (SCRIPT,)),
        Stage("never", "duplicates", never, planned, (PART,)),
        Stage("add", "map", add, single, (SCRIPT, PART)),
    ),
    results=(TOTAL,),
)


def request(rows, attempt_log):
    source = Source(str(attempt_log), Columns(("text",)), iter([pa.table({"text": rows})]))
    return Request("toy", Settings(), source)


def total(rows):
    return sum(number**2 for number in range(len(rows)))


def attempts(attempt_log, row):
    """The process ids of the attempts at a row."""
    page = attempt_log / str(row)
    return list(map(int, page.read_text().split())) if page.exists() else []


if os.environ.get("TOY_WORKER"):
    PIPELINES["toy"] = PIPELINE
    application.warm_up = lambda: None
