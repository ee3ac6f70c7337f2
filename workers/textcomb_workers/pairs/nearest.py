"""The corpus rows closest to new rows."""

import numpy as np

from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.numerics.kept import kept
from textcomb_workers.pairs import methods
from textcomb_workers.pairs.copies import Members, collapse
from textcomb_workers.pairs.data import Distinct, Graph, Listed
from textcomb_workers.pairs.few import FEW_QUERIES, best_for_few
from textcomb_workers.pairs.top_k import UNDER_ROUNDING, as_dice, encode, ranked
from textcomb_workers.pairs.vectors import arrange, order_terms


def nearest(
    queries: SparseRows,
    corpus: SparseRows,
    k: int,
    measure: str,
    distinct: Distinct | None = None,
    copies: bool = True,
    check: methods.Check = lambda: None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's best k corpus rows (int32[n, k], -1 pads) and their scores, whatever the other queries.

    `distinct` is `collapse(corpus)`, of a stored corpus. Without `copies`, identical corpus rows appear
    once, as the first of them. Terms that the corpus lacks count in a query's length only.
    """
    if distinct and len(queries.indptr) - 1 <= FEW_QUERIES:
        found, scores = ranked(best_for_few(queries, corpus, distinct.first, k, measure), measure)
    else:
        distinct, asked = distinct or collapse(corpus), collapse(queries)
        # Queries without terms are numbered -1, so they take the last heap, which stays empty.
        best = np.zeros((len(asked.first) + 1, k), np.uint64)
        _fill_heaps(queries, asked.first, corpus, distinct.first, measure, best[:-1], check)
        found, scores = (table[asked.of_row] for table in ranked(best, measure))
    if copies:
        return _members(*distinct).expand(Graph(found, scores), k)
    return np.where(found >= 0, distinct.first[found], found) if len(distinct.first) else found, scores


def nearest_above(
    queries: SparseRows, corpus: SparseRows, k: int, measure: str, above: np.ndarray, check: methods.Check
) -> Listed:
    """Those of each query's best k rows that score more than its `above`: by query, and then best first.

    It is much faster than `nearest` where few do.
    """
    distinct, rows = collapse(corpus), np.flatnonzero(above < 1).astype(np.int32)
    lowest = UNDER_ROUNDING * as_dice(above[rows].astype(np.float32), measure)  # Jaccard is rounded again
    blanks = encode(lowest, np.full(len(rows), -1))
    best = np.repeat(blanks[:, None], k, axis=1)
    _fill_heaps(queries, rows, corpus, distinct.first, measure, best, check)
    changed = np.flatnonzero((best != blanks[:, None]).any(axis=1))
    found, scores = Members.of(distinct).expand(Graph(*ranked(best[changed], measure)), k)
    query, place = np.nonzero((found >= 0) & (scores > above[rows[changed], None]))
    return Listed(rows[changed][query], found[query, place], scores[query, place])


@kept
def _members(of_row: np.ndarray, first: np.ndarray) -> Members:
    return Members.of(Distinct(of_row, first))


def _fill_heaps(
    queries: SparseRows,
    asking: np.ndarray,
    corpus: SparseRows,
    offered: np.ndarray,
    measure: str,
    best: np.ndarray,
    check: methods.Check,
) -> None:
    """Bring the best of the corpus's `offered` rows, by their places there, into the `asking` rows' heaps."""
    order = order_terms(corpus, queries)
    stored, new = arrange(corpus, offered, order, measure), arrange(queries, asking, order, measure)
    indexes, _ = methods.choose(new, stored, best.shape[1])
    methods.best_of_all(new, np.arange(new.rows), stored, indexes, best, check)
