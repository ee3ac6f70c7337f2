import pytest

from tests.inputs.conftest import read_all
from tests.inputs.test_formats import FILES, TEXTS
from textcomb_workers.errors import InputError


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("XML", '<?xml version="1.0"?>\n<rows>\n<row>late</row>\n</rows>'),
        ("XML", "<rows>\n  <row>late</row>\n</rows>"),
        ("a web page", "<!DOCTYPE html>\n<p>late</p>"),
        ("a calendar", "BEGIN:VCALENDAR\nSUMMARY:late\nEND:VCALENDAR"),
        ("subtitles", "1\n00:00:01,000 --> 00:00:02,000\nlate\n"),
        ("an SQL dump", "-- dump\nINSERT INTO t VALUES ('late');"),
        ("data in JavaScript", 'const rows = [\n  {text: "late"}\n]'),
        ("a list of citations", "1. Soil Biol. 2020 Mar;12(3):1-9.\nSoil fauna."),
        ("YAML", "- id: 1\n  text: late\n- id: 2\n  text: lost"),
        ("records of tagged fields", "RT Journal Article\nA1 Li, W.\nT1 Soil\nYR 2020\nAB It thrives."),
    ],
)
def test_an_unknown_structure_is_named_and_not_cut_into_lines(saved, kind, content):
    path = saved("export.dat", content)
    with pytest.raises(InputError, match=f"looks like {kind}.*--per line"):
        read_all(path)
    assert read_all(path, per="line").texts == content.splitlines()


@pytest.mark.parametrize(
    ("kind", "line"), [("a log", "Mar 3 09:00:01 disk full"), ("named fields", "Ana: hi")]
)
def test_lines_that_may_be_documents_are_read_with_a_word(saved, kind, line):
    found = read_all(saved("a.txt", f"{line}\n" * 5))
    assert found.texts == [line] * 5 and f"looks like {kind}" in found.notes


def test_ordinary_lines_pass_without_one(saved):
    lines = ["<3 this shop", "Note: it was late", "OK - thanks", "It came at 9:30, broken", "[sic] lost"]
    found = read_all(saved("a.txt", "\n".join(lines)))
    assert found.texts == lines and "looks like" not in found.notes


def test_json_saved_as_a_text_file(saved):
    assert read_all(saved("a.txt", FILES["array.json"])).texts == TEXTS


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "array.json", "a.xlsx", "a.parquet", "in memory"])
@pytest.mark.parametrize("per", ["paragraph", "day", 50])
def test_per_is_refused_for_a_table(saved, name, per):
    with pytest.raises(InputError, match=r"per.*Leave"):
        read_all(saved(name, FILES[name]) if name in FILES else TEXTS, per=per)
