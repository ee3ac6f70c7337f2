"""The pairs phase beside sp_matmul_rs: 15 exact neighbours from the same matrix, both on all cores."""

import os
import time
from collections.abc import Iterator
from unittest.mock import patch

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.corpora import weights
from benchmarks.timing import Comparison, race
from textcomb_workers.engine.blobs import Blobs
from textcomb_workers.engine.job import Columns, Job
from textcomb_workers.engine.partition import linear_ranges, pieces
from textcomb_workers.engine.parts import marker
from textcomb_workers.engine.stage import Pipeline
from textcomb_workers.engine.threads import run_stages
from textcomb_workers.numerics.arrays import SparseRows, tally
from textcomb_workers.pairs import listing_stages
from textcomb_workers.pairs import stages as pairs
from textcomb_workers.pairs.copies import RowGraph
from textcomb_workers.pairs.data import DISTINCT, GRAPH, LISTED
from textcomb_workers.pairs.search.index import CHUNK, FIELDS
from textcomb_workers.pairs.search.walk import CHUNK_COST, search
from textcomb_workers.pairs.sweep import scan
from textcomb_workers.pairs.sweep.block import STRIP
from textcomb_workers.pairs.sweep.bounds import BATCH
from textcomb_workers.settings import Settings
from textcomb_workers.spelling.correcting_stages import RANGES
from textcomb_workers.weights.data import TERMS, WEIGHTS, Terms

# A row's name, with its target and what `weights` takes.
CASES = {
    "20news": (5, {"name": "20news"}),
    "arxiv": (12, {"name": "arxiv"}),
    "messages": (25, {"name": "messages"}),
    "200,000 messages, `--terms chars`": (10, {"name": "messages", "rows": 200_000, "terms": "chars"}),
}
BYTES_PER_FLOAT = 4  # a register holds this many times more codes than floats, and so multiplies as many more
K = 15
UNIT_ROWS = 250_000
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def run_pairs(matrix, threads=1, cores=1, keep=(), **options) -> Blobs:
    """The blobs that the pairs phase makes from a matrix of weights."""
    job = Job("run", Settings.choose(**options), Columns(("text",)), (0, matrix.shape[0]), cores)
    pipeline = Pipeline((*pairs.STAGES, *listing_stages.STAGES), (DISTINCT, GRAPH, LISTED, *keep))
    blobs = Blobs()
    df = tally(matrix.indices, matrix.shape[1])
    ranges = pieces(linear_ranges(job.rows, cores, job.settings.partition, matrix.indptr), UNIT_ROWS)
    blobs.save(TERMS, Terms(None, None, np.ones(len(df)), df, job.rows))
    blobs.save(RANGES, ranges)
    blobs[WEIGHTS.name] = marker(len(ranges))
    for part, (start, stop) in enumerate(ranges):
        low, high = matrix.indptr[[start, stop]]
        indptr = matrix.indptr[start : stop + 1].astype(np.int64) - low
        indices = matrix.indices[low:high].astype(np.int32, copy=False)
        blobs.save(WEIGHTS[part], SparseRows(indptr, indices, matrix.data[low:high], len(df)))
    run_stages(pipeline, job, blobs, threads, lambda phase, share: None)
    return blobs


def neighbours_of(blobs: Blobs, k: int) -> tuple[np.ndarray, np.ndarray]:
    distinct = blobs.load(DISTINCT)
    return RowGraph(distinct, blobs.load_all(GRAPH), k).of(np.arange(len(distinct.of_row)))


def _agree(ours: tuple[np.ndarray, np.ndarray], theirs: sparse.csr_matrix) -> None:
    """Ties may name other rows, so compare the scores. Their first is the row itself, or as good."""
    places = np.arange(theirs.nnz) - np.repeat(theirs.indptr[:-1], np.diff(theirs.indptr))
    scores = sparse.csr_array((theirs.data, places, theirs.indptr), (theirs.shape[0], K + 1)).toarray()
    np.testing.assert_allclose(ours[1], scores[:, 1:], atol=5e-5)


def _fastest(work) -> float:
    times = []
    for _ in range(5):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def machine_limits() -> tuple[float, float]:
    """On all cores, each second: a float32 matrix product's multiply-adds, and bytes read from memory."""
    square, large = np.ones((2048, 2048), np.float32), np.ones((1 << 16, 2048), np.float32)
    with threadpool_limits(CORES):
        return 2048**3 / _fastest(lambda: square @ square), large.nbytes / _fastest(lambda: large @ square[0])


def work_done(matrix: sparse.csr_array) -> tuple[str, float, int, float]:
    """The method, its multiply-adds, how many fit in a float's, and the bytes that pass the second cache."""
    kernel, swept = scan._sweep, []

    def counted(block, best, stream, *rest):
        done, _, bounding, _ = result = kernel(block, best, stream, *rest)
        rows, lanes = stream.rows[:done], stream.partners[:done].clip(max=len(best)).sum() / block.fold
        entries = (stream.vectors.indptr[rows + 1] - stream.vectors.indptr[rows]).sum()
        # The streamed rows; the table, once for each batch; and the two-byte sums, written and read.
        traffic = 8 * entries + lanes * (block.table.shape[1] / BATCH + 4)
        swept.append((bounding / scan.STEP_COST * 2 * STRIP, traffic))
        return result

    with patch.object(scan, "_sweep", counted):
        blobs = run_pairs(matrix, CORES, CORES, keep=[pairs.VECTORS, pairs.INDEX])
    if indexes := blobs.load_all(pairs.INDEX):
        vectors = blobs.load(pairs.VECTORS)
        # A search's cost is mostly its chunks, so this is an upper estimate.
        sample = np.arange(0, vectors.rows, 50)
        heaps = np.zeros((len(sample), K), np.uint64)
        costs = search(vectors, sample, vectors, indexes, heaps, 1e15)
        postings = costs.mean() / CHUNK_COST * CHUNK * vectors.rows
        return "search, at most", 2 * postings, 1, 4 * FIELDS * postings
    products, traffic = np.sum(swept, axis=0)
    return "sweep, in bytes,", products, BYTES_PER_FLOAT, traffic


def compare(name: str, rounds: int, limits: tuple[float, float]) -> Comparison:
    from sp_matmul_rs import sp_matmul_topn

    target, corpus = CASES[name]
    matrix = weights(**corpus)
    left, right = sparse.csr_matrix(matrix), sparse.csr_matrix(matrix.T)
    ours, theirs = race(
        lambda: neighbours_of(run_pairs(matrix, CORES, CORES), K),
        lambda: sp_matmul_topn(left, right, K + 1, sort=True, n_threads=CORES),
        _agree,
        1 if corpus["name"] == "messages" else rounds,  # the peer takes minutes there
    )
    method, products, packed, traffic = work_done(matrix)
    peak = packed * limits[0]
    note = (
        f"{method} {products / ours / 1e9:.1f} G multiply-adds/s ({products / ours / peak:.0%} of peak) "
        f"and {traffic / ours / 1e9:.1f} GB/s ({traffic / ours / limits[1]:.0%} of memory bandwidth)"
    )
    return Comparison(f"Exact top-k pairs: {name}", "sp_matmul_rs", ours, theirs, target, note=note)


def comparisons(rounds: int) -> Iterator[Comparison]:
    limits = machine_limits()
    for name in CASES:
        yield compare(name, rounds, limits)
