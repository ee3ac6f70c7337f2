import re
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textcomb_workers.numerics.strings import code_points, from_list, utf8
from textcomb_workers.text import tokens as flag
from textcomb_workers.text.characters import LETTERS
from textcomb_workers.text.tokens import tokenise


def words_of(texts, **options):
    found = tokenise(from_list(texts), **options)
    words = found.words.take(found.ids).to_pylist()
    return [words[start:stop] for start, stop in pairwise(found.indptr)]


def reference(text):
    """Runs of letters, digits and accents, joined by an apostrophe that a letter follows."""
    runs = re.findall(r"[^\W_](?:[^\W_]|\u0301|['’](?=[^\W\d_]))*|😀", text)
    return [unicodedata.normalize("NFKC", run.replace("’", "'")).lower() for run in runs]


@given(st.lists(st.text("abZÉéłЖ𐐀e\u0301 19'’.,-_/`\n\u00a0😀"), max_size=6))
def test_words_match_a_regular_expression(texts):
    assert words_of(texts) == [reference(text) for text in texts]


@given(
    st.lists(st.sampled_from(["a", "Z", "é", " ", "abcdefg", "abcdefgh", "{", "`"]), min_size=40).map("".join)
)
def test_words_on_either_side_of_eight_and_sixteen_bytes_are_told_apart(text):
    assert words_of([text, text]) == [reference(text)] * 2


@given(st.lists(st.text(), min_size=2, max_size=6))
def test_positions_point_at_the_words_of_any_text_even_in_a_slice(texts):
    array = from_list(texts)[1:]
    found, data = tokenise(array), utf8(array)[0].tobytes()
    typed = [
        data[start : start + length].decode()
        for start, length in zip(found.starts, found.lengths, strict=True)
    ]
    assert flag.normalise(from_list(typed)) == found.words.take(found.ids)
    assert words_of(texts[1:]) == [words_of([text])[0] for text in texts[1:]]


@given(st.lists(st.text(), max_size=5))
def test_code_points_are_those_of_each_string(texts):
    points, offsets = code_points(from_list(["cut", *texts])[1:])
    assert ["".join(map(chr, points[a:b])) for a, b in pairwise(offsets)] == texts


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C++ and C#, not a#b or c++x", ["c++", "and", "c#", "not", "a", "b", "or", "c", "x"]),
        ("cafe\u0301 CAFÉ ﬁne co\u00adoperate", ["café", "café", "fine", "cooperate"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("東京都 好 iPhone用", ["東京", "京都", "好", "iphone", "用"]),
        ("น้ำดี", ["น้\u0e4d\u0e32", "\u0e4d\u0e32ดี"]),
        ("isn’t 'quoted' 😀️", ["isn't", "quoted", "😀"]),
    ],
)
def test_awkward_words_stay_whole(text, words):
    assert words_of([text]) == [words]


def test_letters_only_splits_at_everything_else():
    assert words_of(["V. isn't mp3 C++ Odległość"], split=LETTERS) == [
        ["v", "isn", "t", "mp", "c", "odległość"]
    ]


def test_flags_tell_prose_from_names_and_code():
    text = "Ask NASA now. then snake_case a.b --flag `in ticks` x2 http://host/page well-known wait...what"
    found = tokenise(from_list([text]))

    def having(bit):
        return " ".join(found.words.take(found.ids[found.flags & bit > 0]).to_pylist())

    assert having(flag.CAPITAL) == "ask nasa"
    assert having(flag.INNER_CAPITAL) == "nasa"
    assert having(flag.SENTENCE_START) == "ask then what"
    assert having(flag.LINK) == "http host page"
    assert having(flag.CODE) == "snake case a b flag in ticks x2 http host page"


_PIECES = [*"ab Cd  \n.:!?'*@/1-#(,`+", "www", "é", "wordwordword", "x" * 70]


@given(st.lists(st.lists(st.sampled_from(_PIECES), max_size=60).map("".join), max_size=4))
def test_plain_chunks_get_the_tokens_that_any_other_would(texts):
    """A wide space is no plain byte, so with it each chunk goes the general way."""
    plain = tokenise(from_list(texts))
    general = tokenise(from_list([re.sub(r"(?=\s|\Z)", "\u2003", text) for text in texts]))
    assert plain.words.equals(general.words)
    for name in ("ids", "flags", "indptr", "lengths"):
        assert getattr(plain, name).tolist() == getattr(general, name).tolist()
