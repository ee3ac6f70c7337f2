"""Fits what each phase of a job costs: `python -m fitting.phase_costs`, in about four minutes.

Jobs of many sizes run on one thread, and their units' CPU time is fitted by non-negative least squares on
the relative error. Run it again when a change makes a phase much faster or slower.
"""

import json
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow as pa
from scipy.optimize import nnls

from benchmarks.projection import abstract_sentences, message_halves, recombined
from benchmarks.timing import corpus
from textcomb.execution.embedded import execute
from textcomb.execution.options import prepare
from textcomb.result import Result
from textcomb_workers.engine import threads
from textcomb_workers.forecast import COSTS_FILE, Cost, sizes
from textcomb_workers.pipelines import PIPELINES
from textcomb_workers.warmup import warm_up

CORES = 8
RUNS = 2  # of each job. Noise only adds time, so the least counts
JOBS = {
    "messages": (3000, 30_000, 90_000, 250_000, 700_000),
    "arxiv": (2000, 15_000, 60_000),
    "20news": (4000, 18_000),
    "stackoverflow": (20_000,),
    "banking77": (13_000,),
}
RECOMBINED_ROWS = {abstract_sentences: 120_000, message_halves: 1_500_000}
LINEAR = ("job", "rows", "bytes", "words")
# The measures that each phase may depend on. With all of them, noise would be fitted as faster growth.
MEASURES = {
    "count": LINEAR,
    "correct": LINEAR,
    "weigh": ("job", "rows", "terms", "words"),
    "duplicates": LINEAR,
    "pairs": ("job", "rows", "terms", "swept_terms", "searched_terms"),
    "map": (
        "job",
        "rows",
        "terms",
        "root_rows",
        "learnt_rows",
        "learnt_terms",
        "linked_rows",
        "linked_terms",
    ),
    "write": (*LINEAR, "root_rows"),
}
NOISE_SECONDS = 0.05  # an error counts against the measured time and this much more


def corpora() -> Iterator[pa.Array]:
    for name, counts in JOBS.items():
        texts = pa.array([row["text"] for row in corpus(name, max(counts))])
        yield from (texts[:count] for count in counts)
    for pieces, count in RECOMBINED_ROWS.items():
        yield recombined(pieces(), count, np.random.default_rng(0))


def measure(texts: pa.Array) -> dict[str, Cost]:
    with patch.object(threads.time, "perf_counter", time.thread_time):
        finished = execute(prepare(texts), 1, CORES)
    stages, seconds = (
        {stage.name: stage for stage in PIPELINES["run"].stages},
        defaultdict(lambda: [0.0, 0.0]),
    )
    large = replace(finished.job, shard_starts=(0, 10**7, 10**8))  # a small job has few units in any stage
    for name, _, spent, _ in finished.stages:
        seconds[stages[name].phase][len(stages[name].units(large)) != 1] += spent
    started = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        Result.from_finished(finished).save(Path(folder) / "result")
    seconds["write"][0] = time.process_time() - started
    return {phase: Cost(*parts) for phase, parts in seconds.items()}


def fit(jobs: list[dict[str, float]], seconds: np.ndarray, names: tuple[str, ...]) -> dict[str, float]:
    table = np.array([[size[name] for name in names] for size in jobs]) / (seconds[:, None] + NOISE_SECONDS)
    scale = table.max(axis=0)
    weights = nnls(table / scale, seconds / (seconds + NOISE_SECONDS))[0] / scale
    return {name: float(f"{weight:.3g}") for name, weight in zip(names, weights, strict=True) if weight}


def main() -> None:
    warm_up()
    measure(next(corpora()))  # loads the rest
    jobs, costs = [], []
    for texts in corpora():
        jobs.append(sizes(len(texts), texts.nbytes, "words", None))
        runs = [measure(texts) for _ in range(RUNS)]
        costs.append({phase: Cost(*np.min([run[phase] for run in runs], axis=0)) for phase in MEASURES})
    fitted = {}
    for phase, names in MEASURES.items():
        seconds = np.array([cost[phase] for cost in costs])
        fitted[phase] = {part: fit(jobs, seconds[:, at], names) for at, part in enumerate(Cost._fields)}
        found = [
            sum(each * size[name] for part in fitted[phase].values() for name, each in part.items())
            for size in jobs
        ]
        print(f"{phase:12}fitted / measured:", np.round(found / seconds.sum(axis=1), 2))
    COSTS_FILE.write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
