"""The page behaves as a web page, by pointer and by keyboard, and opens as it is zoomed."""

from dataclasses import replace

import numpy as np
import pytest

from tests.outputs.reader import cells_of, drawn_fills, point_of
from textcomb_workers.map.data import Regions

SCROLL = "document.getElementById('panel').scrollTop"


def what_shows(tab):
    controls = tab.run("['search', 'colour', 'value'].map(id => document.getElementById(id)?.value)")
    return controls, tab.text("#panel"), tab.texts("#levels [aria-pressed=true]"), point_of(tab, 0)


def test_a_reload_and_a_copied_link_show_the_same(show, tabs, tickets):
    tab = show(tickets)
    tab.click("#levels button", "Fine")
    tab.fill("#search", "refund")
    tab.choose("#colour", "topic")
    tab.choose("#value", "refund")
    assert tab.run("document.getElementById('search').value") == "refund"
    tab.click("#panel .all .item")
    tab.click("#zoom-in")
    *before, point = what_shows(tab)
    tab.reload()
    for again in tab, tabs(tab.run("location.href")):
        *after, moved = what_shows(again)
        assert (after, moved) == (before, pytest.approx(point, abs=1))


def test_back_returns_to_the_place_in_a_list_and_to_another_tab(show, tickets):
    tab = show(tickets, address="#open=cluster:0")
    tab.click(".all + .more")
    tab.click(".all li:last-child .item")
    assert tab.run(SCROLL) == 0
    tab.back()
    assert len(tab.texts(".all .item")) > 30
    assert tab.run(SCROLL) > 1000
    assert tab.run("document.activeElement.matches('.all li:last-child .item')")

    tab.click("#tabs a", "Duplicates")
    tab.click(".cards li:last-child .card .item")
    assert tab.text("#panel h2").startswith("Text")
    tab.click(".trail button", "Back")
    tab.wait_for("document.querySelector('.cards')")
    tab.settle()
    assert tab.run("document.getElementById('main').scrollTop") > 0
    tab.click("#tabs a", "Quality")
    assert tab.run("document.getElementById('main').scrollTop") == 0


def test_clicks_go_from_a_cluster_down_to_a_cell_and_back(show, tickets):
    fine = tickets.groups("fine")[tickets.groups() == 0]
    assert len(set(fine)) > 1
    tab, cell = show(tickets), cells_of(tickets)[tickets.groups() == 0][0]
    tab.run(
        "void document.getElementById('names').style.setProperty('visibility', 'hidden')"
    )  # click cells only
    for expected in "cluster 0", f"fine group {fine[0]}", f"cell {cell}":
        tab.drag(point_of(tab, cell))
        if "cell" in tab.text("#panel h2 + p"):  # close up, a click opens the cell at once
            break
        assert expected in tab.text("#panel h2 + p")
    assert f"cell {cell}" in tab.text("#panel h2 + p")
    tab.click(".trail a", tickets.describe()[0].name)
    assert "cluster 0" in tab.text("#panel h2 + p")


def test_the_wheel_zooms_about_the_pointer_and_a_drag_pans_without_clicking(show, tickets):
    tab = show(tickets)
    cell = tab.run("cellAt([camera.x + 1, camera.y + 1])")
    x, y = whole = point_of(tab, cell)
    for _ in range(3):
        tab.wheel((x, y), -120)
    assert tab.run("camera.zoom") > 2
    assert point_of(tab, cell) == pytest.approx(whole, abs=3)
    tab.drag((x, y), (x + 20, y), (x + 40, y))
    assert point_of(tab, cell)[0] == pytest.approx(x + 40, abs=3)
    assert "fine groups" in tab.text("#panel h2")
    tab.click("#zoom-fit")
    assert (point_of(tab, cell), tab.text("#panel h2")) == (pytest.approx(whole), "7 clusters")


def test_cells_of_large_groups_show_their_own_terms_close_up(show, tickets):
    clusters = tickets.regions()
    tab = show(tickets.regrouped(Regions(clusters, clusters, clusters), []), address="#at=4,4,4")
    cell = tab.run("levels.cell.used.find(cell => inSight(centreOf(cell)))")
    assert tab.texts("#names .count")
    tab.drag(point_of(tab, cell))
    assert f"cell {cell}" in tab.text("#panel h2 + p")
    assert tab.texts(".chips a")[0][:8] in "".join(tab.texts("#names .cell"))


def test_the_keyboard_alone_reaches_a_cluster_a_text_and_the_search(show, tickets):
    tab = show(tickets)

    def tab_to(selector):
        for _ in range(60):
            tab.press("Tab")
            if tab.run("css => document.activeElement.matches(css)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#map")
    tab.press(*["ArrowLeft"] * 3, "ArrowUp")
    assert tab.text("#tip b") in tab.text("#spoken")
    cell = tab.run("cursor")
    tab.press("+", "+", "+", "+")
    assert tab.run("[cursor, inSight(centreOf(cursor))]") == [cell, True]
    tab.press("0", "Enter")
    assert f"cluster {tickets.regions()[cell]}" in tab.text("#panel h2 + p")
    tab_to(".texts .item")
    tab.press("Enter")
    assert "Closest neighbours" in tab.text("#panel")
    assert tab.run("document.activeElement.id") == "panel"
    tab.press("Escape")
    tab.wait_for("document.querySelector('.chips')")
    tab.press("/", *"parcel")
    assert (tab.text("#panel h2"), tab.run("camera.zoom")) == ("“parcel”", 1)  # so no match is out of sight


def test_a_loosely_held_cluster_is_grey_and_says_so(show, tickets):
    described = [replace(item, loose=number == 0) for number, item in enumerate(tickets.describe())]
    tab = show(replace(tickets, described={"cluster": described}))
    colours = np.array([list(bytes.fromhex(fill[1:])) for fill in drawn_fills(tab)])
    vividness, is_loose = np.ptp(colours, axis=1), tickets.regions() == 0
    assert vividness[is_loose].mean() < 0.6 * vividness[~is_loose].mean()
    assert len(tab.texts("#names .loose")) == 1 and "Loosely held" in tab.text("#legend")
    assert tab.texts("#panel .name i") == [described[0].name]


def test_an_ignored_cluster_is_in_no_count_and_a_phrase_is_quoted_once(show, tickets):
    tab = show(tickets.ignore(1))
    assert "Clusters6" in tab.texts("#levels button") and tab.text("#panel h2") == "6 clusters"
    tab.fill("#search", '"full refund"')
    assert tab.text("#panel h2") == '"full refund"'
