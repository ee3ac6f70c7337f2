"""Recipes v1 to v3."""

import math

import numpy as np
import pytest
from minisom import MiniSom
from scipy.sparse import csr_array

import textcomb
from textcomb_workers.errors import InputError
from textcomb_workers.map.data import ONLINE
from textcomb_workers.map.online import som as online_som
from textcomb_workers.map.online import stages as online_map
from textcomb_workers.weights.data import TERMS

CHATS = [
    "Hello! I think my kernal has 2 drivers, drivers... ok? See www.ubuntu-forums.org",
    "Hi, you don't need three kernel drivers",
    "We bake bread",
    "hello 42",
]
LINUX = ["kernel", "driver", "package", "terminal", "mount", "partition", "install", "desktop"]
BAKING = ["bread", "flour", "oven", "butter", "sugar", "dough", "recipe", "yeast"]


def vocabulary(result):
    return result.model.load(TERMS).terms.to_pylist()


def two_subjects(sizes=(30, 20)):
    generator = np.random.default_rng(0)
    subjects = [LINUX] * sizes[0] + [BAKING] * sizes[1]
    return [" ".join(generator.choice(words, 12)) for words in subjects]


@pytest.mark.parametrize(
    ("recipe", "terms"),
    [
        ("v1", "bake bread drivers kernal kernel need ok wwwubuntuforumsorg"),
        ("v2", "bake bread drivers kernal kernel need"),
        ("v3", "bake bread drivers kernel need"),
    ],
)
def test_the_three_vocabularies_are_written_out(recipe, terms, tmp_path):
    textcomb.run(CHATS, recipe=recipe).save(tmp_path / "out")
    assert (tmp_path / "out" / "vocabulary.txt").read_text().split() == terms.split()


def test_weights_are_share_times_log_idf():
    result = textcomb.run(CHATS, recipe="v2", row_scale="none")
    first = dict(zip(vocabulary(result), result.tfidf.toarray()[0], strict=True))
    assert first["drivers"] == pytest.approx(2 / 3 * math.log(3 / 2))
    assert first["kernal"] == pytest.approx(1 / 3 * math.log(3))
    assert result.documents["status"].to_pylist() == ["ok", "ok", "ok", "no_terms"]


@pytest.mark.parametrize("schedule", ["falling", "printed"])
def test_training_equals_the_papers_update_rule(schedule):
    rows = np.random.default_rng(1).random((20, 6)) ** 4
    codebook, steps = online_som.train(csr_array(rows), (1, 2), schedule, 3, lambda: None)
    expected = MiniSom(1, 2, 6, random_seed=3).get_weights()[0]
    for t, row in enumerate(np.random.default_rng(3).integers(20, size=steps), 1):
        rate = 1 / t if schedule == "falling" else 0.5 * (1 - 1 / t)
        radius = 1 / (1 + 2 * (t - 1) / online_som.MOST_STEPS)
        pull = np.full((2, 1), math.exp(-1 / (2 * radius**2)))
        pull[((expected - rows[row]) ** 2).sum(axis=1).argmin()] = 1
        expected += rate * pull * (rows[row] - expected)
    np.testing.assert_allclose(codebook, expected, rtol=1e-5)


@pytest.mark.parametrize("options", [{}, {"row_scale": "none"}, {"schedule": "printed"}])
def test_each_hexagon_is_a_cluster(options):
    result = textcomb.run(two_subjects(), recipe="v1", **options)
    assert result.documents["cluster"].to_pylist() == [0] * 30 + [1] * 20
    assert result.model.load(ONLINE).steps < online_som.MOST_STEPS
    winners = [result.som.winner(row)[1] for row in result.tfidf.toarray()]
    assert winners == result.documents["cell"].to_pylist()


def test_a_saved_map_places_new_texts_and_can_be_recut(tmp_path):
    textcomb.run(two_subjects(), recipe="v2").save(tmp_path / "out")
    result = textcomb.load(tmp_path / "out")
    placed = result.assign([" ".join(BAKING), " ".join(LINUX), "kernel bread", "volcano", ""])
    assert placed["cluster"].to_pylist()[:2] == [1, 0]
    assert placed["novel"].to_pylist()[:4] == [False, False, True, True]
    assert placed["cell"].to_pylist()[3:] == [None, None]
    assert result.recut(1).documents["cluster"].to_pylist() == [0] * 50


@pytest.mark.parametrize("options", [{"map": "1x1"}, {"map": "3x2"}, {"map": "3x2", "clusters": 2}])
def test_other_maps(options):
    documents = textcomb.run(two_subjects(), recipe="v1", **options).documents
    assert len(documents["cluster"].unique()) == options.get("clusters", len(documents["cell"].unique()))


def test_a_map_too_large_to_train_online_is_refused(monkeypatch):
    monkeypatch.setattr(online_map, "MOST_WEIGHTS", 100)
    with pytest.raises(InputError, match="smaller --map"):
        textcomb.run(two_subjects(), recipe="v1", map="3x3")


def test_v3_splits_the_chat_corpus_in_half(data):
    result = textcomb.run(data / "chat1000.jsonl.gz", recipe="v3", label_column="label")
    assert result.info["quality"]["accuracy"] >= 0.998
