"""The corpus rows closest to new rows."""

import numpy as np

from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.pairs import methods
from textcomb_workers.pairs.copies import Members, collapse
from textcomb_workers.pairs.data import Distinct, Graph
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

    `distinct` is `collapse(corpus)`, where it is at hand. Without `copies`, identical corpus rows appear
    once, as the first of them. Terms that the corpus lacks count in a query's length only.
    With `above`, a score for each query, only rows that score more are given, which is much faster.
    """
    distinct = distinct or collapse(corpus)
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
    best = np.repeat(encode(lowest[:-1], np.full(new.rows, -1))[:, None], k, axis=1)
    methods.best_of_all(new, np.arange(new.rows), stored, index, best, check)
    found, scores = ranked(best, measure)
    if copies:
        found, scores = Members.of(distinct).expand(Graph(found, scores), k)
    else:
        found = np.append(distinct.first, np.int32(-1))[found]
    # Queries without terms are numbered -1, so they take the row of pads added here.
    after = ((0, 1), (0, 0))
    found, scores = (
        np.pad(found, after, constant_values=-1)[asked.of_row],
        np.pad(scores, after)[asked.of_row],
    )
    if above is not None:
        low = (scores <= above[:, None]) | (found < 0)
        found[low], scores[low] = -1, 0
    return found, scores
