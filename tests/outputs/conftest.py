import csv
from pathlib import Path

import pytest

import textcomb
from textcomb.outputs.report.page import write_page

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
def show(browser, tmp_path):
    """Open a result's page. The test fails if the page logs an error or asks for anything but itself."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 800}, offline=True), []
    context.set_default_timeout(20_000)

    def open_page(result, texts=True):
        path = tmp_path / f"report{len(context.pages)}.html"
        write_page(result, path, texts)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert faults == []
