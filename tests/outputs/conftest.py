import base64
import csv
import json
import re
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import textcomb
from textcomb.outputs.report.page import write_page
from textcomb.results.large import held

TICKETS = Path(__file__).parents[2] / "examples" / "tickets.csv"


@pytest.fixture(scope="session")
def run_rows(tmp_path_factory):
    """Run the job on a list of dicts, saved as a CSV file."""

    def run(rows, name="rows.csv", **options):
        path = tmp_path_factory.mktemp("input") / name
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return textcomb.run(path, **options)

    return run


@pytest.fixture(scope="session")
def ticket_rows():
    """The example's rows, with a number, a date and two columns of private details."""
    with TICKETS.open(encoding="utf-8") as file:
        return [
            row
            | {
                "hours": "N/A" if at == 7 else str(at % 11 + 100 * (row["topic"] == "refund")),
                "opened": f"2024-03-{at % 28 + 1:02}",
                "customer": f"person{at % 40}@example.org",
                "remark": f"private remark {at}",
            }
            for at, row in enumerate(csv.DictReader(file))
        ]


@pytest.fixture(scope="session")
def tickets(run_rows, ticket_rows):
    return run_rows(ticket_rows, label_column="topic", clusters=7)


@pytest.fixture
def show(tabs, tmp_path):
    """Open a result's page, once in each browser."""

    def open_page(result, texts=True, address=""):
        path = tmp_path / f"report{len(list(tmp_path.iterdir()))}.html"
        write_page(result, path, texts)
        return tabs(path.as_uri() + address)

    return open_page


@pytest.fixture
def written(tmp_path):
    """A result's page as text, and its data."""

    def write(result, texts=True):
        write_page(result, tmp_path / "report.html", texts)
        source = (tmp_path / "report.html").read_text("utf-8")
        return source, unpacked(re.search(r'application/json">(.*?)</script>', source)[1])

    return write


def unpacked(text):
    arrays = zlib.decompress(base64.b64decode(json.loads(text)["arrays"]))

    def restored(value):
        if "$" not in value:
            return value
        kind, offset, length = value["$"]
        return np.frombuffer(arrays, kind, length, offset)

    return json.loads(text, object_hook=restored)["contents"]


def with_columns(result, **columns):
    """The result, as if its input had these columns beside the id and the text."""
    kept = [name for name in (result.columns.id, *result.columns.text) if name]
    rows = pa.table({name: result.input[name] for name in kept} | columns)
    return replace(result, large_tables=result.large_tables | {"input": held(rows)})
