"""What is in the page's file, and what must not be."""

import json
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

import textcomb
from benchmarks.timing import corpus
from textcomb.outputs.report import page
from textcomb.outputs.report.columns import trimmed_text
from textcomb_workers.map.data import MAP, PLACEMENT


@pytest.fixture
def written(tmp_path):
    def write(result, texts=True):
        page.write_page(result, tmp_path / "report.html", texts)
        source = (tmp_path / "report.html").read_text("utf-8")
        return source, json.loads(re.search(r'application/json">(.*?)</script>', source)[1])

    return write


def test_a_page_for_sharing_has_nothing_of_any_one_row(written, tickets, ticket_rows):
    whole, shared = written(tickets)[0], written(tickets, texts=False)[0]
    for row in ticket_rows:
        private = [row["id"], row["customer"], *([row["text"]] if len(row["text"]) > 20 else [])]
        assert all(value in whole for value in private)
        assert not any(value in shared for value in [*private, row["remark"]])
    assert "kettle" not in shared  # a word of two rows
    assert "parcel" in shared


@pytest.mark.parametrize(
    "options", [{}, {"terms": "chars"}, {"label_column": "note"}, {"label_column": "owner"}]
)
def test_names_labels_and_means_do_not_give_a_lone_row_away(written, run_rows, options):
    rows = [{"text": "late parcel courier", "owner": "depot", "pay": str(1000 + at)} for at in range(12)]
    rows.append({"text": "Kowalski diagnosis", "owner": "Nowak", "pay": "73519"})
    rows = [row | {"note": row["text"]} for row in rows]
    result = run_rows(rows, clusters=2, **options)
    secret = re.compile("kowalski|diagnosis|nowak|73519", re.IGNORECASE)
    assert len({word.lower() for word in secret.findall(written(result)[0])}) == 4
    assert not secret.search(written(result, texts=False)[0])


def test_texts_that_swell_when_escaped_still_fit(written, monkeypatch):
    monkeypatch.setattr(page, "PAGE_BYTES", 4_000_000)
    source, data = written(textcomb.run([f"parcel{at % 7} late " + "<\x01" * 1500 for at in range(400)]))
    assert len(source.encode()) <= 4_000_000
    assert data["held"]["longest"] < 3000


def test_a_large_input_is_sampled_from_every_cell_with_neighbours(written, data):
    result = textcomb.run([row["text"] for row in corpus("messages", 60_000)])
    source, contents = written(result)
    held, hits = contents["held"], result.model.load(MAP).hits
    assert len(source.encode()) < 15_000_000
    assert len(held["rows"]) < 40_000
    assert set(held["cells"]) >= set(np.flatnonzero(hits))
    assert contents["cells"]["hits"] == hits.tolist()
    assert held["texts"][-1].rstrip("…") in result.texts[held["rows"][-1]].as_py()
    for rows in contents["levels"]["cluster"]["typical"]:
        at = held["rows"].index(rows[0])
        assert set(held["neighbours"][held["starts"][at] : held["starts"][at + 1]][:2]) <= set(held["rows"])


def test_typed_columns_are_read_and_canned_sentences_are_not_shared(written, tickets):
    count, cells = len(tickets.input), tickets.model.load(PLACEMENT).cell
    amounts = np.arange(count) / 4
    amounts[:3] = np.nan, np.inf, 1e308
    columns = {
        "amount": amounts,
        "serial": np.arange(count) * 2**50 + 1,
        "at": pa.array(np.arange(count) * 86_400, pa.timestamp("s")),
        "stars": np.arange(count) % 5,
        "reply": ["Dear customer, we have looked into your case at last."] * count,
        "tags": [["a"]] * count,
    }
    rows = pa.table({name: tickets.input[name] for name in ("id", "text")} | columns)
    result = replace(tickets, large_tables=tickets.large_tables | {"input": lambda: rows})
    found = {column["name"]: column for column in written(result)[1]["columns"]}
    kinds = {"amount": "number", "serial": "number", "at": "date", "stars": "category", "reply": "category"}
    assert {name: column["kind"] for name, column in found.items()} == kinds
    cell = cells[cells >= 0][-1]
    assert found["amount"]["means"][cell] == pytest.approx(amounts[3:][cells[3:] == cell].mean(), rel=1e-5)
    assert found["at"]["means"][cell] == pytest.approx(np.flatnonzero(cells == cell).mean(), rel=1e-5)
    assert "Dear customer" not in written(result, texts=False)[0]


def test_a_category_is_counted_exactly_in_each_cell(written, tickets, ticket_rows):
    (column,) = (column for column in written(tickets)[1]["columns"] if column["name"] == "channel")
    cells = tickets.model.load(PLACEMENT).cell
    for cell in np.unique(cells[cells >= 0]):
        entries = range(column["starts"][cell], column["starts"][cell + 1])
        listed = [
            column["names"][column["values"][at]] for at in entries for _ in range(column["counts"][at])
        ]
        assert sorted(listed) == sorted(ticket_rows[row]["channel"] for row in np.flatnonzero(cells == cell))


@pytest.mark.parametrize(
    ("values", "expected"),
    [([" a ", "", None], ["a", None, None]), ([True], ["true"]), ([[1]], [None]), ([b"\xff"], [None])],
)
def test_any_column_becomes_text_or_nothing(values, expected):
    assert trimmed_text(pa.chunked_array([values])).to_pylist() == expected
