"""Whole commands, measured from start to exit."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

TEXTCOMB = Path(sys.executable).with_name("textcomb")


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float


def measure(*arguments, env=None) -> Usage:
    # An installed package has its bytecode; a checkout must be allowed to write its own.
    env = {name: value for name, value in (env or os.environ).items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        with subprocess.Popen(list(map(str, arguments)), stdout=log, stderr=log, env=env) as process:
            _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        log.seek(0)
        assert status == 0, log.read()
    return Usage(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9)


def take_turns(commands, rounds) -> list[Usage]:
    """The median usage of each command."""
    usages = [[measure(*command) for command in commands] for _ in range(rounds)]
    return [Usage(*map(statistics.median, zip(*own, strict=True))) for own in zip(*usages, strict=True)]
