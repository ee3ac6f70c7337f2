"""What every benchmark shares: the corpora, and a fair race."""

import gzip
import json
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@dataclass(frozen=True)
class Comparison:
    """One row of the speed table."""

    work: str
    peer: str
    ours: float
    theirs: float
    target: float  # the least `theirs / ours`
    unit: str = "s"
    note: str = ""


def corpus_path(name: str) -> Path:
    return DATA / f"{name}.jsonl.gz"


def corpus(name: str, rows: int | None = None) -> list[dict[str, Any]]:
    with gzip.open(corpus_path(name), "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in islice(lines, rows)]


def race(
    ours: Callable[[], Any], peer: Callable[[], Any], agree: Callable[[Any, Any], None], rounds: int
) -> tuple[float, float]:
    """Median seconds of each side, taking turns. `agree` raises unless their answers are the same.

    Our side runs once beforehand, so that its compiled kernels are loaded.
    """
    ours()
    seconds: tuple[list[float], list[float]] = ([], [])
    for _ in range(rounds):
        answers = []
        for side, times in zip((ours, peer), seconds, strict=True):
            started = time.perf_counter()
            answers.append(side())
            times.append(time.perf_counter() - started)
        agree(*answers)
    return statistics.median(seconds[0]), statistics.median(seconds[1])
