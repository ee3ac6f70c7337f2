import numpy as np
import pytest

from benchmarks.pairs import run_pairs
from tests.pairs import reference
from textcomb_workers.engine.blobs import concatenated
from textcomb_workers.errors import InputError
from textcomb_workers.pairs import listing_stages
from textcomb_workers.pairs.data import LISTED


def listed(matrix, least, **options):
    blobs = run_pairs(matrix, all_pairs=least, **options)
    return concatenated(blobs.load_all(LISTED))


@pytest.mark.parametrize("measure", reference.MEASURES)
@pytest.mark.parametrize("least", [0, 0.01, 0.5, 1])
@pytest.mark.parametrize(
    ("rows", "cores", "partition"), [(1, 2, "paper"), (700, 3, "paper"), (2500, 1, "balanced")]
)
def test_every_pair_over_the_threshold_is_listed_in_order(rows, cores, partition, least, measure):
    matrix = reference.zipf(1, rows, 150, 5, measure, levels=2)
    truth = reference.by_bits(matrix, matrix, "cosine" if measure == "cosine" else "dice")
    truth = truth / (2 - truth) if measure == "jaccard" else truth
    row, other = np.nonzero(np.triu(truth >= np.float32(least), 1))
    found = listed(matrix, least, cores=cores, partition=partition, measure=measure)
    assert all(map(np.array_equal, found, (row, other, truth[row, other])))
    assert [column.dtype for column in found] == [np.int32, np.int32, np.float32]


def test_long_copies_score_one():
    matrix = reference.scaled(np.ones((2, 30_001)), "cosine")
    assert [column.tolist() for column in listed(matrix, 1)] == [[0], [1], [1.0]]


@pytest.mark.parametrize(
    ("matrix", "least", "amount"),
    [
        (reference.zipf(1, 10_001, 50, 3, "cosine"), 0, "list 50,005,000 pairs"),
        (reference.scaled(np.ones((11_000, 1)), "cosine"), 0.9, "at least 60,494,500 pairs"),
        (reference.templates(20_000, 30, "cosine"), 0.3, "an estimated"),
    ],
)
def test_an_absurd_output_is_refused(matrix, least, amount):
    with pytest.raises(InputError, match=f"{amount}.*Raise the threshold"):
        listed(matrix, least)


def test_a_large_corpus_with_few_close_pairs_is_not_refused():
    matrix = reference.templates(12_000, 3, "cosine", values=3000)
    row, _, score = listed(matrix, 0.3)
    assert 12_000 < len(row) < listing_stages.MOST_PAIRS
    assert score == pytest.approx(12 / 37)
