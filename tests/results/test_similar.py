"""Many queries at once, matching two lists, and searching by meaning."""

import csv

import numpy as np
import pytest

import textcomb
from benchmarks.duplicates import best_match_accuracy, match_ours, match_peer
from tests.embeddings.test_embeddings import PARAPHRASES
from textcomb.results import similar
from textcomb_workers.embeddings import stages
from textcomb_workers.errors import InputError


def test_many_queries_answer_as_each_would_alone(tickets, monkeypatch):
    monkeypatch.setattr(similar, "THREAD_QUERIES", 2)
    queries = ["my pasword is lost", "", tickets.texts[7].as_py(), "zzzz", "charged twice"]
    found = tickets.similar(queries, 3).to_pylist()
    alone = [
        {"query": at} | row | {"query_id": str(at), "query_text": text}
        for at, text in enumerate(queries)
        for row in tickets.similar(text, 3).to_pylist()
    ]
    assert found == alone and [row["query"] for row in found] == [0, 0, 0, 2, 2, 2, 4, 4, 4]
    assert not len(tickets.similar(["zzzz"]))


def test_the_command_matches_two_lists(command, saved, tmp_path):
    ours = saved(
        "ours.csv", "id,name\na,Sony Turntable PSLX350H\nb,Sony Turntable PSLX250H\nc,Bose speaker\n"
    )
    theirs = saved("theirs.csv", "id,name\nx,BOSE Speakers\ny,sony PS-LX350H turntable\n")
    assert command("run", ours, "-o", tmp_path / "out", "--terms", "chars").code == 0
    assert (
        command("similar", tmp_path / "out", "--queries", theirs, "-n", 1, "-o", tmp_path / "m.csv").code == 0
    )
    with (tmp_path / "m.csv").open(encoding="utf-8-sig") as file:
        assert [(row["query_id"], row["id"]) for row in csv.DictReader(file)] == [("x", "c"), ("y", "a")]
    for arguments in (
        [],
        ["text", "--queries", theirs],
        ["--queries", theirs],
        ["--queries", theirs, "-o", theirs],
    ):
        assert command("similar", tmp_path / "out", *arguments).code == 2


def test_products_are_matched_better_than_by_plain_trigrams(data):
    ours = best_match_accuracy(data / "dupes" / "abt_buy", lambda *lists: match_ours(*lists, terms="chars"))
    assert np.greater(ours, best_match_accuracy(data / "dupes" / "abt_buy", match_peer)).all()


@pytest.mark.parametrize("by_terms", [False, True])
def test_a_model_finds_what_shares_no_word(by_terms, monkeypatch, tmp_path):
    monkeypatch.setattr(stages, "MOST_TOKENS", 0 if by_terms else 1000)
    textcomb.run(PARAPHRASES, model="english").save(tmp_path)
    found = textcomb.load(tmp_path).similar(["puppy", "inflation"], 2)["row"].to_pylist()
    assert found[0] == 0 and found[1] < 4 and found[2] == 6 and found[3] >= 4


def test_given_embeddings_score_as_documented_also_after_an_update(tickets, monkeypatch):
    monkeypatch.setattr(similar, "BLOCK_ROWS", 16)
    texts = list(dict.fromkeys(tickets.texts.to_pylist()))[:60]
    vectors = np.random.default_rng(0).standard_normal((60, 8))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    result = textcomb.run(texts[:50], embeddings=vectors[:50]).update(texts[50:], embeddings=vectors[50:])
    found = result.similar(texts[55], 5, embeddings=vectors[55])
    plain = 0.7 * vectors @ vectors[55] + 0.3 * (result.tfidf @ result.tfidf[[55]].T).toarray()[:, 0]
    assert found["row"][0].as_py() == 55
    np.testing.assert_allclose(found["score"], np.sort(plain)[:-6:-1], atol=0.01)
    assert result.similar(texts[55:], 5, embeddings=vectors[55:])["score"][:5] == found["score"]
    with pytest.raises(InputError, match="1 rows of 8 numbers"):
        result.similar("a text", embeddings=np.ones(3))


@pytest.mark.parametrize("queries", ["charged twice", ["charged twice"]])
def test_an_unknown_option_is_refused(tickets, queries):
    with pytest.raises(InputError, match="no option 'n'"):
        tickets.similar(queries, n=3)
