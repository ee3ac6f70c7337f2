"""Exact neighbours of short rows, without looking at most of the rows that share a term with them.

A pair is found at the rarest term that it shares. So a query walks its terms from the rarest, and in each
term's postings it needs to count only that term and the two tails (see index.py):

- The score is at most the product of the two norms. Postings come by falling norm, so the walk stops
  where this drops under the k-th best so far.
- The tails add at most the query's weights that hit the posting's signature, times the greatest
  weight in its tail. This is tested a chunk at a time. Without a hit, the one term gives the exact score.
- What passes is scored in full, a few rows at a time, so that their memory is fetched side by side.
"""

from collections.abc import Sequence

import numpy as np

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.lanes import add_where, load, lowest_bit, prefetch, zeros
from textcomb_workers.pairs.search.index import (
    CHUNK,
    ENTRY,
    FIELDS,
    LEVELS,
    ROW,
    SIZE,
    TAIL_MAX,
    WEIGHT,
    InvertedIndex,
    signature_bit,
)
from textcomb_workers.pairs.top_k import TERM_ROUNDING, cutoff_of, key_of, pair_score, replace_least, row_of
from textcomb_workers.pairs.vectors import Vectors

QUEUE = 16  # rows that wait to be scored in full
AHEAD = 3  # chunks that are fetched before their turn
CHUNK_COST, ROW_COST, TERM_COST = 20, 30, 1  # rough nanoseconds, as in methods.py


def search(
    queries: Vectors,
    rows: np.ndarray,
    corpus: Vectors,
    indexes: Sequence[InvertedIndex],
    best: np.ndarray,
    budget: float,
) -> np.ndarray:
    """Bring the indexed rows into `best`, the heaps of these rows of the queries.

    The `indexes` are of consecutive ranges of terms. Returns each row's cost. A row that is over the budget
    is unfinished.
    """
    costs, rows = np.zeros(len(rows), np.int64), frozen(rows, np.int32)
    dense, queue = np.zeros(len(corpus.shares), np.float32), np.empty((QUEUE + CHUNK, 2), np.uint32)
    work = dense, queue, np.empty((len(dense), 2), np.uint32), best, costs
    for index in indexes:
        index = InvertedIndex._make((*map(frozen, index[:-1]), index.first_term))
        _search(queries, rows, corpus, index, queries is corpus, int(budget), work)
    return costs


@inline
def _fetch_chunk(fields: np.ndarray, chunk: int) -> None:
    for field in range(FIELDS):
        prefetch(fields, (chunk * FIELDS + field) * CHUNK)


@inline
def _push(best: np.ndarray, query: int, score: np.float32, row: int) -> None:
    """A row can come again at a commoner term, with at most the score that it had."""
    key = key_of(score, row)
    if key > best[query, 0] and score > 0:
        held = False
        for place in range(best.shape[1]):
            held |= row_of(best[query, place]) == row_of(key)
        if not held:
            replace_least(best, query, key)


@inline
def _score_in_full(
    corpus: Vectors, queue: np.ndarray, n: int, dense: np.ndarray, size: float, best: np.ndarray, query: int
) -> int:
    """Offer the first n rows in the queue to the query whose weights are `dense[term]`. Returns the cost."""
    for place in range(n):
        prefetch(corpus.terms, corpus.indptr[queue[place, 0] + 1] - 1)
        prefetch(corpus.weights, corpus.indptr[queue[place, 0] + 1] - 1)
    cost = n * ROW_COST
    for place in range(n):
        row, product = queue[place, 0], np.float32(0)
        start, stop = corpus.indptr[row], corpus.indptr[row + 1]
        for at in range(np.uint64(start), np.uint64(stop)):
            product += dense[corpus.terms[at]] * corpus.weights[at]
        _push(best, query, pair_score(product, np.uint32(queue[place, 1]).view(np.float32) + size), row)
        cost += (stop - start) * TERM_COST
    return cost


@kernel
def _search(
    queries: Vectors, rows: np.ndarray, corpus: Vectors, index: InvertedIndex, own: bool, cap: int, out: tuple
) -> None:
    """`queue` holds rows and the bits of their sizes; `signature`, the field and bit of each query term."""
    dense, queue, signature, best, costs = out
    terms, weights, fields, one = queries.terms, queries.weights, index.fields, np.uint64(1)
    low, high = index.first_term, index.first_term + len(index.indptr) - 1
    for query, row in enumerate(rows):
        first, stop = np.uint64(queries.indptr[row]), np.uint64(queries.indptr[row + 1])
        margin, rarer, walked = np.float32(1 - TERM_ROUNDING * (stop - first)), np.uint64(0), first
        for at in range(first, stop):
            rarer, walked = rarer + np.uint64(terms[at] < low), walked + np.uint64(terms[at] < high)
        first += rarer  # a pair that shares a rarer term was found in an earlier index
        if first == walked:
            continue
        size, square, cost = queries.sizes[row], 0.0, costs[query]
        for at in range(first, stop):
            dense[terms[at]] = weights[at]
            signature[at - first, 0], signature[at - first, 1] = signature_bit(terms[at])
            square += np.float64(weights[at]) ** 2
            prefetch(index.norms, index.indptr[min(terms[at], high) - low])

        for at in range(first, walked):
            norm = np.float32(np.sqrt(max(square / (2 * size), 0) + 1e-9) / LEVELS)  # 1e-9: cancellation
            square -= np.float64(weights[at]) ** 2
            posting, end, waiting = index.indptr[terms[at] - low], index.indptr[terms[at] - low + 1], 0
            if at + one < walked:  # the next term's first chunk
                _fetch_chunk(fields, index.indptr[terms[at + one] - low] // CHUNK)
            while True:
                cutoff = cutoff_of(best[query, 0]) * margin
                going = posting < end and norm * index.norms[posting] >= cutoff and cost <= cap
                if waiting >= (QUEUE if going else 1):
                    cost += _score_in_full(corpus, queue, waiting, dense, size, best, query)
                    waiting, cutoff = 0, cutoff_of(best[query, 0]) * margin
                if not going:
                    break

                skipped = posting % CHUNK
                chunk, hits = (posting - skipped) * FIELDS, zeros(CHUNK)
                _fetch_chunk(fields, posting // CHUNK + AHEAD)
                for later in range(at + one, stop):
                    field, bit = signature[later - first, 0], signature[later - first, 1]
                    hits = add_where(fields, chunk + field, bit, hits, weights[later])
                bounds = load(fields, chunk + WEIGHT, CHUNK) * weights[at]
                bounds = bounds + hits * load(fields, chunk + TAIL_MAX, CHUNK)
                passed = bounds >= (load(fields, chunk + SIZE, CHUNK) + size) * cutoff
                passed &= np.uint64((1 << min(end - posting + skipped, CHUNK)) - (1 << skipped))
                alone = zeros(CHUNK) >= hits  # the tails share no term
                posting += CHUNK - skipped
                cost += CHUNK_COST + int(np.int64(stop - at)) * TERM_COST

                while passed:
                    lane = lowest_bit(passed)
                    passed &= passed - one
                    place = np.uint64(chunk + lane)
                    other = fields[place + np.uint64(ROW)]
                    if own and other == row:
                        continue
                    if alone >> np.uint64(lane) & one:
                        product = np.uint32(fields[place + np.uint64(WEIGHT)]).view(np.float32) * weights[at]
                        sizes = np.uint32(fields[place + np.uint64(SIZE)]).view(np.float32) + size
                        _push(best, query, pair_score(product, sizes), other)
                    else:
                        prefetch(corpus.indptr, other)
                        prefetch(corpus.terms, fields[place + np.uint64(ENTRY)])
                        prefetch(corpus.weights, fields[place + np.uint64(ENTRY)])
                        queue[waiting, 0], queue[waiting, 1] = other, fields[place + np.uint64(SIZE)]
                        waiting += 1

        costs[query] = cost
        for at in range(first, stop):
            dense[terms[at]] = 0
