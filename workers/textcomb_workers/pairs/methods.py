"""Chooses between the two exact methods, and runs either for some rows against a whole corpus.

Costs are rough nanoseconds, counted and never timed. Both methods give the same bits, so a wrong estimate
changes only the time.
"""

from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.pairs.search.index import InvertedIndex, make_index
from textcomb_workers.pairs.search.walk import search
from textcomb_workers.pairs.sweep.block import BLOCK_ROWS, rare_terms
from textcomb_workers.pairs.sweep.scan import Check, best_among
from textcomb_workers.pairs.vectors import Vectors, arrange, order_terms

PAIR_COST, RARE_COST, COMMON_COST = 0.15, 0.6, 0.01  # in a sweep: each pair, rare product and common term
TIE_COST = 0.07  # for each common term, when a pair is too near the k-th best for the bound to dismiss it
POSTING_COST, TAIL_COST = 100, 2  # to build an index: each posting, and each term of its row
LONGEST_MEAN = 40  # the bounds of a search are too loose for rows with more terms, unless they are templates
TRIANGLE_SHARE = 0.6  # of a sweep's cost, when it scores each pair once for both rows
PROBES = 200


class Method(NamedTuple):
    postings: InvertedIndex | None  # None: sweep
    row_cost: float  # of one row against the whole corpus


def _templates(corpus: Vectors) -> bool:
    """Whether two rows usually share most of their terms."""
    return bool(2 * np.square(corpus.shares).sum() > corpus.shares.sum())


def sweep_cost(corpus: Vectors) -> float:
    """Of one row against the whole corpus."""
    rare, common = np.split(corpus.shares.astype(np.float64), [rare_terms(corpus)])
    common_cost = COMMON_COST + TIE_COST * _templates(corpus)
    return float(corpus.rows * (PAIR_COST + RARE_COST * np.square(rare).sum() + common_cost * common.sum()))


def choose(queries: Vectors, corpus: Vectors, k: int) -> Method:
    """The cheaper method for all the queries, judged by searching for a few where an index might pay."""
    swept, mean = Method(None, sweep_cost(corpus)), len(corpus.terms) / max(corpus.rows, 1)
    to_beat = swept.row_cost * (TRIANGLE_SHARE if queries is corpus else 1)
    building = len(corpus.terms) * (POSTING_COST + TAIL_COST * mean)
    if not mean or 2 * building >= to_beat * queries.rows or (mean > LONGEST_MEAN and not _templates(corpus)):
        return swept
    index, probes = make_index(corpus, k), np.linspace(0, queries.rows - 1, PROBES).astype(np.int32)
    costs = search(queries, probes, corpus, index, np.zeros((PROBES, k), np.uint64), swept.row_cost)
    unindexed = np.diff(corpus.starts)[index.long_rows].sum() / len(corpus.terms)
    row_cost = np.where(costs > swept.row_cost, 2 * swept.row_cost, costs).mean() + unindexed * swept.row_cost
    return Method(index, float(row_cost)) if row_cost < to_beat else swept


def best_of_all(
    queries: Vectors, rows: np.ndarray, corpus: Vectors, index: InvertedIndex | None, k: int, check: Check
) -> np.ndarray:
    """Heaps of the best k corpus rows. A search that would cost more than a sweep gives way to one."""
    best, left = np.zeros((len(rows), k), np.uint64), np.diff(queries.starts)[rows] > 0
    if index is not None:
        # Rows with the same rarest term read the same postings, which are then still in the cache.
        order, budget = np.flatnonzero(left), sweep_cost(corpus)
        order = order[np.argsort(queries.terms[queries.starts[rows[order]]])]
        for at in range(0, len(order), BLOCK_ROWS):
            some = order[at : at + BLOCK_ROWS]
            heaps = best_among(queries, rows[some], corpus, index.long_rows, k, check)
            left[some] = search(queries, rows[some], corpus, index, heaps, budget) > budget
            best[some] = heaps
            check()
    if left.any():
        best[left] = best_among(queries, rows[left], corpus, np.flatnonzero(np.diff(corpus.starts)), k, check)
    return best


def warm_up() -> None:
    """Compile the search, which a tiny job would not choose."""
    weights, rows = SparseRows(np.arange(3), np.zeros(2), np.ones(2), 1), np.arange(2)
    vectors = arrange(weights, rows, order_terms(weights), "cosine")
    search(vectors, rows, vectors, make_index(vectors, 1), np.zeros((2, 1), np.uint64), 0)
