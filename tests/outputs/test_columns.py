"""Colour by: each figure is exact, or the page says that it is left out."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from tests.outputs.conftest import with_columns
from textcomb.outputs.report import columns, page
from textcomb_workers.map.data import PLACEMENT

ROWS = np.arange(300)
DAYS = (np.datetime64("2024-10-01") + ROWS % 28).astype("datetime64[ms]")


@pytest.fixture
def described(written, tickets):
    def describe(**given):
        return {column["name"]: column for column in written(with_columns(tickets, **given))[1]["columns"]}

    return describe


def owners(result):
    return {
        "cell": result.model.load(PLACEMENT).cell,
        "cluster": result.groups(),
        "fine": result.groups("fine"),
    }


def listed(lists, at):
    own = slice(*lists["starts"][at : at + 2])
    return list(zip(lists["items"][own].tolist(), lists["counts"][own].tolist(), strict=True))


@pytest.mark.parametrize(
    ("written_as", "meant", "unit"),
    [
        ([f"{row * 20.55:,.2f}" for row in ROWS], ROWS * 20.55, ""),
        ([f"{row / 4:.2f}".replace(".", ",") for row in ROWS], ROWS / 4, ""),
        ([f"${row / 4:.2f}" for row in ROWS], ROWS / 4, "$"),
        ([f"{row % 90}%" for row in ROWS], ROWS % 90, "%"),
        ([f"{row / 1e6:.6f}" for row in ROWS], ROWS / 1e6, ""),
        ([str(row % 5 + 1) for row in ROWS], ROWS % 5 + 1, ""),
        ([f"{row % 28 + 1:02}/10/2024" for row in ROWS], DAYS.astype(float), ""),
        (pa.array(DAYS), DAYS.astype(float), ""),
        (ROWS * 2**50 + 1, ROWS * 2.0**50 + 1, ""),
    ],
)
def test_means_are_of_numbers_and_dates_as_people_write_them(described, tickets, written_as, meant, unit):
    column = described(figure=written_as)["figure"]
    assert (column["unit"], column["note"]) == (unit, "")
    for level, owner in owners(tickets).items():
        groups = np.unique(owner[owner >= 0])
        expected = [meant[owner == group].mean() for group in groups]
        assert column["means"][level]["means"][groups] == pytest.approx(expected, rel=1e-7)


def test_what_cannot_be_read_is_counted_and_an_unclear_date_is_asked_about(described):
    found = described(
        amount=["see note" if row < 9 else str(row) for row in ROWS],
        day=[f"{row % 12 + 1:02}/{row % 11 + 1:02}/2024" for row in ROWS],
        odd=np.where(ROWS < 3, [np.nan, np.inf, 1e308] * 100, 2.0),
        moment=[f"{row % 12 + 1:02}/{row % 11 + 1:02}/2024 10:{row // 60:02}:{row % 60:02}" for row in ROWS],
        tags=[["a"]] * 300,
    )
    assert "9 of its values" in found["amount"]["note"]
    assert all(
        "--date-order" in found[name]["note"] and "means" not in found[name] for name in ("day", "moment")
    )
    assert set(found["odd"]["means"]["cluster"]["means"]) == {2}
    assert "tags" not in found


def test_ratings_have_both_a_mean_and_shares(described):
    stars = described(stars=[str(row % 5 + 1) for row in ROWS])["stars"]
    assert "means" in stars and sorted(stars["values"]["names"]) == list("12345")


def test_the_commonest_value_is_right_however_rare_it_is_overall(described, tickets, monkeypatch):
    monkeypatch.setattr(columns, "CHOICES", 10)
    shops = np.array([f"shop {shop}" for shop in np.random.default_rng(0).integers(0, 120, 300)])
    values = described(shop=shops)["shop"]["values"]
    for level, owner in owners(tickets).items():
        for group in np.unique(owner[owner >= 0]):
            counts = Counter(shops[owner == group])
            best = listed(values["commonest"][level], group)
            assert [count for _, count in best] == sorted(counts.values(), reverse=True)[:4]
            assert all(counts[values["names"][value]] == count for value, count in best)


def test_a_value_is_counted_in_every_cell_or_not_offered(described, tickets, monkeypatch):
    monkeypatch.setattr(columns, "_SHARE_ENTRIES", 100)
    shops, cells = ROWS % 15, tickets.model.load(PLACEMENT).cell
    values = described(shop=[f"shop {shop}" for shop in shops])["shop"]["values"]
    offered = len(values["cells"]["starts"]) - 1
    assert 0 < offered < values["distinct"] == 15
    for value, name in enumerate(values["names"][:offered]):
        own = cells[(shops == int(name.split()[1])) & (cells >= 0)]
        assert dict(listed(values["cells"], value)) == Counter(own.tolist())


def test_columns_that_find_no_room_are_named(written, tickets, monkeypatch):
    monkeypatch.setattr(page, "COLUMN_BYTES", 12_000)
    given = {f"c{at}": ROWS * (at + 0.1) for at in range(40)}
    contents = written(with_columns(tickets, **given))[1]
    assert contents["columns"] and contents["absentColumns"]
    assert [column["name"] for column in contents["columns"]] + contents["absentColumns"] == list(given)
