"""A page for sharing, and its picture, hold nothing that fewer than five rows have in common."""

import io
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageDraw

import textcomb
from tests.outputs.conftest import with_columns
from textcomb.outputs.report import sharing
from textcomb.outputs.report.picture import write_picture
from textcomb_workers.numerics.strings import from_list

FILE_NAME = "redundancies-quarterly.csv"
# The words of the page's own making, in its data: keys are not searched.
OWN_WORDS = {
    "map",
    "of",
    "texts",
    "cluster",
    "broad",
    "fine",
    "group",
    "mixed",
    "en",
    "text",
    "number",
    "date",
}
OWN_WORDS |= {"since", "on", "from", "to", "the", "week"}
OWN_WORDS |= {"broadly", "category", "empty", "no", "words", "its", "values", "could", "not", "be", "read"}


def words(text):
    return re.findall(r"[^\W\d_]+", text.lower().replace("’", "'"))


def strings(value):
    if isinstance(value, dict):
        return [text for item in value.values() for text in strings(item)]
    if isinstance(value, list):
        return [text for item in value for text in strings(item)]
    return [value] if isinstance(value, str) else []


@pytest.fixture(scope="module")
def rows(ticket_rows):
    """Beside the sample: a rare form of a common stem, a name of common words, and a lone row of its own."""
    blank = dict.fromkeys(ticket_rows[0], "")
    texts = ["refunding refunding refunding"] * 3 + ["Daniel Johnson"] * 4 + ["Kowalski diagnosis"]
    texts += [f"Daniel {word}" for word in ("waits", "calls", "pays")] + ["Johnson left", "Johnson rang"]
    added = [blank | {"id": f"X{at}", "text": text, "topic": "people"} for at, text in enumerate(texts)]
    added[7] |= {"topic": "oncology", "channel": "Nowak", "hours": "73519"}
    added[8] |= {"hours": "ask Zielinski"}
    return ticket_rows + added


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"fuzzy": 0.75},
        {"terms": "chars"},
        {"stem": False, "clusters": 40},
        {"recipe": "v1"},
        {"label_column": "topic"},
        {"label_column": "customer"},
        {"label_column": "remark"},
        {"text_column": ["text", "remark"]},
    ],
    ids=str,
)
def test_every_word_of_the_page_and_the_picture_is_in_five_rows(
    written, run_rows, rows, options, monkeypatch
):
    result = run_rows(rows, FILE_NAME, **options)
    source, contents = written(result, texts=False)
    lines, draw = [], ImageDraw.ImageDraw.text
    monkeypatch.setattr(ImageDraw.ImageDraw, "text", lambda *args: lines.append(args[2]) or draw(*args))
    result.info = result.info | {"report_texts": False}
    write_picture(result, io.BytesIO())

    rows_of = Counter(word for row in rows for word in set(words(" ".join(row.values()))))
    forms, axes = contents.pop("forms"), contents.pop("axes")
    contents["values"] = [axis["table"]["values"] for axis in axes]
    contents["when"] = [
        found["when"].split(" is ")[-1] for axis in axes for found in axis["table"]["findings"]
    ]
    shown = set(
        words(
            " ".join(strings(contents | {"palette": [], "loose": [], "folding": [], "quality": []}) + lines)
        )
    )
    shown |= set(words(" ".join(contents["quality"].get("confusion", {}).get("labels", []))))
    assert {
        word for word in shown - OWN_WORDS - set(rows[0]) - {"in", "clusters"} if rows_of[word] < 5
    } == set()
    assert {word for family in forms["families"] for word in words(family.partition(" ")[2])} <= shown
    assert not re.search(
        "daniel johnson|kowalski|nowak|zielinski|oncology|73519|redundanc|T0001", source, re.I
    )
    assert "held" not in contents and not any(
        level.get("typical", np.array([])).size for level in contents["levels"].values()
    )
    assert "parcel" in shown or "recipe" in options


def test_no_figure_stands_for_fewer_than_five_rows_even_by_subtraction(written, tickets):
    contents = written(tickets, texts=False)[1]
    assert {"topic", "channel", "hours"} <= {column["name"] for column in contents["columns"]}
    counts = contents["quality"]["confusion"]["counts"]
    assert counts[counts > 0].min() >= 5
    finest = list(contents["levels"].values())[-2]
    for column in contents["columns"]:
        figures = [level["counts"] for level in column.get("means", {}).values()]
        if values := column.get("values"):
            figures += [values["totals"], values["cells"]["counts"]]
            figures += [level["counts"] for level in values["commonest"].values()]
        counts = np.concatenate(figures)
        assert counts[counts > 0].min() >= 5
        if means := column.get("means"):
            in_cells = np.bincount(finest["ofCell"], means["cell"]["counts"])
            rest = means[list(contents["levels"])[-2]]["counts"] - in_cells
            assert not ((rest > 0) & (rest < 5)).any()


def test_file_names_authors_and_canned_sentences_are_left_out(written, tickets, saved):
    for name in "anna-smith", "bob-jones":
        path = saved(f"notes/{name}.csv", "text\n" + f"late parcel {len(name)}\n" * 20)
    result = textcomb.run(path.parent)
    assert "anna-smith" in written(result)[0]
    assert not re.search("anna-smith|bob-jones", written(result, texts=False)[0])

    reply = "Dear customer, we have looked into your case at last."
    result = with_columns(tickets, author=["Ana Nowak"] * 300, reply=[reply] * 300)
    assert written(result, texts=False)[1]["columns"] == []


sentences = st.lists(st.lists(st.sampled_from(["ab", "cd", "ef"]), max_size=5).map(" ".join), min_size=1)


@given(sentences, sentences)
def test_phrases_are_counted_as_a_plain_search_counts_them(phrases, texts):
    expected = [sum(f" {phrase} " in f" {text} " for text in texts) if phrase else 0 for phrase in phrases]
    assert sharing.rows_with(from_list(phrases), from_list(texts), enough=99).tolist() == expected
