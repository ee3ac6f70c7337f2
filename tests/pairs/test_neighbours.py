from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from benchmarks.corpora import weights
from benchmarks.pairs import neighbours_of, run_pairs
from tests.pairs import reference
from tests.pairs.reference import MEASURES, METHODS, assert_best, by_bits, by_formula, run_with, without_self
from textcomb_workers.duplicates import copies
from textcomb_workers.engine import spill
from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.pairs import methods, stages, vector_stages
from textcomb_workers.pairs.copies import collapse
from textcomb_workers.pairs.search.index import make_index
from textcomb_workers.pairs.search.walk import search
from textcomb_workers.pairs.stages import CANDIDATES
from textcomb_workers.pairs.sweep import block, scan, triangle
from textcomb_workers.pairs.vectors import arrange, order_terms


def vectors_of(matrix, measure="cosine"):
    blob = SparseRows.of(matrix)
    return arrange(blob, collapse(blob).first, order_terms(blob), measure)


@pytest.mark.parametrize("method", [*METHODS, "mixed"])
@given(
    seed=st.integers(0, 1000),
    rows=st.integers(1, 400),
    terms=st.sampled_from([1, 3, 40, 400]),
    longest=st.sampled_from([1, 4, 30]),
    levels=st.sampled_from([1, 3, 1000]),
    k=st.sampled_from([1, 15, 40]),
    cores=st.integers(1, 5),
    measure=st.sampled_from(["cosine", "dice"]),
)
def test_every_bit_equals_the_plain_reference(method, seed, rows, terms, longest, levels, k, cores, measure):
    matrix = reference.zipf(seed, rows, terms, longest, measure, levels)
    found, scores = neighbours_of(run_with(method, matrix, cores=cores, neighbours=k, measure=measure), k)
    expected, expected_scores = reference.top(without_self(by_bits(matrix, matrix, measure)), k)
    assert np.array_equal(scores, expected_scores)
    assert np.array_equal(found, expected)


@given(seed=st.integers(0, 1000), rows=st.integers(1, 400), cores=st.integers(2, 9))
def test_a_sweep_of_the_parts_where_they_lie_equals_the_plain_reference(seed, rows, cores):
    matrix = reference.zipf(seed, rows, 400, 30, "cosine", 3)
    with patch.object(stages, "LEAST_PART_ENTRIES", 0):
        blobs = run_with("sweep", matrix, cores=cores, keep=[stages.VECTORS])
    expected = reference.top(without_self(by_bits(matrix, matrix, "cosine")), 15)
    assert stages.VECTORS.name not in blobs
    assert all(map(np.array_equal, neighbours_of(blobs, 15), expected))


def test_small_parts_are_joined_for_a_sweep():
    matrix = reference.zipf(0, 400, 400, 30, "cosine")
    assert stages.VECTORS.name in run_with("sweep", matrix, cores=64, keep=[stages.VECTORS])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("name", ["stackoverflow", "bbc"])
def test_real_texts_equal_the_formula(data, name, measure, method):
    matrix = weights(name, 2500 if name == "stackoverflow" else 500, measure=measure, corrector="none")
    found = neighbours_of(run_with(method, matrix, cores=2, measure=measure), 15)
    assert_best(*found, without_self(by_formula(matrix, matrix, measure)))


@pytest.mark.parametrize("measure", MEASURES)
def test_no_cut_thread_count_or_method_changes_a_bit(measure):
    matrix = reference.zipf(1, 7000, 3000, 12, measure, levels=3)
    first = neighbours_of(run_pairs(matrix, measure=measure), 15)
    for method, threads, cores, partition in [
        ("sweep", 2, 7, "paper"),
        ("sweep", 2, 3, "balanced"),
        ("search", 2, 5, "paper"),
        ("mixed", 1, 2, "balanced"),
    ]:
        blobs = run_with(method, matrix, threads=threads, cores=cores, partition=partition, measure=measure)
        assert all(map(np.array_equal, first, neighbours_of(blobs, 15)))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "matrix",
    [
        reference.zipf(1, 3000, 900, 12, "dice", 3),
        reference.templates(3000, 5, "dice"),
        sparse.vstack(
            [reference.zipf(n, n, 900, top, "dice") for n, top in ((2500, 12), (30, 400), (500, 12))]
        ).tocsr(),
    ],
)
def test_a_large_job_in_parts_and_on_disk_gives_the_same_bits(monkeypatch, matrix, method):
    whole = neighbours_of(run_pairs(matrix, measure="dice"), 15)
    monkeypatch.setattr(vector_stages, "WHOLE_ENTRIES", 2000)
    monkeypatch.setattr(vector_stages, "SAMPLE_ENTRIES", 1000)
    monkeypatch.setattr(stages, "MOST_POSTINGS", 1500)
    monkeypatch.setattr(copies, "BUCKET_ROWS", 700)
    monkeypatch.setattr(spill, "MEMORY_BYTES", 20_000)
    blobs = run_with(method, matrix, threads=2, cores=5, measure="dice", keep=[stages.INDEX_TERMS])
    assert method == "sweep" or len(blobs.load(stages.INDEX_TERMS)) > 5
    assert all(map(np.array_equal, whole, neighbours_of(blobs, 15)))


HARD = {
    "templates": lambda measure: reference.templates(1500, 12, measure),
    "templates that all tie": lambda measure: reference.templates(1500, 3, measure, values=1),
    "long rows": lambda measure: reference.zipf(2, 80, 30_000, 20_000, measure),
    "a few long rows among short ones": lambda measure: sparse.vstack(
        [
            reference.zipf(8, rows, 2000, longest, measure)
            for rows, longest in ((600, 6), (30, 900), (300, 6))
        ],
        format="csr",
    ),
    "one row": lambda measure: reference.scaled(np.ones((1, 2)), measure),
    "equal rows": lambda measure: reference.scaled(np.ones((40, 3)), measure),
    "nothing shared": lambda measure: reference.scaled(sparse.eye_array(50), measure),
    "no terms": lambda measure: reference.scaled(np.zeros((3, 2)), measure),
    "weights of all sizes": lambda measure: reference.scaled(
        reference.zipf(3, 600, 200, 8, "dice").multiply(np.logspace(-7, 3, 200)), measure
    ),
}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("case", HARD)
def test_hard_matrices(case, measure, method):
    matrix = HARD[case](measure)
    found = neighbours_of(run_with(method, matrix, cores=3, measure=measure), 15)
    assert_best(*found, without_self(by_formula(matrix, matrix, measure)), tolerance=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_a_thousand_neighbours(method):
    matrix = reference.zipf(4, 2500, 300, 10, "cosine", levels=2)
    found = neighbours_of(run_with(method, matrix, cores=2, neighbours=1000), 1000)
    assert_best(*found, without_self(by_formula(matrix, matrix, "cosine")))


def test_the_bound_holds_the_most_common_terms():
    values = np.ones((200, block.MOST_COMMON + 100)) + np.random.default_rng(0).random((200, 1)) * 1e-3
    values[:, :200] += 30 * np.random.default_rng(1).random((200, 200)) ** 8
    matrix = reference.scaled(values, "cosine")
    expected = reference.top(without_self(by_bits(matrix, matrix, "cosine")), 15)
    assert all(map(np.array_equal, neighbours_of(run_with("sweep", matrix), 15), expected))


@pytest.mark.parametrize("measure", ["cosine", "dice"])
@pytest.mark.parametrize("longest", [3, 40])
def test_folding_changes_nothing(monkeypatch, longest, measure):
    matrix, kernel, folds = reference.zipf(9, 1100, 300, longest, measure), scan._sweep, set()

    def always_fold(folded, *rest):
        folds.add(folded.fold)
        return *kernel(folded, *rest)[:2], 1, 0

    monkeypatch.setattr(scan, "_sweep", always_fold)
    monkeypatch.setattr(scan, "PIECE", 100)
    expected = reference.top(without_self(by_bits(matrix, matrix, measure)), 15)
    assert all(map(np.array_equal, neighbours_of(run_with("sweep", matrix, measure=measure), 15), expected))
    assert max(folds) >= 8


@pytest.mark.parametrize("terms", [20_000, 75_000])
def test_rows_with_too_many_terms_for_16_bits(terms):
    matrix = reference.scaled(1 + np.random.default_rng(0).random((20, terms)), "cosine")
    found = neighbours_of(run_with("sweep", matrix), 15)
    assert_best(*found, without_self(by_formula(matrix, matrix, "cosine")), tolerance=1e-4)


def test_thresholds_guessed_too_high_change_nothing(monkeypatch):
    matrix = reference.zipf(5, 900, 300, 20, "cosine")
    expected = neighbours_of(run_with("sweep", matrix), 15)
    too_high = np.uint64(int(np.float32(0.6).view(np.uint32)) << 32)
    monkeypatch.setattr(
        triangle, "guess_thresholds", lambda _, start, stop, *rest: np.full(stop - start, too_high)
    )
    assert all(map(np.array_equal, neighbours_of(run_with("sweep", matrix, cores=2), 15), expected))


@pytest.mark.parametrize("rows", [3000, 12_000])
@pytest.mark.parametrize(
    "make", [reference.templates, lambda rows, *rest: reference.zipf(6, rows, 999, *rest)]
)
def test_candidates_are_linear_in_the_rows(rows, make):
    blobs = run_with("sweep", make(rows, 20, "cosine"), cores=8, keep=[CANDIDATES])
    assert (
        0
        < sum(len(blob["rows"]) for name, blob in blobs.items() if name.startswith("pair_candidates/"))
        < 200 * rows
    )


def test_ties_do_not_make_a_search_longer():
    costs = []
    for rows in (2000, 20_000):
        vectors = vectors_of(reference.templates(rows, 8, "cosine", values=1))
        heaps = np.zeros((100, 15), np.uint64)
        costs.append(search(vectors, np.arange(100), vectors, [make_index(vectors, 15)], heaps, 1e15).mean())
    assert costs[0] == costs[1]


def test_short_rows_are_searched_and_long_rows_swept():
    short, long = (vectors_of(reference.zipf(7, 40_000, 20_000, longest, "cosine")) for longest in (8, 150))
    assert methods.choose(short, short, 15).postings
    assert not methods.choose(long, long, 15).postings


def test_long_templates_are_searched():
    vectors = vectors_of(reference.templates(20_000, 60, "cosine"))
    assert methods.choose(vectors, vectors, 15).postings


def test_copies_collapse_to_their_first_row():
    matrix = sparse.csr_array(np.float32([[1, 2], [0, 0], [1, 3], [1, 2], [0, 2], [1, 3]]))
    distinct = collapse(SparseRows.of(matrix))
    assert distinct.of_row.tolist() == [0, -1, 1, 0, 2, 1]
    assert distinct.first.tolist() == [0, 2, 4]
