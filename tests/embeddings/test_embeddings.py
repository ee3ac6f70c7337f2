import sys

import numpy as np
import pytest

import textcomb
from tests.map.topics import PLAIN, topic_texts
from textcomb.execution import request
from textcomb.results.scores import confusion
from textcomb_workers.embeddings import data, english, models, stages
from textcomb_workers.errors import InputError

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PARAPHRASES = [
    "My puppy barks",
    "Dogs chase sticks",
    "The terrier wants walking",
    "A hound growled",
    "Interest rates rose",
    "The bank approved mortgages",
    "Inflation hurts savers",
    "Bond yields fell",
]


def meanings(labels, seed=0):
    return np.eye(16)[labels] + 0.1 * np.random.default_rng(seed).standard_normal((len(labels), 16))


@pytest.fixture(scope="module")
def two_languages():
    """Four subjects, each in two vocabularies."""
    (first, first_labels), (second, second_labels) = topic_texts(300, 4), topic_texts(300, 4, 1)
    labels = np.append(first_labels, second_labels)
    texts = first + [text.replace("k", "x") for text in second]
    return textcomb.run(texts, clusters=4, embeddings=meanings(labels), **PLAIN), labels


@pytest.fixture
def extra():
    pytest.importorskip("sentence_transformers", reason="the `model` extra is not installed")


def test_embeddings_join_languages_that_share_no_word(two_languages):
    result, labels = two_languages
    assert confusion(labels, result.groups()).accuracy == 1


def test_new_texts_are_placed_by_words_or_by_meaning(two_languages):
    (result, labels), (texts, new_labels) = two_languages, topic_texts(100, 4, seed=2)
    by_meaning = result.assign([text.replace("k", "q") for text in texts], embeddings=meanings(new_labels, 1))
    for placed in (by_meaning, result.assign(texts, embeddings=np.zeros((len(texts), 16)))):
        assert (
            confusion([*labels, *new_labels], [*result.groups(), *placed["cluster"].to_pylist()]).nmi > 0.999
        )
        assert np.mean(placed["novel"]) < 0.2
    assert np.mean(result.assign(texts, embeddings=meanings(new_labels + 8))["novel"]) > 0.9


def test_a_map_made_with_embeddings_asks_for_those_of_new_texts(two_languages):
    with pytest.raises(InputError, match="vectors too"):
        two_languages[0].assign(["new text"])


def test_embeddings_of_another_length_are_refused(two_languages):
    with pytest.raises(InputError, match="16 numbers, and these have 3"):
        two_languages[0].assign(["new text"], embeddings=np.ones((1, 3)))


@pytest.mark.parametrize("scale", [0, 1e-20, 1e25])
def test_embeddings_of_any_scale_or_none(scale):
    texts, labels = topic_texts(200, 4)
    result = textcomb.run(texts, clusters=4, embeddings=meanings(labels) * scale, **PLAIN)
    assert confusion(labels, result.groups()).accuracy == 1


def test_rows_without_an_embedding_go_by_their_words():
    texts, labels = topic_texts(400, 4)
    given = (5 + meanings(labels)) * (np.arange(400) % 3 > 0)[:, None]
    result = textcomb.run(texts, embeddings=given, **PLAIN)
    assert confusion(labels, result.groups()).accuracy == 1
    assert result.documents["fit"].to_numpy()[::3].mean() > 0.5
    assert np.mean(result.assign(topic_texts(50, 4, 1)[0], embeddings=np.zeros((50, 16)))["novel"]) < 0.2


@pytest.mark.parametrize(("model", "by_terms"), [(MODEL, False), ("english", False), ("english", True)])
def test_a_model_places_paraphrases_across_units_and_shards(model, by_terms, monkeypatch, tmp_path):
    if model == MODEL:
        pytest.importorskip("sentence_transformers", reason="the `model` extra is not installed")
    else:
        monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr(stages, "MOST_TOKENS", 0 if by_terms else 1000)
    for module in (data, stages):
        monkeypatch.setattr(module, "UNIT_ROWS", 3)
    monkeypatch.setattr(request, "SHARD_ROWS", 4)
    textcomb.run([*PARAPHRASES, ""], clusters=2, model=model).save(tmp_path)
    result = textcomb.load(tmp_path)
    assert bool(len(result.model.load(data.TERM_EMBEDDINGS).terms)) == by_terms
    dogs, money = result.groups()[[0, 4]]
    assert result.groups().tolist() == [dogs] * 4 + [money] * 4 + [-1]
    new = ["Poodle terrier", "Stock inflation"] if by_terms else ["Poodle kennel", "Stock market loans"]
    assert result.assign(new)["cluster"].to_pylist() == [dogs, money]


def test_the_english_model_is_close_to_its_original_whatever_the_batch(extra):
    vectors = models.embed("english", PARAPHRASES)
    assert np.array_equal(vectors[3:4], models.embed("english", PARAPHRASES[3:4]))
    assert (vectors * models.embed(MODEL, PARAPHRASES)).sum(axis=1).min() > 0.97


def test_a_model_that_cannot_be_fetched_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(InputError, match="Cannot fetch --model english"):
        english.load_english()


def test_a_model_in_a_folder_gives_the_librarys_vectors(extra, tmp_path):
    from sentence_transformers import SentenceTransformer

    model, texts = SentenceTransformer(MODEL), [*PARAPHRASES * 3, "many words " * 5000]
    model.save(str(tmp_path), create_model_card=False)
    np.testing.assert_allclose(models.embed(str(tmp_path), texts), model.encode(texts), atol=1e-3)


@pytest.mark.parametrize("name", ["", "absent/folder/model"])
def test_a_folder_without_a_model_is_named(extra, tmp_path, name):
    with pytest.raises(InputError, match="Cannot load --model"):
        textcomb.run(PARAPHRASES, model=str(tmp_path / name))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match="optional extra"):
        textcomb.run(PARAPHRASES, model="any")
