import re

from hypothesis import given
from hypothesis import strategies as st

from textcomb_workers.numerics.strings import from_list, utf8
from textcomb_workers.text.cleaning import outline

PIECES = [*"aB  \n\r.!?]1@>é。", "confiden", "word " * 9, "x" * 59]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), max_size=4)


def polynomial(characters):
    return sum(byte * 257**power for power, byte in enumerate(reversed(characters))) % 2**64


@given(TEXTS)
def test_lines_and_their_hints_match_regular_expressions(texts):
    strings = from_list(texts)
    lines = outline.lines_of(strings)
    found = outline.spans_of(lines).strings(utf8(strings)[0]).to_pylist()
    assert list(zip(lines.row.tolist(), found, strict=True)) == [
        (row, line.strip()) for row, text in enumerate(texts) for line in text.splitlines() if line.strip()
    ]
    hints = {outline.DIGIT: r"\d", outline.INNER_DOT: r"\.[a-zA-Z]", outline.AT: "@", outline.SECRET: "nfid"}
    for hint, pattern in hints.items():
        assert (lines.hints & hint > 0).tolist() == [bool(re.search(pattern, line)) for line in found]


@given(TEXTS)
def test_a_sentence_has_the_key_that_results_store_for_it(texts):
    strings = from_list(texts)
    data, lines = utf8(strings)[0], outline.spans_of(outline.lines_of(strings))
    sentences, expected = outline.sentences_of(data, lines), []
    for line in lines.strings(data).to_pylist():
        for sentence in re.split(r"(?<=[.!?\]]) |(?<=。)", line):
            plain = re.sub(r"\S*@\S*", "", sentence.rstrip("。")).encode().lower()
            if key := polynomial(re.sub(rb"[^a-z\x80-\xff]", b"", plain)):
                mixed = (key ^ key >> 29) * 0x9E3779B97F4A7C15 % 2**64
                expected.append((sentence.strip(), mixed, polynomial(re.sub(rb"\D", b"", plain))))
    found = outline.spans_of(sentences).strings(data).to_pylist()
    assert list(zip(found, sentences.keys.tolist(), sentences.digits.tolist(), strict=True)) == expected
