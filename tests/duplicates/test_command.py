import csv

import pytest

import textcomb
from tests.duplicates.test_groups import noisy_texts
from tests.servers import RedisServer, Worker
from textcomb.execution import request

ROWS = "id,text,team\n001,My card has not arrived,a\n002,,b\n003,my card has not arived!,c\n004,,d\n"


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def rows(tmp_path):
    (tmp_path / "in.csv").write_text(ROWS)
    return tmp_path / "in.csv"


def test_it_lists_duplicates_and_writes_the_other_rows(command, rows, tmp_path):
    outcome = command("duplicates", rows, "-o", tmp_path / "found.csv", "--unique", tmp_path / "rest.csv")
    assert outcome.code == 0
    assert "Duplicates: 1 of 4 rows" in outcome.out
    header, *found = read(tmp_path / "found.csv")
    assert header == ["row", "id", "duplicate_of", "score"]
    assert [row[:3] for row in found] == [
        ["0", "001", ""],
        ["1", "002", ""],
        ["2", "003", "0"],
        ["3", "004", ""],
    ]
    assert float(found[2][3]) == pytest.approx(18 / 19)
    assert read(tmp_path / "rest.csv") == [row for row in read(rows) if row[0] != "003"]


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--unique", "in.csv", "also an input"),
        ("--unique", "o.csv", "both name"),
        ("--threshold", "90", "at most 1"),
    ],
)
def test_bad_usage_writes_nothing(command, rows, tmp_path, monkeypatch, option, value, message):
    monkeypatch.chdir(tmp_path)
    outcome = command("duplicates", rows, "-o", "o.csv", option, value)
    assert outcome.code == 2
    assert message in outcome.err
    assert list(tmp_path.iterdir()) == [rows]
    assert rows.read_text() == ROWS


def test_workers_give_the_same_tables(tmp_path, monkeypatch):
    monkeypatch.setattr(request, "SHARD_ROWS", 100)
    texts = noisy_texts()
    with RedisServer(tmp_path) as server, Worker(server.url, tmp_path, "one").ready():
        assert textcomb.duplicates(texts, broker=server.url) == textcomb.duplicates(texts)
        for recipe in ("levenshtein", "v3"):
            here, there = (textcomb.run(texts, recipe=recipe, broker=url) for url in (None, server.url))
            assert there.documents == here.documents
            assert there.neighbours == here.neighbours
