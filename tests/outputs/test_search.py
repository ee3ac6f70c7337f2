"""Search finds what a reader means."""

import re

import pytest

import textcomb
from tests.outputs.reader import cells_of, lit_cells
from textcomb.outputs.report import samples

TEXTS = [
    "I want a refund",
    "Where is my refnud?",
    "Two refunds are late",
    "I lost my card",
    "Lost two cards in Cardiff",
    "I can’t log in, Zoë said",
    "I can't get my money back",
    "Back then the money was fine",
    "My top-up failed in C++",
    "Top the list, then up",
    "我的信用卡丢失了",
    "The parcel is late",
    "KIRMIZI kutu 😡 على الطَّريق",
]
QUERIES = {
    "refund": [0, 1, 2],
    "refnud": [0, 1, 2],
    "REFUNDED": [0, 1, 2],
    "lost cards": [3, 4],
    "lost, card?": [3, 4],
    "can't": [5, 6],
    "can’t": [5, 6],
    "zoe": [5],
    "“money back”": [6],
    "money back": [6, 7],
    "top-up": [8],
    "c++": [8],
    "cardi": [4],
    "car*": [3, 4],
    "信用卡": [10],
    "卡": [10],
    "T11": [11],
    "kırmızı": [12],
    "😡": [12],
    "الطريق": [12],
    "(x[": [],
    "?": [],
}


@pytest.fixture(scope="module")
def searched():
    rows = {"id": [f"T{at}" for at in range(len(TEXTS))], "text": TEXTS}
    return textcomb.run(rows, language="en", corrections={"refnud": "refund"})


def check_queries(tab, result):
    for query, rows in QUERIES.items():
        tab.run("query => go({ q: query })", query)
        tab.settle()
        assert sorted(tab.texts("#panel .all .clamp")) == sorted(TEXTS[row] for row in rows), query
        assert lit_cells(tab) == set(cells_of(result)[rows].tolist()) - {-1}, query
    tab.fill("#search", "refund")
    assert sorted(tab.texts("#panel .all mark")) == ["refnud", "refund", "refunds"]


def test_through_corrections_forms_quotes_and_punctuation(show, searched):
    check_queries(show(searched), searched)


def test_the_counts_of_a_sampled_page_agree(show, tickets, monkeypatch):
    monkeypatch.setattr(samples, "ALL_ROWS", 30)
    tab = show(tickets, address="#q=parcel")
    total = int(re.match(r"(\d+) sampled text", tab.text("#panel h2 + p"))[1])
    assert total == len(tab.texts("#panel .all .item")) > 0
    assert total == sum(map(int, tab.texts(".holders .line > .quiet")))
