"""The served page in real browsers."""

import numpy as np

import textcomb
from tests.outputs.reader import tour
from tests.outputs.test_search import check_queries, searched  # noqa: F401
from tests.server.conftest import serving


def stored(server):
    return textcomb.load(server.folder)


def test_search_over_all_rows_finds_what_the_file_finds(tabs, searched, tmp_path):  # noqa: F811
    with serving(searched, tmp_path / "out") as server:
        check_queries(tab := tabs(server.address), searched)
        tab.goto("about:blank")


def test_every_view_works_and_every_edit_by_mouse(server, tabs, tickets):
    tab = tabs(server.address)
    assert "Closest neighbours" in tour(tab)
    names = [item.name for item in tickets.describe()]
    tab.goto(server.address + "#open=cluster:0")

    tab.click(".actions button", "Rename")
    tab.fill("dialog input", "<b>Mine</b>")
    tab.click("dialog .main")
    assert tab.text("#panel h2") == stored(server).describe()[0].name == "<b>Mine</b>"

    tab.click(".actions button", "Merge")
    for name in names[2], names[4]:
        tab.click(".choices label", name)
    tab.click("dialog .main")
    assert stored(server).sizes[0] == tickets.sizes[[0, 2, 4]].sum()
    assert "4 clusters" in tab.text("#summary")

    tab.click(".all li:nth-child(1) input")
    tab.click(".all li:nth-child(2) input")
    rows = tab.run("[...selected]")
    tab.click("#selection button", "Move")
    tab.click(".choices label", names[1])
    tab.click("dialog .main")
    assert stored(server).groups()[rows].tolist() == [1, 1]

    tab.click(".actions button", "Ignore")
    assert stored(server).ignored == [0]
    tab.click(".actions button", "Count again")
    tab.click(".actions button", "Split")
    tab.click("dialog .main")
    assert len(stored(server).clusters) == len(tab.texts(".overview .item")) == 5

    for _ in range(6):
        tab.click("#undo")
    assert stored(server).documents.equals(tickets.documents)
    assert tab.run("document.getElementById('undo').disabled")


def test_every_edit_by_keyboard(server, tabs, tickets):
    tab = tabs(server.address + "#open=cluster:1")
    tab.press("r", *"Mine", "Enter")
    tab.press("m", "3", "Enter")
    tab.press("i")
    assert (stored(server).describe()[1].name, stored(server).sizes[3], stored(server).ignored) == (
        "Mine",
        0,
        [1],
    )
    tab.press("Control+z", "s", "3", "Enter")
    assert (len(stored(server).clusters), stored(server).ignored) == (7, [])

    tab.press("/", *"parcel")
    rows = [row for row, text in enumerate(tickets.texts.to_pylist()) if "parcel" in text.lower()]
    tab.run("document.getElementById('panel').focus()")
    tab.press("v", *"Mine", "Enter")
    assert set(stored(server).groups()[rows]) == {1}

    tab.goto(server.address + f"#open=text:{rows[0]}")
    tab.press("v", "Escape")
    assert tab.text("#panel h2").startswith("Text")
    tab.press("v", "0", "Enter")
    assert stored(server).groups()[rows[0]] == 0


def test_two_tabs_and_a_command_lose_nothing(server, tabs, command):
    one, other = tabs(server.address + "#open=cluster:0"), tabs(server.address + "#open=cluster:1")
    other.press("r", *"B")  # the dialog stays open while the folder changes
    one.press("r", *"A", "Enter")
    other.press("Enter")
    assert [item.name for item in stored(server).describe()[:2]] == ["A", "B"]

    one.press("r", *"C")
    command("edit", server.folder, "merge", 2, 0)
    one.press("Enter")
    assert "changed in another tab or by a command" in one.text("#message")
    one.faults.clear()  # Chromium logs the refusal
    assert [edit.action for edit in stored(server).edits] == ["rename", "rename", "merge"]
    other.run("void dispatchEvent(new Event('focus'))")
    other.wait_for("document.getElementById('summary').textContent.includes('5 clusters')")
    assert np.count_nonzero(stored(server).sizes) == 5

    server.stop()
    other.run("void go({ q: 'parcel' })")
    other.settle()
    assert "The server does not answer" in other.text("#message")
    for tab in one, other:
        tab.goto("about:blank")
        tab.faults.clear()
