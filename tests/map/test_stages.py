import numpy as np
import pytest

import textcomb
from benchmarks.timing import corpus
from tests.map.topics import PLAIN, topic_texts
from textcomb.execution import request
from textcomb.results.scores import confusion
from textcomb_workers.engine import partition
from textcomb_workers.map.clustering import clusters
from textcomb_workers.map.data import MAP, PLACEMENT
from textcomb_workers.map.stages import blocks
from textcomb_workers.map.stages import clusters as map_stages
from textcomb_workers.numerics import products


@pytest.fixture(scope="module")
def six():
    texts, labels = topic_texts(900, 6)
    return textcomb.run(texts, **PLAIN), labels


@pytest.mark.parametrize("subjects", [3, 7, 25])
def test_plain_subjects_are_counted_and_found(subjects):
    texts, labels = topic_texts(1500, subjects)
    assert confusion(labels, textcomb.run(texts, **PLAIN).groups()).accuracy == 1


def test_a_recut_without_a_number_gives_the_chosen_one():
    texts, labels = topic_texts(600, 6)
    assert confusion(labels, textcomb.run(texts, clusters=11, **PLAIN).recut().groups()).accuracy == 1


@pytest.mark.parametrize("count", [1, 2, 17, 150, clusters.MOST_VOTED + 1, 400])
def test_exactly_the_clusters_asked_for(count):
    result = textcomb.run(topic_texts(400, 5)[0], clusters=count, **PLAIN)
    assert set(result.groups()) == set(range(count))
    assert result.assign(topic_texts(5, 5, seed=1)[0])["cluster"].null_count == 0


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["apple"], [0]),
        (["apple pie"] * 3, [0, 0, 0]),
        (["apple", "", "zebra", "zebra"], [1, -1, 0, 0]),
        (["red apple", "blue car", "red apple pie", "blue car wash", "red apple tart"], [0, 1, 0, 1, 0]),
    ],
)
def test_tiny_inputs(texts, expected):
    result = textcomb.run(texts, clusters=2, **PLAIN)
    assert result.groups().tolist() == expected
    assert result.assign(["apple juice"])["cluster"].to_pylist() == expected[:1]


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2), (30, 30)])
def test_a_map_of_any_shape(shape):
    result = textcomb.run(topic_texts(200, 6)[0], map=shape, **PLAIN)
    assert result.som.get_weights().shape[:2] == shape
    assert np.array_equal(result.som.get_weights(), result.model.load(MAP).codebook)
    assert len(result.clusters) == min(6, shape[0] * shape[1])


def test_copies_share_a_cell_and_all_count_as_hits():
    texts = topic_texts(200, 4)[0]
    result = textcomb.run([*texts, "", *(text.upper() for text in texts)], **PLAIN)
    cell = result.model.load(PLACEMENT).cell
    assert cell[:200].tolist() == cell[201:].tolist() and cell[200] == -1
    assert result.model.load(MAP).hits.sum() == 400


def test_a_large_corpus_is_learned_from_a_sample(sampled):
    texts, labels = topic_texts(1500, 6)
    result = textcomb.run(texts, **PLAIN)
    assert confusion(labels, result.groups()).accuracy > 0.995
    assert np.mean(result.assign(topic_texts(500, 6, seed=1)[0])["novel"]) < 0.15


def test_totals_that_are_added_in_two_steps_give_the_same_groups(sampled, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_WORK", 2000)
    texts = ["", *topic_texts(1500, 6)[0]]
    two = textcomb.run(texts, **PLAIN)
    monkeypatch.setattr(partition, "MERGED_AT_ONCE", 1000)
    one = textcomb.run(texts, **PLAIN)
    added = [sum(s["name"].startswith("add ") for s in result.info["stages"]) for result in (one, two)]
    assert added == [0, 4]
    assert confusion(one.groups("fine"), two.groups("fine")).accuracy > 0.99
    assert two.groups()[0] == -1 and two.model.load(MAP).hits.sum() == 1500


@pytest.mark.parametrize("rows", [380, 900])
def test_threads_ranges_and_shards_change_nothing(sampled, monkeypatch, rows):
    monkeypatch.setattr(products, "BLOCK_ENTRIES", 2000)
    monkeypatch.setattr(map_stages, "SPREAD_ENTRIES", 0)
    options = {"embeddings": np.random.default_rng(0).random((rows, 20)), **PLAIN}
    texts = topic_texts(rows, 6)[0]
    one = textcomb.run(texts, jobs=1, cores=1, **options)
    monkeypatch.setattr(request, "SHARD_ROWS", 111)
    other = textcomb.run(texts, jobs=3, cores=7, **options)
    assert one.documents == other.documents
    assert np.array_equal(one.som.get_weights(), other.som.get_weights())


def test_new_texts_join_their_subject_whatever_their_batch(six):
    (result, labels), (texts, new_labels) = six, topic_texts(300, 6, seed=1)
    placed = result.assign(texts)
    assert confusion([*labels, *new_labels], [*result.groups(), *placed["cluster"].to_pylist()]).accuracy == 1
    assert np.mean(placed["novel"]) < 0.15
    answers = ["cell", "fit", "novel"]
    for rows in (slice(0, 1), slice(77, 78), slice(100, 137)):
        assert result.assign(texts[rows]).select(answers) == placed[rows].select(answers)


def test_texts_on_other_subjects_are_novel_and_fit_badly(six):
    placed = six[0].assign(topic_texts(100, 3, first_subject=10)[0])
    assert np.mean(placed["novel"]) == 1
    assert np.mean(placed["fit"]) < np.quantile(six[0].documents["fit"], 0.05)


@pytest.mark.parametrize(
    ("name", "least"), [("20news", 0.72), ("stackoverflow", 0.74), ("tweets", 0.90), ("polish_8tags", 0.30)]
)
def test_real_corpora_keep_their_quality(data, name, least):
    texts, labels = zip(*((row["text"], row["label"]) for row in corpus(name)), strict=True)
    assert confusion(labels, textcomb.run(list(texts), clusters=len(set(labels))).groups()).nmi >= least


@pytest.mark.parametrize("name", ["chat1000", "chat1000b"])
def test_the_chats_split_in_two(data, name):
    texts, labels = zip(*((row["text"], row["label"]) for row in corpus(name)), strict=True)
    assert confusion(labels, textcomb.run(list(texts), clusters=2).groups()).accuracy >= 0.998
