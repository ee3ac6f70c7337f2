"""Plain references for the pairs stage, matrices that are hard for it, and a way to run it on them."""

from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
from scipy import sparse

from benchmarks.pairs import run_pairs
from textcomb_workers.pairs import methods
from textcomb_workers.pairs.search.index import make_index

MEASURES = ("cosine", "dice", "jaccard")
METHODS = ("sweep", "search")


@contextmanager
def forced(method):
    """Use one method throughout. `mixed` searches, and gives the costlier rows to a sweep."""

    def choose(queries, corpus, k, scale=1):
        return methods.Method([] if method == "sweep" else [make_index(corpus, k)], 1000.0)

    with (
        patch.object(methods, "choose", choose),
        patch.object(methods, "sweep_cost", lambda corpus: 1000 if method == "mixed" else 5e6),
    ):
        yield


def run_with(method, matrix, **options):
    with forced(method):
        return run_pairs(matrix, **options)


def scaled(matrix, measure):
    """As the weighing stage leaves it: float32, and of unit length for the cosine."""
    matrix = sparse.csr_array(matrix, dtype=np.float64)
    matrix.sum_duplicates()
    if measure == "cosine":
        matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return matrix.astype(np.float32)


def zipf(seed, rows, terms, longest, measure, levels=1000):
    """Rows of 0 to `longest` terms. Few `levels` of weight give many ties and copies."""
    generator = np.random.default_rng(seed)
    row = np.repeat(np.arange(rows), generator.integers(0, longest + 1, rows))
    term = (terms ** generator.random(len(row))).astype(int) * 7919 % terms
    weight = generator.integers(1, levels + 1, len(row)) / levels
    return scaled(sparse.coo_array((weight, (row, term)), (rows, terms)), measure)


def templates(rows, fixed, measure, values=50):
    """Every row has the same `fixed` terms, one of some `values`, and a term of its own."""
    values = np.random.default_rng(0).integers(0, values, rows)
    own = np.arange(rows) + values.max() + 1
    terms = np.column_stack([np.tile(np.arange(fixed), (rows, 1)), fixed + values, fixed + own])
    weights = np.tile([1.0] * fixed + [3, 5], rows)
    return scaled(sparse.csr_array((weights, terms.ravel(), np.arange(rows + 1) * (fixed + 2))), measure)


def by_formula(queries, corpus, measure):
    """Every score in float64, as the paper defines it."""
    queries, corpus = queries.astype(np.float64), corpus.astype(np.float64)
    products = (queries @ corpus.T).toarray()
    if measure == "cosine":
        return products
    squares = queries.power(2).sum(axis=1)[:, None] + corpus.power(2).sum(axis=1) + 1e-300
    return 2 * products / squares if measure == "dice" else products / (squares - products)


def by_bits(queries, corpus, measure):
    """Every cosine or Dice score to the last bit: float32 sums, from the corpus's rarest term."""
    left, right = queries.toarray(), corpus.toarray()
    products = np.zeros((len(left), len(right)), np.float32)
    for term in np.argsort(np.count_nonzero(right, axis=0), kind="stable"):
        products += np.outer(left[:, term], right[:, term])
    if measure == "dice":
        halves = [np.float32((side.astype(np.float64) ** 2).sum(axis=1) / 2) for side in (left, right)]
        products /= np.maximum(np.add.outer(*halves), np.float32(1e-30))
    return np.where(products >= np.float32(1 - 1e-6), np.float32(1), products)


def top(scores, k):
    """The best k above 0 in each row, with ties to the lower column, padded with -1 and 0."""
    scores = np.pad(scores, ((0, 0), (0, k)))
    order = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    best = np.take_along_axis(scores, order, axis=1)
    return np.where(best > 0, order, -1), best


def without_self(scores):
    np.fill_diagonal(scores, 0)
    return scores


def assert_best(found, scores, truth, tolerance=2e-6):
    """The neighbours are the best under `truth`, up to rounding, each once, ordered by (score, row)."""
    np.testing.assert_allclose(scores, top(truth, scores.shape[1])[1], atol=tolerance)
    named = np.where(found >= 0, np.take_along_axis(truth, found, axis=1), 0)
    np.testing.assert_allclose(scores, named, atol=tolerance)
    assert np.array_equal(found >= 0, scores > 0)
    falling = (scores[:, :-1] > scores[:, 1:]) | (found[:, :-1] < found[:, 1:]) | (found[:, 1:] < 0)
    assert falling.all()
    assert (np.diff(scores, axis=1) <= 0).all()
