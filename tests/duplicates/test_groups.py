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
from textcomb_workers.duplicates import copies, matches, stages
from textcomb_workers.duplicates.matches import shared_keys, with_rows
from textcomb_workers.numerics.keys import first_equal

TEMPLATE = (
    "Dear customer, your order {} has left our warehouse and should reach you within the week. You can "
    "follow the parcel on our website, where you will find the invoice and the form for returning goods."
)


def noisy_texts(count=300):
    generator = random.Random(0)
    words = TEMPLATE.replace("{}", "7 not").split()
    lengths = generator.choices([3, 9, 70], k=count // 3)
    originals = [" ".join(generator.choices(words, k=length)) for length in lengths]
    drawn = (generator.choice(originals) for _ in range(count))
    return [reword(mistype(text, generator.randrange(3), generator), 0.03, generator) for text in drawn]


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 1)), min_size=1))
def test_first_equal(hashes):
    assert first_equal(np.array(hashes, np.uint64)).tolist() == list(map(hashes.index, hashes))


@given(st.lists(st.tuples(st.sets(st.integers(0, 9)), st.booleans()), min_size=1))
def test_rows_are_listed_together_when_they_share_a_key(rows):
    keys = np.array([(key << 40, row) for row, (own, _) in enumerate(rows) for key in own], np.uint64)
    copy_of = np.array([0 if is_copy else -1 for _, is_copy in rows])
    listed, opens = shared_keys(with_rows(*keys.reshape(-1, 2).T, len(rows)), copy_of)
    found = [part.tolist() for part in np.split(listed, np.flatnonzero(opens))]
    expected = [[row for row, (own, copy) in enumerate(rows) if key in own and not copy] for key in range(10)]
    assert [part for part in found if len(part) > 1] == [part for part in expected if len(part) > 1]


def test_rows_that_match_only_a_later_member_of_a_group_form_their_own():
    words = [f"{a}{b}{c}word" for a in "bcdfg" for b in "aeio" for c in "klmnp"]

    def changed(count, *more):
        return " ".join(
            f"x{word[1:]}z" if at < count or at in more else word for at, word in enumerate(words)
        )

    texts = [changed(0), changed(8), *(changed(8, 20 + at, 50 + at, 70 + at) for at in range(20))]
    assert textcomb.duplicates(texts)["duplicate_of"].to_pylist() == [None, 0, None, *[2] * 19]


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
    monkeypatch.setattr(stages, "MOST_ROWS", 40)
    monkeypatch.setattr(matches, "_BATCH_LETTERS", 5000)
    monkeypatch.setattr(stages, "BUCKET_ROWS", 70)
    monkeypatch.setattr(copies, "BUCKET_ROWS", 70)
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


@given(st.integers(0, 1000), st.sampled_from([3, 16, 17, 18, 60]))
def test_ruling_rows_out_by_their_summaries_changes_no_match(seed, lengths):
    generator = np.random.default_rng(seed)
    sizes = generator.choice([1, 2, 17, 18, 64, 65, 66, 130], 4)
    rows, summaries = np.arange(sizes.sum(), dtype=np.int32), np.zeros((sizes.sum(), 4), np.uint64)
    summaries[:, matches.LETTERS] = letters = (
        300 * 1.07 ** generator.integers(2 * lengths, size=len(rows))
    ).round()
    alike = abs(letters[:, None] - letters) <= 0.0999 * np.maximum(letters[:, None], letters)
    alike &= generator.random(alike.shape) < generator.choice([0.1, 1])
    opens = np.isin(rows, sizes.cumsum() - sizes)

    def plain_matches(rows, opens):
        unlike = []
        for row, is_first in zip(rows, opens, strict=True):
            unlike = [] if is_first else unlike
            if len(unlike) <= matches.CROWDED:
                found = [(row, other) for other in unlike if min(row, other) >= 0 and alike[row, other]]
                unlike += [] if found else [row]
                yield from found

    matches._cast(summaries, rows, opens, 0.9, roles := np.zeros(len(rows), np.uint8))
    cast = np.where(roles == matches._SCORED, rows, -1)[roles > 0], opens[roles > 0]
    assert list(plain_matches(*cast)) == list(plain_matches(rows, opens))
