"""Chooses between the two exact methods, and runs either for some rows against a whole corpus.

Costs are rough nanoseconds, counted and never timed. Both methods give the same bits, so a wrong estimate
changes only the time.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from textcomb_workers.kernels.pairs.block import BLOCK_ROWS, make_block, rare_terms
from textcomb_workers.kernels.pairs.index import Index, make_index
from textcomb_workers.kernels.pairs.search import search
from textcomb_workers.kernels.pairs.sweep import sweep
from textcomb_workers.kernels.pairs.vectors import Vectors, arrange, order_terms

PAIR_COST, RARE_COST, COMMON_COST = 0.15, 0.6, 0.01  # in a sweep: each pair, rare product and common term
POSTING_COST = 120  # to build an index
LONGEST_MEAN = 40  # the bounds of a search are too loose for rows with more terms than this
PROBES = 200

Check = Callable[[], None]  # called about once a second; it may raise to stop the work


class Method(NamedTuple):
    index: Index | None  # None: sweep
    row_cost: float  # of one row against the whole corpus


def sweep_cost(corpus: Vectors) -> float:
    """Of one row against the whole corpus."""
    rare, common = np.split(corpus.shares.astype(np.float64), [rare_terms(corpus)])
    return float(corpus.rows * (PAIR_COST + RARE_COST * (rare * rare).sum() + COMMON_COST * common.sum()))


def choose(queries: Vectors, corpus: Vectors, k: int) -> Method:
    """The cheaper method for all the queries, judged by searching for a few where an index might pay."""
    swept = Method(None, sweep_cost(corpus))
    to_beat = swept.row_cost * (0.6 if queries is corpus else 1)  # a sweep then serves both rows of a pair
    postings = len(corpus.terms)
    if postings > LONGEST_MEAN * corpus.rows or 2 * POSTING_COST * postings >= to_beat * queries.rows:
        return swept
    index = make_index(corpus, k)
    probes = np.linspace(0, queries.rows - 1, PROBES).astype(np.int32)
    _, costs = search(queries, probes, corpus, index, k, swept.row_cost)
    row_cost = float(np.where(costs > swept.row_cost, 2 * swept.row_cost, costs).mean())
    return Method(index, row_cost) if row_cost < to_beat else swept


def best_among(
    queries: Vectors, rows: np.ndarray, corpus: Vectors, stream: np.ndarray, k: int, check: Check
) -> np.ndarray:
    """Heaps of the best k of the corpus rows `stream`, for these rows of the queries, by sweeping."""
    best = np.zeros((len(rows), k), np.uint64)
    for at in range(0, len(rows), BLOCK_ROWS):
        some = slice(at, at + BLOCK_ROWS)
        for _ in sweep(make_block(queries, rows[some]), best[some], corpus, stream, None, queries is corpus):
            check()
    return best


def best_of_all(
    queries: Vectors, rows: np.ndarray, corpus: Vectors, index: Index | None, k: int, check: Check
) -> np.ndarray:
    """Heaps of the best k corpus rows. A search that would cost more than a sweep gives way to one."""
    best, left = np.zeros((len(rows), k), np.uint64), np.diff(queries.starts)[rows] > 0
    if index is not None:
        # Rows with the same rarest term read the same postings, which are then still in the cache.
        order, budget = np.flatnonzero(left), sweep_cost(corpus)
        order = order[np.argsort(queries.terms[queries.starts[rows[order]]])]
        for at in range(0, len(order), BLOCK_ROWS):
            some = order[at : at + BLOCK_ROWS]
            best[some], costs = search(queries, rows[some], corpus, index, k, budget)
            left[some] = costs > budget
            check()
    if left.any():
        best[left] = best_among(queries, rows[left], corpus, np.flatnonzero(np.diff(corpus.starts)), k, check)
    return best


def warm_up() -> None:
    """Compile the search, which a tiny job would not choose."""
    weights, rows = {"indptr": np.arange(3), "indices": np.zeros(2), "data": np.ones(2)}, np.arange(2)
    vectors = arrange(weights, rows, order_terms(weights), "cosine")
    search(vectors, rows, vectors, make_index(vectors, 1), 1, 0)
