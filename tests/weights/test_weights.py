import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.corpora import run_part
from textcomb import InputError
from textcomb.execution import request
from textcomb_workers.pipelines import WEIGHING
from textcomb_workers.weights.data import TERMS, WEIGHTS

PLAIN = {"stem": False, "stop_list": "none", "corrector": "none", "clean": False, "language": "en"}
corpora = st.lists(st.lists(st.text("abc", min_size=2, max_size=3), min_size=1).map(" ".join), min_size=1)


def weigh(texts, **options):
    blobs = run_part(WEIGHING, [WEIGHTS, TERMS], texts, **options).blobs
    return (
        blobs.load(WEIGHTS).matrix(),
        blobs.load(TERMS).terms.to_pylist(),
        blobs.load(TERMS).labels.to_pylist(),
    )


@given(corpora, st.sampled_from(["words", "chars"]), st.sampled_from(["cosine", "dice"]))
def test_weights_equal_scikit_learns(texts, terms, measure):
    grams = {"analyzer": "char_wb", "ngram_range": (3, 3)} if terms == "chars" else {}
    peer = TfidfVectorizer(sublinear_tf=True, norm="l2" if measure == "cosine" else None, **grams)
    expected = peer.fit_transform(texts)
    weights, vocabulary, _ = weigh(texts, terms=terms, measure=measure, **PLAIN)
    assert vocabulary == list(peer.get_feature_names_out())
    assert weights.has_canonical_format
    np.testing.assert_allclose(weights.toarray(), expected.toarray(), rtol=1e-5)


def test_shards_ranges_and_empty_rows_do_not_change_the_weights(tickets, monkeypatch):
    monkeypatch.setattr(request, "SHARD_ROWS", 7)
    weights, vocabulary, _ = weigh([*tickets.texts.to_pylist(), "", "the"], cores=5, threads=2)
    assert vocabulary == tickets.vocabulary.to_pylist()
    assert (weights[:-2] != tickets.tfidf).nnz == 0


def test_a_term_is_a_stem_and_its_label_is_its_commonest_word():
    _, vocabulary, labels = weigh(["the deliveries", "Delivery of 42 deliveries", "x" * 65], language="en")
    assert (vocabulary, labels) == (["deliveri"], ["deliveries"])


def test_a_users_stop_word_takes_its_other_forms_with_it():
    assert weigh(["Acme refunds", "ACME's refund parcel"], stop_words=["acme", "refund"])[1] == ["parcel"]


def test_a_corpus_without_terms_is_refused():
    with pytest.raises(InputError, match="No row has a word"):
        weigh(["the and of", "it is", "?!", ""])
