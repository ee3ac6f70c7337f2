"""Chooses between the two exact methods, and runs either for some rows against a whole corpus.

Costs are rough nanoseconds, counted and never timed. Both methods give the same bits, so a wrong estimate
changes only the time.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.pairs.parts import Picked
from textcomb_workers.pairs.search.index import InvertedIndex, make_index
from textcomb_workers.pairs.search.walk import search
from textcomb_workers.pairs.sweep.block import BLOCK_ROWS, rare_terms
from textcomb_workers.pairs.sweep.scan import Check, best_among
from textcomb_workers.pairs.vectors import Vectors, arrange, order_terms

PAIR_COST, RARE_COST, COMMON_COST = 0.15, 0.9, 0.013  # in a sweep: each pair, rare product and common term
STREAM_COST = 70  # in a sweep: each streamed row, whatever the block
TIE_COST = 0.7  # for each common term, when a pair is too near the k-th best for the bound to dismiss it
POSTING_COST, TAIL_COST = 100, 2  # to build an index: each posting, and each term of its row
LONGEST_MEAN = 40  # the bounds of a search are too loose for rows with more terms, unless they are templates
TRIANGLE_SHARE = 0.6  # of a sweep's cost, when it scores each pair once for both rows
SEARCH_GROWTH = 0.5  # the power of the corpus's rows that one search costs: 0.4 on chat messages
PROBES = 200


class Method(NamedTuple):
    postings: list[InvertedIndex]  # none: sweep
    row_cost: float  # of one row against the whole corpus


def _templates(corpus: Vectors) -> bool:
    """Whether two rows usually share most of their terms."""
    return bool(2 * np.square(corpus.shares).sum() > corpus.shares.sum())


def sweep_cost(corpus: Vectors) -> float:
    """Of one row against the whole corpus."""
    rare, common = np.split(corpus.shares.astype(np.float64), [rare_terms(corpus)])
    common_cost = COMMON_COST + TIE_COST * _templates(corpus)
    return float(corpus.rows * (PAIR_COST + RARE_COST * np.square(rare).sum() + common_cost * common.sum()))


def choose(queries: Vectors, corpus: Vectors, k: int, scale: float = 1) -> Method:
    """The cheaper method for all the queries, judged by searching for a few where an index might pay.

    With a `scale`, the vectors are a sample, and the choice and the cost are for that many times their rows.
    """
    swept, mean = Method([], sweep_cost(corpus) * scale), len(corpus.terms) / max(corpus.rows, 1)
    to_beat = swept.row_cost * (TRIANGLE_SHARE if queries is corpus else 1)
    building = len(corpus.terms) * (POSTING_COST + TAIL_COST * mean)
    if not mean or 2 * building >= to_beat * queries.rows or (mean > LONGEST_MEAN and not _templates(corpus)):
        return swept
    index, probes = make_index(corpus, k), np.linspace(0, queries.rows - 1, PROBES).astype(np.int32)
    growth, heaps = scale**SEARCH_GROWTH, np.zeros((PROBES, k), np.uint64)
    costs = growth * search(queries, probes, corpus, [index], heaps, swept.row_cost / growth)
    unindexed = np.diff(corpus.indptr)[index.long_rows].sum() / len(corpus.terms)
    row_cost = np.where(costs > swept.row_cost, 2 * swept.row_cost, costs).mean() + unindexed * swept.row_cost
    return Method([index], float(row_cost)) if row_cost < to_beat else swept


def best_of_all(
    queries: Vectors,
    rows: np.ndarray,
    corpus: Vectors,
    indexes: Sequence[InvertedIndex],
    best: np.ndarray,
    check: Check,
) -> None:
    """Bring the best corpus rows into the heaps of these rows of the queries.

    A search that would cost more than a sweep gives way to one.
    """
    left = queries.indptr[rows + 1] > queries.indptr[rows]

    def sweep(some: np.ndarray, offered: np.ndarray, heaps: np.ndarray) -> np.ndarray:
        asking = Picked(queries, some, some if queries is corpus else np.full(len(some), -1))
        return best_among(asking, [Picked(corpus, offered, offered)], heaps, check)

    def search_left(budget: float) -> None:
        # Rows with the same rarest term read the same postings, which are then still in the cache.
        order = np.flatnonzero(left)
        order = order[np.argsort(queries.terms[queries.indptr[rows[order]]])]
        for at in range(0, len(order), BLOCK_ROWS):
            some = order[at : at + BLOCK_ROWS]
            heaps = best[some]
            left[some] = search(queries, rows[some], corpus, indexes, heaps, budget) > budget
            sweep(rows[some], indexes[0].long_rows, heaps)
            best[some[~left[some]]] = heaps[~left[some]]
            check()

    if indexes:
        search_left(sweep_cost(corpus))
        # A sweep streams the whole corpus for however few rows, so a few may search for longer.
        if left.any() and (share := STREAM_COST * corpus.rows / left.sum()) > sweep_cost(corpus):
            search_left(share)
    if left.any():
        best[left] = sweep(rows[left], np.flatnonzero(np.diff(corpus.indptr)), best[left])


def warm_up() -> None:
    """Compile the search, which a tiny job would not choose."""
    weights, rows = SparseRows(np.arange(3), np.zeros(2), np.ones(2), 1), np.arange(2)
    vectors = arrange(weights, rows, order_terms(weights), "cosine")
    search(vectors, rows, vectors, [make_index(vectors, 1)], np.zeros((2, 1), np.uint64), 0)
