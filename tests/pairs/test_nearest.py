import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tests.pairs import reference
from tests.pairs.reference import MEASURES, METHODS, forced
from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.pairs.copies import collapse
from textcomb_workers.pairs.few import FEW_QUERIES
from textcomb_workers.pairs.nearest import nearest, nearest_above


@pytest.mark.parametrize("method", [*METHODS, "mixed"])
@given(
    seed=st.integers(0, 1000),
    sizes=st.tuples(st.integers(0, 150), st.integers(1, 300)),
    terms=st.sampled_from([2, 30, 300]),
    levels=st.sampled_from([1, 1000]),
    k=st.sampled_from([1, 10]),
    measure=st.sampled_from(["cosine", "dice"]),
)
def test_every_bit_equals_the_plain_reference(method, seed, sizes, terms, levels, k, measure):
    queries, corpus = (
        reference.zipf(seed + at, rows, terms, 8, measure, levels) for at, rows in enumerate(sizes)
    )
    with forced(method):
        found = nearest(SparseRows.of(queries), SparseRows.of(corpus), k, measure)
    assert all(map(np.array_equal, found, reference.top(reference.by_bits(queries, corpus, measure), k)))


@pytest.mark.parametrize("measure", MEASURES)
def test_an_answer_does_not_depend_on_the_batch(measure):
    queries, corpus = reference.zipf(1, 300, 500, 10, measure), reference.zipf(2, 3000, 500, 10, measure)
    with forced("search"):
        found, scores = nearest(SparseRows.of(queries), SparseRows.of(corpus), 10, measure)
    reference.assert_best(found, scores, reference.by_formula(queries, corpus, measure))
    for row in range(0, 300, 20):
        alone = nearest(SparseRows.of(queries[[row]]), SparseRows.of(corpus), 10, measure)
        assert np.array_equal(alone[0][0], found[row])
        assert np.array_equal(alone[1][0], scores[row])


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("copies", [True, False])
@given(seed=st.integers(0, 1000), terms=st.sampled_from([2, 30, 300]), levels=st.sampled_from([1, 1000]))
def test_a_few_queries_get_the_bits_that_many_get(measure, copies, seed, terms, levels):
    queries = reference.zipf(seed, 40, terms + 5, 8, measure, levels)
    corpus = SparseRows.of(reference.zipf(seed + 1, 200, terms, 8, measure, levels))
    many, few = (
        nearest(SparseRows.of(rows), corpus, 10, measure, collapse(corpus), copies)
        for rows in (queries, queries[:FEW_QUERIES])
    )
    assert all(np.array_equal(one[:FEW_QUERIES], other) for one, other in zip(many, few, strict=True))


def test_unseen_terms_count_in_the_length_only():
    corpus, query = (
        sparse.csr_array(np.float32([[3, 0], [0, 1]])),
        sparse.csr_array(np.float32([[3, 0, 0, 4]])),
    )
    found, scores = nearest(SparseRows.of(query), SparseRows.of(corpus), 2, "dice")
    assert found.tolist() == [[0, -1]]
    assert scores[0].tolist() == pytest.approx([2 * 9 / (9 + 25), 0])


def test_copies_can_be_left_out():
    corpus = SparseRows.of(reference.scaled([[1, 0], [1, 1], [1, 0], [1, 0]], "cosine"))
    query = SparseRows.of(reference.scaled([[1, 0]], "cosine"))
    assert nearest(query, corpus, 3, "cosine")[0].tolist() == [[0, 2, 3]]
    assert nearest(query, corpus, 3, "cosine", copies=False)[0].tolist() == [[0, 1, -1]]


@pytest.mark.parametrize("method", [*METHODS, "mixed"])
@pytest.mark.parametrize("measure", MEASURES)
def test_only_rows_above_each_querys_score_are_given(measure, method):
    queries, corpus = (SparseRows.of(reference.zipf(seed, 400, 40, 4, measure, 2)) for seed in (1, 2))
    found, scores = nearest(queries, corpus, 10, measure)
    above = scores[np.arange(400), np.arange(400) % 10]
    with forced(method):
        listed = nearest_above(queries, corpus, 10, measure, above, lambda: None)
    passed = scores > above[:, None]
    assert all(map(np.array_equal, listed, (np.nonzero(passed)[0], found[passed], scores[passed])))
