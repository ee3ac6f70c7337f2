"""What is in the page's file, and what must not be."""

import json
import re

import numpy as np
import pyarrow as pa
import pytest

import textcomb
from textcomb.report import page
from textcomb.report.columns import as_text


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
    "options", [{}, {"terms": "chars"}, {"label_column": "text"}, {"label_column": "owner"}]
)
def test_names_labels_and_means_do_not_give_a_lone_row_away(written, run_rows, options):
    rows = [{"text": "late parcel courier", "owner": "depot", "pay": str(1000 + at)} for at in range(12)]
    rows.append({"text": "Kowalski diagnosis", "owner": "Nowak", "pay": "73519"})
    result = run_rows(rows, clusters=2, **options)
    secret = re.compile("kowalski|diagnosis|nowak|73519", re.IGNORECASE)
    assert len({word.lower() for word in secret.findall(written(result)[0])}) == 4
    assert not secret.search(written(result, texts=False)[0])


def test_texts_that_swell_when_escaped_still_fit(written, monkeypatch):
    monkeypatch.setattr(page, "PAGE_BYTES", 4_000_000)
    source, data = written(textcomb.run([f"parcel{at % 7} late " + "<\x01" * 1500 for at in range(400)]))
    assert len(source.encode()) <= 4_000_000
    assert data["held"]["longest"] < 3000


def test_a_category_is_counted_exactly_in_each_cell(written, tickets, ticket_rows):
    (column,) = (column for column in written(tickets)[1]["columns"] if column["name"] == "channel")
    cells = tickets.model["placement"]["cell"]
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
    assert as_text(pa.chunked_array([values])).to_pylist() == expected
