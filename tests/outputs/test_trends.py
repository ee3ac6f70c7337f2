"""The page's Trends view."""

import base64
import io
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from tests.outputs.conftest import with_columns
from textcomb.outputs.chart import write_chart
from textcomb.results.trends import trends_of

SAVE = """async type => {
  const saved = new Promise(done => (download = (file, name) => done([file, name])));
  [...document.querySelectorAll(".changed button")].find(one => one.textContent === type).click();
  const [file, name] = await saved;
  const bytes = [...new Uint8Array(await file.arrayBuffer())];
  return [name, btoa(bytes.map(one => String.fromCharCode(one)).join(""))];
}"""


@pytest.fixture(scope="module")
def dated(tickets):
    """Cluster 1 is new in March, and is all from one shop."""
    is_new = tickets.groups() == 1
    months = np.where(is_new, 3, np.arange(300) % 3 + 1)
    created = ["soon" if row == 0 else f"2024-{month:02}-01" for row, month in enumerate(months)]
    shops = np.where(is_new | (np.arange(300) % 4 == 0), "north", "south")
    return with_columns(tickets, created=created, shop=shops, pay=np.arange(300) + 73000).rename(
        1, "<New> & $1"
    )


def test_what_changed_comes_first_and_its_chart_can_be_saved(show, dated):
    tab, trends = show(dated, address="#view=trends"), trends_of(dated)
    assert tab.texts(".changed .name")[0] == "<New> & $1"
    assert "New since 2024-03" in tab.texts(".changed .quiet")[0]
    assert len(tab.texts(".charts .card")) == 7
    tips = [
        f"{day}: {count} of {total} texts"
        for day, count, total in zip(trends.axis.values, trends.counts[1], trends.totals, strict=True)
    ]
    assert tab.texts(".changed li:first-child title") == tips
    assert "1 text with no readable created" in tab.text("#view")

    name, content = tab.run(SAVE, "PNG")
    picture = Image.open(io.BytesIO(base64.b64decode(content)))
    assert (name, picture.size) == ("cluster-1-by-month.png", (1920, 1080))
    assert (213, 94, 0) in {colour for _, colour in picture.convert("RGB").getcolors(1 << 20)}
    assert "<New> & $1" in ElementTree.fromstring(base64.b64decode(tab.run(SAVE, "SVG")[1])).itertext()

    tab.choose("#axis", "shop")
    tab.click("#view .switch button", "Count")
    tab.reload()
    assert "Higher where shop is north" in tab.texts(".changed .quiet")[0]
    assert str(dated.sizes[1]) in tab.texts(".changed li:first-child text")
    tab.click(".changed a")
    assert tab.text("#panel h2") == "<New> & $1"


def test_a_page_for_sharing_has_no_small_count_and_no_band_of_numbers(written, dated):
    days = [f"2024-03-{row % 20 + 1:02}" for row in range(299)] + ["2025-12-24"]
    result = with_columns(dated, created=days, shop=dated.input["shop"], pay=dated.input["pay"])
    source, contents = written(result, texts=False)
    assert {axis["column"] for axis in contents["axes"]} == {"created", "shop"}
    for axis in contents["axes"]:
        counts, totals = axis["table"]["counts"], axis["table"]["totals"]
        assert not (counts % 5).any() and not (totals % 5).any() and totals.min() >= 5
    assert "2025-12" not in source and "73299" not in source
    assert "2025-12" in written(result)[0]


def test_one_rows_value_cannot_be_worked_out_from_a_shared_pages_tables(written, dated):
    def tables(*odd_rows):
        days = np.array(["2024-03-04", "2024-03-05", "2024-04-01"])[np.arange(300) // 100]
        days[dated.groups() == 1] = "2024-04-01"
        days[list(odd_rows)] = "2024-03-04"
        return [axis["table"] for axis in written(with_columns(dated, created=days), texts=False)[1]["axes"]]

    for without, with_one in zip(tables(), tables(np.flatnonzero(dated.groups() == 1)[0]), strict=True):
        counts = [table["counts"].reshape(7, -1)[1] for table in (without, with_one)]
        assert counts[0][0] == counts[1][0] == 0 and not (counts[1] % 5).any()
        assert [found["outside"] for found in with_one["findings"] if found["group"] == 1] == [0]


def test_a_label_of_many_numbers_gives_a_shared_page_no_bands(written, run_rows, ticket_rows):
    rows = [row | {"pay": str(73000 + at * (at > 9))} for at, row in enumerate(ticket_rows)]
    assert "73299" not in written(run_rows(rows, "pay.csv", label_column="pay"), texts=False)[0]


def test_a_column_whose_numbers_are_all_in_an_ignored_cluster_is_not_counted_by(written, tickets):
    hours = np.where(tickets.groups() == 1, "3", "").tolist()
    hours[hours.index("3")] = "?!"
    assert written(with_columns(tickets.ignore(1), hours=hours))[1]["axes"] == []


def test_a_saved_chart_shows_the_value_that_stands_out_whatever_its_characters(tickets, tmp_path):
    shops = np.where(tickets.groups() == 1, "<a\x01b>", [f"s{row % 20}" for row in range(300)])
    trends = trends_of(with_columns(tickets, shop=shops), column="shop")
    values = trends.axis.values[::-1]  # so that it comes last
    trends = replace(trends, axis=trends.axis._replace(values=values))
    write_chart(
        replace(trends, counts=trends.counts[:, ::-1], totals=trends.totals[::-1]), tmp_path / "a.svg"
    )
    assert "<a b>" in ElementTree.parse(tmp_path / "a.svg").getroot().itertext()


def test_an_unclear_day_and_month_is_asked_about(written, tickets):
    days = [f"{row % 12 + 1:02}/{row % 11 + 1:02}/2024" for row in range(300)]
    assert "--date-order" in written(with_columns(tickets, created=days))[1]["dateQuestion"]
    assert written(with_columns(tickets))[1]["dateQuestion"] == ""
