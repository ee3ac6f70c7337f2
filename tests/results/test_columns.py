"""Columns as people write them."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pyarrow as pa
import pytest

from textcomb.results.columns import typed
from textcomb_workers.settings import Settings


def read(values, name="value", **options):
    return typed(name, pa.chunked_array([values]), Settings(**options))


@pytest.mark.parametrize(
    ("written", "meant", "unit"),
    [
        (["4,120.55", "380", " 0.0003", None, ""], [4120.55, 380, 0.0003, None, None], ""),
        (["4.120,55", "10,75", "1 250,5", "1\u202f000"], [4120.55, 10.75, 1250.5, 1000], ""),
        (["1.200", "850", "12.000", "3.450"], [1200, 850, 12000, 3450], ""),
        (["1,200", "850", "12,000", "3,450"], [1200, 850, 12000, 3450], ""),
        (["0.125", "1.250"], [0.125, 1.25], ""),
        (["1'250.50", "12,34,567", "1e-3", ".5", "−2"], [1250.5, 1234567, 0.001, 0.5, -2], ""),
        (["$10.75", "-$3", "$-4", "($1,200.00)", "5"], [10.75, -3, -4, -1200, 5], "$"),
        (["10,75 €", "1.000,00\xa0€"], [10.75, 1000], "€"),
        (["21%", "7.5 %"], [21, 7.5], "%"),
        (["1 star", "4 stars"], [1, 4], "stars"),
        ([1.5, float("inf"), None], [1.5, None, None], ""),
    ],
)
def test_numbers(written, meant, unit):
    found = read(written)
    assert (found.kind, found.values.to_pylist(), found.unit, found.note) == ("number", meant, unit, "")


@pytest.mark.parametrize(
    "written",
    [
        "2024-07-23 14:05",
        "2024-07-23T14:05:00.000Z",
        "2024-07-23 14:05:00 -0800",
        "2024/7/23 2:05 pm",
        "23/07/2024 14:05",
        "7/23/24 2:05\u202fPM",
        "23.07.2024, 14:05:00",
        "23-07-2024 14.05",
        "23.7.2024 14.05.00",
        "23/07/2024 14h05",
        "23/Jul/24 2:05 PM",
        "July 23rd, 2024 at 2:05 p.m. EST",
        "Tue, 23 Jul 2024 14:05:00 +0200",
        "Tue Jul 23 14:05:00 +0000 2024",
        "martes, 23 de julio de 2024 14:05",
        "23 lipca 2024 14:05",
        "2024年7月23日 14:05",
    ],
)
def test_dates(written):
    assert read([written, None]).values.to_pylist() == [datetime(2024, 7, 23, 14, 5), None]


def test_midnight_months_zones_and_epochs():
    assert read(["1/13/2024 12:10 AM", "2024-07", "Jul 2024", "31-Jul-18"]).values.to_pylist() == [
        datetime(2024, 1, 13, 0, 10),
        datetime(2024, 7, 1),
        datetime(2024, 7, 1),
        datetime(2018, 7, 31),
    ]
    noon = datetime(2024, 7, 1, 12)
    zoned = read([noon.replace(tzinfo=ZoneInfo("Asia/Tokyo"))])
    assert zoned.values.to_pylist() == [noon] and zoned.zoned
    seconds = int(noon.replace(tzinfo=UTC).timestamp())
    assert read([seconds], "created_utc").values.to_pylist() == [noon]
    assert read([str(seconds * 1000)], "timestamp_ms").values.to_pylist() == [noon]
    assert read([seconds], "revenue").kind == "number"


def test_one_date_settles_the_order_of_all():
    assert read(["07/10/2024", "25/10/2024"]).values[0].as_py() == datetime(2024, 10, 7)
    assert read(["07/10/2024", "10/25/2024"]).values[0].as_py() == datetime(2024, 7, 10)


def test_an_ambiguous_order_is_asked_about():
    written = ["07/10/2024", "08/11/2024"]
    assert read(written).kind == "text" and "07/10/2024" in read(written).note
    assert "--date-order" in read(written).note
    assert read(written, date_order="mdy").values[0].as_py() == datetime(2024, 7, 10)
    assert read(written, date_order="dmy").values[0].as_py() == datetime(2024, 10, 7)


def test_an_ambiguous_decimal_mark_is_named():
    assert "1.234 was read as 1.234" in read(["1.234", "5.678"]).note
    assert read(["1.234", "5.678"], decimal="comma").values.to_pylist() == [1234, 5678]


def test_what_cannot_be_read_is_counted():
    found = read(["$5"] * 8 + ["€7", "free", *["N/A"] * 10])
    assert (found.kind, found.unread) == ("number", 12) and "'€7'" in found.note


@pytest.mark.parametrize(
    "written",
    [
        ["02134", "90210"],
        ["+15551234567"],
        ["A12", "Q1"],
        ["1.2.3", "2.10.1"],
        ["May", "June"],
        [None],
        [[1]],
    ],
)
def test_codes_and_words_stay_text(written):
    assert read(written).kind == "text"


@pytest.mark.parametrize(
    "name", ["version", "App version", "reviewCreatedVersion", "Fix Version/s", "os_ver"]
)
def test_versions_stay_text(name):
    versions = pa.chunked_array([["3.1", "3.10"]])
    assert typed(name, versions, Settings()).kind == "text"
    assert typed("conversion", versions, Settings()).kind == "number"
