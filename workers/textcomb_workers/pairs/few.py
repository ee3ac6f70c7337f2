"""The method for a few queries: each adds up the postings of its terms, which are kept between calls.

The other methods prepare the corpus for each batch of queries, which only pays for many.
"""

from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.arrays import Entries, SparseRows, entries, frozen, tally
from textcomb_workers.numerics.jit import kernel
from textcomb_workers.numerics.kept import kept
from textcomb_workers.pairs.top_k import key_of, pair_score, replace_least
from textcomb_workers.pairs.vectors import TermOrder, Vectors, arrange

FEW_QUERIES = 16


class Postings(NamedTuple):
    order: TermOrder  # with one more column, which stands for all those that the corpus lacks
    by_term: Entries  # terms x distinct vectors
    sizes: np.ndarray  # float32[distinct vectors]: see `Vectors`


def best_for_few(
    queries: SparseRows, corpus: SparseRows, first: np.ndarray, k: int, measure: str
) -> np.ndarray:
    """Each query's heap of the best k among the corpus's rows `first`."""
    order, by_term, sizes = _postings(*corpus, first, measure)
    queries = queries._replace(indices=np.minimum(queries.indices, corpus.columns))
    asked = arrange(queries, np.arange(len(queries.indptr) - 1), order, measure)
    best = np.zeros((asked.rows, k), np.uint64)
    _add_up(asked, by_term, sizes, np.zeros(len(sizes), np.float32), best)
    return best


@kept
def _postings(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, columns: int, first: np.ndarray, measure: str
) -> Postings:
    counts = tally(indices, columns + 1)
    order = TermOrder.of(counts, counts, len(indptr) - 1)
    rows = arrange(SparseRows(indptr, indices, data, columns), first, order, measure)
    by_row = SparseRows(rows.indptr, rows.terms.view(np.int32), rows.weights, len(order.counts))
    return Postings(order, entries(by_row.matrix().tocsc()), frozen(rows.sizes))


@kernel
def _add_up(
    queries: Vectors, postings: Entries, sizes: np.ndarray, products: np.ndarray, best: np.ndarray
) -> None:
    """A second walk over a query's postings scores each row once, and leaves `products` as zeros."""
    starts, rows, weights = postings
    for query in range(len(best)):
        for entry in range(queries.indptr[query], queries.indptr[query + 1]):
            term, weight = queries.terms[entry], queries.weights[entry]
            for at in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                products[np.uint32(rows[at])] += weight * weights[at]
        for entry in range(queries.indptr[query], queries.indptr[query + 1]):
            term = queries.terms[entry]
            for at in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                row = np.uint32(rows[at])
                score, products[row] = pair_score(products[row], queries.sizes[query] + sizes[row]), 0
                if score > 0 and key_of(score, row) > best[query, 0]:
                    replace_least(best, query, key_of(score, row))
