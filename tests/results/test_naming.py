import re
import unicodedata

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from benchmarks.corpora import run_part
from benchmarks.timing import corpus
from textcomb.results.naming import describe
from textcomb.results.naming.keywords import best_of_rows, spread
from textcomb_workers.pipelines import WEIGHING
from textcomb_workers.weights.data import TERMS, WEIGHTS

FILLERS = ["today", "yesterday", "again", "honestly", "sadly", "somehow", "lately", "tonight"]


def described(groups, language="en", fit=1, **options):
    """Describe lists of texts as groups."""
    texts = pa.array([text for group in groups for text in group], pa.large_string())
    job = run_part(WEIGHING, [WEIGHTS, TERMS], texts, corrector="none", language=language, **options)
    tfidf = job.blobs.load(WEIGHTS).matrix()
    owners = np.repeat(np.arange(len(groups), dtype=np.int32), list(map(len, groups)))
    owners[np.diff(tfidf.indptr) == 0] = -1
    fit = np.full(len(texts), fit, np.float32)
    return describe(texts, tfidf, job.blobs.load(TERMS), owners, len(groups), fit, job.job.settings, language)


def names(*patterns, **options):
    groups = [[pattern.format(filler) for filler in FILLERS] for pattern in patterns]
    return [item.name for item in described(groups, **options)]


@pytest.mark.parametrize("options", [{}, {"terms": "chars"}, {"measure": "dice"}, {"stop_list": "none"}])
def test_names_are_phrases_as_people_wrote_them(options):
    found = names("{}, the exchange rates", "{}: my card not working", "a top-up; {}", **options)
    assert found == ["exchange rates", "card not working", "top-up"]


def test_capitals_and_symbols_stay_unless_they_only_open_a_sentence():
    found = names("is it in C++? {}", "the ATM, {}", "iPhone, {}", "Refunds? {}", "it is Apple Pay, {}")
    assert found == ["C++", "ATM", "iPhone", "refunds", "Apple Pay"]


def test_decomposed_accents_are_kept_and_composed():
    patterns = [unicodedata.normalize("NFD", text) for text in ("la canción de cuna, {}", "el envío, {}")]
    assert names(*patterns, language="es") == ["canción de cuna", "envío"]


def test_chinese_bigrams_join_into_words():
    assert names("信用卡, {}", "天气预报, {}", language="zh") == ["信用卡", "天气预报"]


def test_a_negation_and_a_question_word_belong_to_the_phrase():
    assert names("I can't connect, {}", "{}, how long will it take") == [
        "can't connect",
        "how long will it take",
    ]


def test_a_name_has_no_word_twice_without_stems():
    assert names("refund, refunds, {}; refunded", "apps, {}, app", stem=False) == ["refund", "app"]


def test_a_phrase_crosses_neither_punctuation_nor_texts():
    (item,) = described([["parcel, courier", "parcel. Courier", "parcel", "courier", "parcel", "courier"]])
    assert item.name == "courier, parcel"


def test_groups_of_the_same_texts_or_of_none_still_differ_by_name():
    found = described([["late parcel"] * 3, ["late parcel"] * 3, [], [], ["the of"]])
    assert len({item.name for item in found}) == 5
    assert found[0].name == "late parcel"
    assert found[2].terms == found[2].typical == []


@pytest.mark.parametrize(("fit", "mark"), [(0.5, "Mixed: "), (0.9, "Broadly: ")])
def test_a_name_that_is_true_of_few_texts_says_so(fit, mark):
    leftovers = [f"slow wifi {filler}" for filler in FILLERS] + [f"x{n}a x{n}b" for n in range(40)]
    loose, tight = described([leftovers, [f"lost luggage {filler}" for filler in FILLERS]], fit=fit)
    assert loose.name.startswith(f"{mark}slow wifi") and loose.loose == (fit == 0.5)
    assert (tight.name, tight.loose) == ("lost luggage", False)


def test_vague_words_name_a_group_only_if_they_are_its_point():
    talk = [f"{word}. {filler}" for word in ("made", "way", "things", "don't know") for filler in FILLERS * 2]
    talk = [
        f"{text}; {'refund' if row % 3 else 'invoice'}" if row % 2 else text for row, text in enumerate(talk)
    ]
    first, second = described([talk, [f"{filler}, good" for filler in FILLERS]])
    assert not re.search("made|way|things|know", first.name) and second.name == "good"


def test_typical_texts_are_members_and_not_copies():
    parcels = ["my parcel is late"] * 40 + [
        "My parcel is late!",
        "the courier lost my parcel",
        "late delivery",
    ]
    refunds, late = described([["refund please", "refund my money"], parcels])
    assert sorted(refunds.typical) == [0, 1]
    assert [parcels[row - 2] for row in late.typical[:1]] == ["my parcel is late"]
    assert sorted(late.typical[1:]) == [43, 44]


def test_banking_intents_are_named_in_their_customers_words(data):
    by_label = {}
    for row in corpus("banking77"):
        by_label.setdefault(row["label"], []).append(row["text"])
    found = dict(zip(by_label, described(list(by_label.values())), strict=True))
    assert len({item.name for item in found.values()}) == 77
    for label, phrase in [
        ("exchange_rate", "exchange rate"),
        ("card_not_working", "card.*(n't|not) work"),
        ("transaction_charged_twice", "charged twice"),
        ("change_pin", "change my PIN"),
    ]:
        assert re.search(phrase, found[label].name)
    for label, item in found.items():
        written = " ".join(by_label[label]).lower()
        assert len(item.name) <= 50
        assert all(part.lower() in written for part in item.name.split(", "))


@given(st.lists(st.integers(-1, 4), max_size=60), st.integers(1, 6))
def test_spread_takes_distinct_members_of_every_group(groups, most):
    groups = np.array(groups, np.int32)
    rows = spread(groups, 5, most)
    assert len(set(rows)) == len(rows)
    assert groups[rows].tolist() == [g for g in range(5) for _ in range(min(most, (groups == g).sum()))]


@given(
    st.lists(st.lists(st.integers(0, 3), min_size=7, max_size=7), min_size=1, max_size=5), st.integers(1, 8)
)
def test_best_of_rows_agrees_with_sorting(table, most):
    best = best_of_rows(sparse.csr_array(np.array(table, np.float32)), most, np.arange(7) != 2)
    for row, values in enumerate(table):
        expected = sorted((at for at in range(7) if values[at] and at != 2), key=lambda at: -values[at])
        assert best.indices[best.indptr[row] : best.indptr[row + 1]].tolist() == expected[:most]
