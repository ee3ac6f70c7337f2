import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.tokenize import word_tokenize

from textcomb_workers.numerics.strings import from_list, utf8
from textcomb_workers.text.paper_tokens import tokenise_nltk


def words_of(texts):
    tokens = tokenise_nltk(texts)
    words = tokens.words.take(tokens.ids).to_pylist()
    return [words[start:stop] for start, stop in zip(tokens.indptr, tokens.indptr[1:], strict=False)]


def letters(text):
    return "".join(filter(str.isalpha, text)).lower()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I don't e-mail 24/7, Ana!", ["i", "do", "nt", "email", "ana"]),
        ("see www.ubuntu.com/help...now", ["see", "wwwubuntucomhelp", "now"]),
        ("Cancio\u0301n", ["canción"]),
        ("", []),
        ("12 \0 :-)", []),
    ],
)
def test_words_are_letters_only(text, words):
    assert words_of(from_list([text])) == [words]


@given(st.lists(st.lists(st.sampled_from([*"abŁ1 ,.-(\n", " ", "n't ", " cannot "])).map("".join)))
def test_each_text_has_the_words_that_nltk_finds_in_it_alone(texts):
    array = from_list(["skipped", *texts]).slice(1)
    expected = [list(filter(None, map(letters, word_tokenize(text, preserve_line=True)))) for text in texts]
    assert words_of(array) == expected

    tokens, (data, _) = tokenise_nltk(array), utf8(array)
    spans = zip(tokens.starts, tokens.starts + tokens.lengths, strict=True)
    typed = [letters(data[start:stop].tobytes().decode()) for start, stop in spans]
    assert typed == [word for words in expected for word in words]
