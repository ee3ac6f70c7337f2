"""Finding the pairs: recall, independence of the job's other settings, and bounded work."""

import random
import string

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textcomb
from benchmarks.duplicates import cora_scores, mistype, planted_recall, reword
from benchmarks.timing import corpus
from textcomb.execution import request
from textcomb_workers.duplicates.groups import buckets_of, first_copies

TEMPLATE = (
    "Dear customer, your order {} has left our warehouse and should reach you within the week. You can "
    "follow the parcel on our website, where you will find the invoice and the form for returning goods."
)


def noisy_texts(count=300):
    generator = random.Random(0)
    words = TEMPLATE.replace("{}", "7 not").split()
    lengths = generator.choices([3, 9, 70], k=count // 3)
    originals = [" ".join(generator.choices(words, k=length)) for length in lengths]
    copies = (generator.choice(originals) for _ in range(count))
    return [reword(mistype(text, generator.randrange(3), generator), 0.03, generator) for text in copies]


@given(st.lists(st.integers(0, 4), min_size=1))
def test_first_copies(values):
    expected = [values.index(value) if value else row for row, value in enumerate(values)]
    assert first_copies(np.array(values, np.uint64)).tolist() == expected


@given(st.lists(st.tuples(st.sets(st.integers(0, 9)), st.booleans()), min_size=1))
def test_rows_share_a_bucket_when_they_share_a_key(rows):
    keys = np.array([key << 40 for own, _ in rows for key in own], np.uint64)
    counts, wanted = np.array([len(own) for own, _ in rows], np.uint8), np.array([kept for _, kept in rows])
    buckets = buckets_of(keys, counts, wanted)
    found = [set(part.tolist()) for part in np.split(buckets.of_row, buckets.indptr[1:-1])]
    for row, other in zip(*np.triu_indices(len(rows), 1), strict=True):
        shared = len(rows[row][0] & rows[other][0]) if wanted[row] and wanted[other] else 0
        assert len(found[row] & found[other]) == shared
    starts, sizes = np.unique(buckets.of_row, return_counts=True)
    assert np.array_equal(np.diff(starts, append=len(buckets.firsts)), sizes + 1)


@pytest.mark.parametrize("threshold", [0.5, 0.9])
def test_every_member_meets_the_threshold_against_an_earlier_first_member(threshold):
    found = textcomb.duplicates(noisy_texts(), threshold=threshold).to_pylist()
    members = [row for row in found if row["duplicate_of"] is not None]
    assert len(members) > 100
    for row in members:
        assert row["duplicate_of"] < row["row"]
        assert found[row["duplicate_of"]]["duplicate_of"] is None
        assert threshold <= row["score"] <= 1


def test_a_score_on_the_threshold_is_not_reported_below_it():
    assert textcomb.duplicates(["hello world", "hello wrold"])["score"][1].as_py() >= 0.9


def test_shards_and_threads_change_nothing(monkeypatch):
    whole = textcomb.duplicates(noisy_texts(), jobs=1)
    monkeypatch.setattr(request, "SHARD_ROWS", 17)
    assert textcomb.duplicates(noisy_texts(), jobs=2) == whole


@pytest.mark.parametrize(
    "options", [{}, {"correct": False, "language": "es"}, {"recipe": "v1"}, {"recipe": "levenshtein"}]
)
def test_a_run_marks_the_same_rows_whatever_its_settings(options):
    texts = [*noisy_texts(), "refund 20 euros", "refund 200 euros"]
    marked = textcomb.run(texts, **options).documents["duplicate_of"]
    assert marked == textcomb.duplicates(texts)["duplicate_of"]


def test_500_copies_are_one_group():
    texts = ["something else", *["My card has not arrived"] * 500, "and another thing"]
    assert textcomb.duplicates(texts)["duplicate_of"].to_pylist() == [None, None, *[1] * 499, None]


def test_copies_are_found_among_many_fillings_of_a_template():
    texts = [TEMPLATE.format(number) for number in range(30_000)]
    texts += [texts[5].replace("warehouse", "warehuose").replace("follow", "folow"), texts[6].upper()]
    assert textcomb.duplicates(texts)["duplicate_of"].to_pylist() == [None] * 30_000 + [5, 6]


def test_huge_texts_and_words():
    generator = random.Random(0)
    words = ["".join(generator.choices(string.ascii_lowercase, k=5)) for _ in range(200_000)]
    texts = [" ".join(words), " ".join(words[:90_000] + words[95_000:]), "a" * 10**6, "a" * 10**6 + "b"]
    found = textcomb.duplicates(texts)
    assert found["duplicate_of"].to_pylist() == [None, 0, None, None]
    assert found["score"][1].as_py() == pytest.approx(0.975)


def test_cora(data):
    assert cora_scores(data / "dupes" / "cora", 0.9)[0] >= 0.98
    precision, recall = cora_scores(data / "dupes" / "cora", 0.5)
    assert precision >= 0.85
    assert recall >= 0.65


@pytest.mark.usefixtures("data")
def test_planted_copies_are_found():
    questions, articles = ([row["text"] for row in corpus(name, 2000)] for name in ("banking77", "bbc"))
    assert planted_recall(questions, mistype, 1) >= 0.9
    articles = [text for text in articles if len(text) > 1500]  # these can absorb a changed number
    assert planted_recall(articles, reword, 0.05) >= 0.99
    assert planted_recall(articles, reword, 0.2) == 0
