"""The recipe `levenshtein` against the paper's definitions and its Table 2."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

import textcomb
from benchmarks.corpora import run_part
from textcomb_workers.pipelines import WEIGHING
from textcomb_workers.weights import fuzzy_stages
from textcomb_workers.weights.data import TERMS, WEIGHTS

TABLE_2 = [
    "Odległość Levenshteina w analizie danych tekstowych",
    "Odległość Hamminga i jej zastosowanie",
    "Analiza danych tekstowych",
    "Prezentowany algorytm (autor: V. Levenshtein) analizuje dane tekstowe",
]
DOCUMENTS = st.lists(st.lists(st.text("abł", min_size=1, max_size=6), min_size=1, max_size=8), min_size=1)


def scores(result):
    pairs = result.neighbours.to_pylist()
    return {(pair["row"] + 1, pair["neighbour"] + 1): pair["score"] for pair in pairs}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"fuzzy": 1}, {(1, 2): 0.0626, (1, 3): 0.2108}),
        ({}, {(1, 2): 0.0726, (1, 3): 0.5329, (1, 4): 0.1821, (3, 4): 0.0186}),
        ({"measure": "dice"}, {(1, 2): 0.0710, (1, 3): 0.4423, (1, 4): 0.1655, (3, 4): 0.0114}),
        ({"measure": "jaccard"}, {(1, 2): 0.0368, (1, 3): 0.2839, (1, 4): 0.0902, (3, 4): 0.0057}),
    ],
)
def test_table_2(options, expected):
    both_ways = expected | {pair[::-1]: score for pair, score in expected.items()}
    found = scores(textcomb.run(TABLE_2, recipe="levenshtein", **options))
    assert found == pytest.approx(both_ways, abs=5e-5)


@pytest.mark.parametrize("measure", ["cosine", "dice", "jaccard"])
def test_the_idf_floor_lets_identical_documents_score_1(measure):
    found = scores(textcomb.run([TABLE_2[0]] * 2, recipe="levenshtein", measure=measure))
    assert found == pytest.approx({(1, 2): 1, (2, 1): 1})


def test_matching_is_not_transitive():
    found = weighed([["aaaa"], ["aaab"], ["aabb"]], 0.75)
    assert found.load(TERMS).df.tolist() == [2, 3, 2]


def weighed(documents, similarity):
    texts = [" ".join(words) for words in documents]
    options = {"recipe": "levenshtein", "fuzzy": similarity, "measure": "dice"}
    return run_part(WEIGHING, [WEIGHTS, TERMS], texts, **options).blobs


@settings(max_examples=40)
@given(DOCUMENTS, st.sampled_from(["0.5", "0.6", "0.75", "0.8", "1"]))
def test_counts_and_df_equal_the_papers_pseudocode(documents, similarity):
    def alike(word, term):
        longer = max(len(word), len(term))
        return 1 - Fraction(Levenshtein.distance(word, term), longer) >= Fraction(similarity)

    terms = sorted({word for words in documents for word in words})
    tf = np.array([[sum(alike(word, term) for word in words) for term in terms] for words in documents])
    df = np.count_nonzero(tf, axis=0)
    idf = [max(math.log(len(documents) / count), 1e-7) for count in df]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fuzzy_stages, "UNIT_TERMS", 7)
        found = weighed(documents, float(similarity))
    assert found.load(TERMS).terms.to_pylist() == terms
    assert found.load(TERMS).df.tolist() == df.tolist()
    np.testing.assert_allclose(found.load(WEIGHTS).matrix().toarray(), tf * idf, rtol=1e-6)


def test_a_new_text_matches_through_a_word_that_the_corpus_lacks():
    result = textcomb.run(TABLE_2, recipe="levenshtein")
    assert result.similar("zastosowania")["row"].to_pylist() == [1]
