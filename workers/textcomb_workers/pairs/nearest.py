"""The corpus rows closest to new rows."""

import numpy as np

from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.numerics.kept import kept
from textcomb_workers.pairs import methods
from textcomb_workers.pairs.copies import Members, collapse
from textcomb_workers.pairs.data import Distinct, Graph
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
    above: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's best k corpus rows (int32[n, k], -1 pads) and their scores, whatever the other queries.

    `distinct` is `collapse(corpus)`, of a stored corpus. Without `copies`, identical corpus rows appear
    once, as the first of them. Terms that the corpus lacks count in a query's length only.
    With `above`, a score for each query, only rows that score more are given, which is much faster.
    """
    if distinct and above is None and len(queries.indptr) - 1 <= FEW_QUERIES:
        found, scores = ranked(best_for_few(queries, corpus, distinct.first, k, measure), measure)
    else:
        distinct = distinct or collapse(corpus)
        found, scores = _for_many(queries, corpus, distinct, k, measure, check, above)
    if copies:
        found, scores = _members(*distinct).expand(Graph(found, scores), k)
    elif len(distinct.first):
        found = np.where(found >= 0, distinct.first[found], found)
    if above is not None:
        low = (scores <= above[:, None]) | (found < 0)
        found[low], scores[low] = -1, 0
    return found, scores


@kept
def _members(of_row: np.ndarray, first: np.ndarray) -> Members:
    return Members.of(Distinct(of_row, first))


def _for_many(
    queries: SparseRows,
    corpus: SparseRows,
    distinct: Distinct,
    k: int,
    measure: str,
    check: methods.Check,
    above: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's best distinct vectors, and their scores."""
    asked, order = collapse(queries), order_terms(corpus, queries)
    stored = arrange(corpus, distinct.first, order, measure)
    new = arrange(queries, asked.first, order, measure)
    index, _ = methods.choose(new, stored, k)
    lowest = np.zeros(new.rows + 1, np.float32)
    if above is not None:  # copies share a search. It aims a little low, as Jaccard is rounded again
        lowest += 1
        np.minimum.at(
            lowest, asked.of_row, UNDER_ROUNDING * as_dice(above.clip(0, 1).astype(np.float32), measure)
        )
    # Queries without terms are numbered -1, so they take the last heap, which stays empty.
    best = np.repeat(encode(lowest, np.full(new.rows + 1, -1))[:, None], k, axis=1)
    best[-1] = 0
    methods.best_of_all(new, np.arange(new.rows), stored, index, best[:-1], check)
    found, scores = ranked(best, measure)
    return found[asked.of_row], scores[asked.of_row]
