"""Predicts a job's time and memory, by running it on a sample of its input.

The sample gives each phase's cost on this machine and these texts, and the forecast says how it grows.
"""

import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa

from textcomb.execution import embedded
from textcomb.execution.request import Request
from textcomb.inputs.source import join_batches
from textcomb.result import Result
from textcomb_workers.engine.spill import MEMORY_BYTES
from textcomb_workers.errors import InputError
from textcomb_workers.forecast import forecast, sizes
from textcomb_workers.pairs import methods
from textcomb_workers.pipelines import PIPELINES

SAMPLE_BYTES = 24 << 20
SAMPLE_ROWS = 80_000
MODEL_SAMPLE_ROWS = 1000  # a model that embeds every row is slow
FEWEST_ROWS = 4  # in a sample, however long they are; and for each cluster
WARMING_ROWS = 300
LOADING_SECONDS = 1.0  # a first run that takes longer than this has compiled the kernels, as a later need not
# As multiples of the bytes of a further row's results: what its blobs take, up to the budget past which they
# go to disk, and what writing the folder takes.
BLOB_FACTOR, WRITING_FACTOR = 3.0, 0.15


@dataclass(frozen=True)
class Prediction:
    documents: int
    sample: int  # rows that were run
    seconds: dict[str, float]  # by phase
    memory: int  # bytes at the peak, in one process


@dataclass(frozen=True)
class Trial:
    text_bytes: int
    seconds: dict[str, float]  # by phase, on the clock
    work: dict[str, float]  # by phase, summed over its units
    memory: int
    stored: int  # bytes of the results


def predict(request: Request, threads: int, cores: int) -> Prediction:
    """For `cores` cores like the `threads` here."""
    started = time.perf_counter()
    documents, sample, numbers = _sample(request)
    seconds, rows, settings = {"read": time.perf_counter() - started}, len(sample), request.settings

    # Compiling and loading the kernels must not be multiplied with the rest.
    few = slice(None, None, -(-rows // WARMING_ROWS))
    warming = _run(request, sample.take(np.arange(rows)[few]), numbers[few], threads)
    seconds["start"] = min(sum(warming.seconds.values()), LOADING_SECONDS)
    if rows > WARMING_ROWS:
        methods.warm_up()
    trial, scale = _run(request, sample, numbers, threads), documents / rows
    if (documents, cores) == (rows, threads):
        return Prediction(documents, rows, seconds | trial.seconds, trial.memory)

    small = sizes(rows, trial.text_bytes, settings.terms, settings.fuzzy)
    large = sizes(documents, int(trial.text_bytes * scale), settings.terms, settings.fuzzy)
    for phase, work in trial.work.items():
        tried, whole = forecast(phase, small), forecast(phase, large)
        seconds[phase] = work * (whole.on(cores) / sum(tried) if tried and whole else scale / cores)
    further = trial.stored * (scale - 1)
    memory = trial.memory + min(BLOB_FACTOR * further, MEMORY_BYTES) + WRITING_FACTOR * further
    return Prediction(documents, rows, seconds, int(memory))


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
        if excess > 1 and len(lots) > FEWEST_ROWS:
            share = np.sort(lots)[max(int(len(lots) / excess), FEWEST_ROWS)]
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
    clusters = request.settings.clusters and min(request.settings.clusters, len(rows) // FEWEST_ROWS + 1)
    settings = replace(request.settings, all_pairs=None, clusters=clusters)
    process, memory = psutil.Process(), [0]
    finished = embedded.execute(
        Request("run", settings, source, embeddings),
        threads,
        threads,
        lambda _: memory.append(process.memory_info().rss),
    )
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        Result.from_finished(finished).save(Path(folder) / "result")
    writing = {"write": time.perf_counter() - started}
    phases, work = (
        {stage.name: stage.phase for stage in PIPELINES["run"].stages},
        defaultdict[str, float](float),
    )
    for stage in finished.stages:
        work[phases[stage.name]] += stage.seconds
    seconds = {phase: finished.seconds[phase] for phase in work} | writing
    stored = sum(getattr(value, "nbytes", 0) for blob in finished.blobs.values() for value in blob.values())
    peak = max(*memory, process.memory_info().rss)
    return Trial(finished.job.text_bytes, seconds, work | writing, peak, stored)
