"""Which rows the page's file holds, and its size."""

import numpy as np

import textcomb
from benchmarks.timing import corpus
from tests.outputs.conftest import unpacked, with_columns
from textcomb.outputs.report import page, samples
from textcomb.outputs.report.packing import pack
from textcomb_workers.map.data import MAP


def test_arrays_come_back_from_packing_whatever_their_range():
    arrays = [
        np.array(values) for values in ([0, 255], [-1, 300], [2**16 - 1], [-1, 2**31 - 1], [2**40], [0.1])
    ]
    arrays += [np.array([True, False]), np.array([], int), np.array([1.5], np.float32)]
    found = unpacked(pack({"arrays": arrays, "count": np.int64(3), "text": "</script>"}))
    assert [array.tolist() for array in found["arrays"]] == [array.tolist() for array in arrays]
    assert (found["count"], found["text"]) == (3, "</script>")


def test_texts_that_swell_when_escaped_still_fit(written, monkeypatch):
    monkeypatch.setattr(page, "PAGE_BYTES", 4_000_000)
    source, data = written(textcomb.run([f"parcel{at % 7} late " + "<\x01" * 1500 for at in range(400)]))
    assert len(source.encode()) <= 4_000_000
    assert data["held"]["longest"] < 3000


def test_a_large_input_is_sampled_from_every_cell_with_neighbours(written, data, monkeypatch):
    monkeypatch.setattr(samples, "ALL_ROWS", 4000)
    result = textcomb.run([row["text"] for row in corpus("messages", 30_000)])
    contents = written(result)[1]
    held, hits = contents["held"], result.model.load(MAP).hits
    rows, neighbours = held["rows"].tolist(), held["neighbours"]
    assert len(rows) == 8000
    assert set(held["groups"]["cell"]) >= set(np.flatnonzero(hits))
    assert contents["levels"]["cell"]["sizes"].tolist() == hits.tolist()
    assert held["texts"] == result.texts.take(rows).to_pylist()
    assert {row for item in result.describe("fine") for row in item.typical[:1]} <= set(rows)
    for item in result.describe()[:20]:
        at = rows.index(item.typical[0])
        assert set(neighbours["rows"][neighbours["starts"][at] : neighbours["starts"][at + 1]][:2]) <= set(
            rows
        )


def test_every_column_shows_beside_a_text_or_is_named_as_absent(written, tickets, monkeypatch):
    count = len(tickets.input)
    columns = {f"c{at}": [f"value {at} {row % 3}" for row in range(count)] for at in range(80)}
    result = with_columns(tickets, essay=[f"{row} " + "word " * 40 for row in range(count)], **columns)
    assert [column["name"] for column in written(result)[1]["held"]["values"]] == ["essay", *columns]
    monkeypatch.setattr(samples, "VALUE_SHARE", 0.003)
    held = written(result)[1]["held"]
    assert ([column["name"] for column in held["values"]], held["absentValues"]) == (list(columns), ["essay"])
