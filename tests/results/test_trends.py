"""Clusters over time and by other columns."""

import csv
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pytest

import textcomb
from tests.map.topics import PLAIN, topic_texts
from textcomb.results.trends import trends_of
from textcomb.results.trends.findings import changes, contrasts
from textcomb_workers.errors import InputError


@pytest.fixture(scope="module")
def weeks():
    """Eight weeks from a Monday. Subject 0 starts in the seventh, and subject 1 is the north's."""
    (texts, labels), generator = topic_texts(1200, 4), np.random.default_rng(0)
    days = np.where(labels == 0, generator.integers(42, 56, 1200), generator.integers(0, 56, 1200))
    days = [date(2024, 1, 1) + timedelta(int(day)) for day in days]
    table = {
        "text": texts,
        "closed": ["2030-01-01"] * 1200,
        "created": ["n/a", *(f"{day:%d/%m/%Y} 23:59" for day in days[1:])],
        "unsure": ["03/04/2024", "05/04/2024"] * 600,
        "region": np.where((labels == 1) | (generator.random(1200) < 0.3), "north", "south"),
        "paid": [f"${amount:,}" for amount in range(0, 12_000, 10)],
        "year": [2019, 2021] * 600,
    }
    result = textcomb.run(pa.table(table), text_column="text", clusters=4, **PLAIN)
    return result, [int(result.groups()[labels == label][0]) for label in range(4)], days


def test_counts_and_shares_by_week(weeks):
    result, _, days = weeks
    mondays = np.array([str(day - timedelta(day.weekday())) for day in days])[1:]
    table = result.trends(by="week")
    assert table.column_names == ["cluster", "name", "period", "count", "share"] and len(table) == 32
    for row in table.to_pylist():
        clusters = result.groups()[1:][mondays == row["period"]]
        assert (row["count"], row["share"]) == (
            sum(clusters == row["cluster"]),
            np.mean(clusters == row["cluster"]),
        )


def test_it_finds_the_time_column_the_period_and_what_is_new(weeks):
    trends = trends_of(weeks[0])
    first = trends.findings()[0]
    assert (trends.axis.column, trends.axis.period) == ("created", "week")
    assert (trends.clusters[first.group], first.kind) == (weeks[1][0], "new")
    assert trends.when(first) == "since the week of 2024-02-12"


def test_edits_count_at_once(weeks):
    result, (new, north, *_), _ = weeks
    table = result.rename(north, "North").ignore(new).trends(by="year")
    assert new not in table["cluster"].to_pylist() and "North" in table["name"].to_pylist()
    assert sum(table["share"].to_pylist()) == pytest.approx(1)


def test_other_columns(weeks):
    result, clusters, _ = weeks
    trends = trends_of(result, column="region")
    assert (trends.clusters[(first := trends.findings()[0]).group], first.kind) == (clusters[1], "higher")
    assert trends.when(first) == "where region is north"
    bands = trends_of(result, column="paid")
    assert bands.axis.values[0] == "0 to 2380 $" and bands.totals.tolist() == [239, 240, 240, 240, 241]
    assert set(result.trends("year")["period"].to_pylist()) == {"2019-01-01", "2021-01-01"}


def test_an_ambiguous_date_is_asked_about(weeks):
    with pytest.raises(InputError, match=r"03/04/2024.*--date-order"):
        weeks[0].trends("unsure")
    assert weeks[0].trends("unsure", "day", date_order="mdy")["period"][0].as_py() == "2024-03-04"


@pytest.mark.parametrize(
    ("options", "message"),
    [({"time_column": "region"}, "no dates"), ({"column": "regin"}, "'region'"), ({"by": "hour"}, "week")],
)
def test_bad_options_are_named(weeks, options, message):
    with pytest.raises(InputError, match=message):
        weeks[0].trends(**options)


def test_chance_is_seldom_a_finding():
    generator, shares = np.random.default_rng(0), 1 / np.arange(1, 31)
    tables = [
        generator.multinomial(generator.integers(20, 2000, 20), shares / shares.sum()).T for _ in range(200)
    ]
    assert (
        sum(bool(find(counts, counts.sum(axis=0))) for counts in tables for find in (changes, contrasts)) <= 8
    )


@pytest.mark.parametrize(
    ("own", "kind", "span"),
    [
        ([50, 50, 50, 150, 150], "rose", (3, 5)),
        ([90, 90, 20, 20, 20], "fell", (2, 5)),
        ([9, 9, 200, 9, 9], "peaked", (2, 3)),
    ],
)
def test_each_kind_of_change(own, kind, span):
    [found] = changes(np.array([own]), np.full(5, 1000))
    assert (found.kind, (found.start, found.stop)) == (kind, span)


@pytest.mark.parametrize("options", [[], ["--column", "region"]])
def test_the_command_prints_what_changed_and_draws_it(weeks, command, tmp_path, options):
    weeks[0].rename(weeks[1][0], "from $5 to $9_").save(tmp_path / "out")
    chart = tmp_path / "chart.svg"
    outcome = command("trends", tmp_path / "out", "-o", tmp_path / "t.csv", "--chart", chart, *options)
    assert outcome.code == 0 and ("higher" if options else "new") in outcome.out
    assert "from $5 to $9_" in chart.read_text()
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        assert sum(int(row["count"]) for row in csv.DictReader(file)) == 1200 - (not options)
