"""Predicts a job's time and memory, by running it on two samples of its input."""

import resource
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from textcomb.execution import embedded
from textcomb.execution.request import Request
from textcomb.inputs.source import join_batches
from textcomb.result import Result
from textcomb_workers.engine.blobs import concatenated
from textcomb_workers.errors import InputError
from textcomb_workers.pairs import methods
from textcomb_workers.pairs.data import GRAPH
from textcomb_workers.weights.data import WEIGHTS

SAMPLE_BYTES = 12 << 20
SAMPLE_ROWS = 80_000
MODEL_SAMPLE_ROWS = 1000  # an embedding model is slow
SMALLER = 4  # the first sample is this much smaller than the second
WARMING_ROWS = 300
MEMORY_FACTOR = 4  # a row's share of the peak over its stored bytes: 2 on abstracts, 4 on chat messages
SEARCH_GROWTH = 1.4  # the power of the rows that a search takes, as measured on chat messages


@dataclass(frozen=True)
class Prediction:
    documents: int
    sample: int  # rows that were run
    seconds: dict[str, float]  # by phase
    memory: int  # bytes at the peak, in one process


@dataclass(frozen=True)
class Trial:
    rows: int
    seconds: dict[str, float]
    memory: int
    stored: int  # bytes of the input, the weights and the graph
    terms_per_row: float


def predict(request: Request, threads: int, cores: int) -> Prediction:
    """For `cores` cores like the `threads` here. Only the pairs are taken to gain from the further ones."""
    started = time.perf_counter()
    documents, sample, numbers = _sample(request)
    reading = time.perf_counter() - started

    def trial(most: int) -> Trial:
        chosen = np.arange(0, len(sample), -(-len(sample) // most))
        return _run(request, sample.take(chosen), numbers[chosen], threads)

    if documents == len(sample) <= WARMING_ROWS:
        _, whole = trial(documents), trial(documents)
        return Prediction(documents, documents, whole.seconds | {"read": reading}, whole.memory)
    # Compiling and loading the kernels must not be multiplied with the rest.
    methods.warm_up()
    trial(min(WARMING_ROWS, len(sample) // SMALLER))
    small, large = trial(len(sample) // SMALLER), trial(len(sample))
    seconds = {
        phase: _along_line(small.rows, small.seconds.get(phase, 0), large.rows, spent, documents)
        for phase, spent in large.seconds.items()
    }
    seconds |= {"read": reading, "pairs": _pair_seconds(small, large, documents) * threads / cores}
    memory = large.memory + MEMORY_FACTOR * large.stored * (documents - large.rows) // large.rows
    return Prediction(documents, large.rows, seconds, memory)


def _sample(request: Request) -> tuple[int, pa.Table, np.ndarray]:
    """The input's row count, an even sample of its rows, and their numbers. Only the sample is held."""
    most = MODEL_SAMPLE_ROWS if request.settings.model else SAMPLE_ROWS
    generator, share, documents = np.random.default_rng(0), 1.0, 0
    kept, numbers, lots = [], np.empty(0, np.int64), np.empty(0)
    for batch in request.source.batches:
        drawn = generator.random(len(batch))
        chosen = np.flatnonzero(drawn < share)
        kept.append(batch.take(chosen))
        numbers, lots = np.append(numbers, documents + chosen), np.append(lots, drawn[chosen])
        documents += len(batch)
        excess = max(len(lots) / most, sum(table.nbytes for table in kept) / SAMPLE_BYTES)
        if excess > 1 and len(lots) > SMALLER:
            share = np.sort(lots)[max(int(len(lots) / excess), SMALLER)]
            chosen = np.flatnonzero(lots < share)
            kept, numbers, lots = [join_batches(kept).take(chosen)], numbers[chosen], lots[chosen]
    if not documents:
        raise InputError(f"There are no rows in {request.source.name}. Give at least one text.")
    if request.embeddings is not None and len(request.embeddings) != documents:
        raise InputError(f"--embeddings needs a row for each of the input's {documents:,} rows.")
    return documents, join_batches(kept), numbers


def _run(request: Request, rows: pa.Table, numbers: np.ndarray, threads: int) -> Trial:
    embeddings = None if request.embeddings is None else request.embeddings[numbers]
    source = replace(request.source, batches=iter([rows]), notes=[])
    clusters = request.settings.clusters and min(request.settings.clusters, len(rows) // SMALLER + 1)
    settings = replace(request.settings, all_pairs=None, clusters=clusters)
    finished = embedded.execute(Request("run", settings, source, embeddings), threads, threads)
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        Result.from_finished(finished).save(Path(folder) / "result")
    seconds = finished.seconds | {"write": time.perf_counter() - started}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    weights, graph = finished.blobs.load(WEIGHTS), concatenated(finished.blobs.load_all(GRAPH))
    stored = sum(getattr(value, "nbytes", 0) for value in (*weights, *graph, rows, embeddings))
    return Trial(len(rows), seconds, peak, stored, len(weights.data) / len(rows))


def _along_line(x0: float, y0: float, x1: float, y1: float, x: float) -> float:
    """At x, the line through two points, where it neither falls nor rises faster than in proportion."""
    return y1 + (x - x1) * min(max((y1 - y0) / (x1 - x0), 0), y1 / x1)


def _pair_seconds(small: Trial, large: Trial, documents: int) -> float:
    if large.terms_per_row <= methods.LONGEST_MEAN / 2:
        return large.seconds["pairs"] * (documents / large.rows) ** SEARCH_GROWTH
    # In a sweep, a row's time is a fixed part and a part for each other row.
    first, second = (trial.seconds["pairs"] / trial.rows for trial in (small, large))
    return documents * _along_line(small.rows, first, large.rows, second, documents)
