"""report.html in a real browser."""

import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import textcomb
from textcomb.outputs.report import samples
from textcomb.outputs.report.page import write_page
from textcomb.results.given_names import GivenName
from textcomb_workers.map.data import MAP, PLACEMENT, REGIONS

HOSTILE = '</script><!--<script><img src=x onerror="document.title=1337">$data'


def lit_cells(page):
    return set(
        page.eval_on_selector_all('#cells path:not([fill="#eff1f4"])', "all => all.map(p => +p.dataset.cell)")
    )


def click_cell(page, cell):
    """Near its top corner, where no name covers it."""
    box = page.locator(f'[data-cell="{cell}"]').bounding_box()
    for down in (0.15, 0.85, 0.5):
        point = box["x"] + box["width"] / 2, box["y"] + box["height"] * down
        if page.evaluate("point => document.elementFromPoint(...point).dataset.cell", point) == str(cell):
            return page.mouse.click(*point)
    pytest.fail(f"cell {cell} is covered")


def tour(page):
    """Visit every level, colouring and view, and give all the text seen."""
    seen = []
    for level in page.locator("#levels button:visible").all():
        level.click()
    for option in range(page.locator("#colour option").count()):
        page.select_option("#colour", index=option)
        seen.append(page.inner_text("body"))
    for _ in range(2):  # a group, then a text
        for item in page.locator("#panel .groups:not(.parts) .item, #panel .texts .item").all()[:1]:
            item.click()
            seen.append(page.inner_text("body"))
    for tab in page.locator("#tabs button").all()[::-1]:
        tab.click()
        seen.append(page.inner_text("body"))
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    text = "\n".join(seen)
    assert not re.search(r"\b(undefined|NaN|null|Infinity)\b|\[object", text)
    return text


def test_every_cluster_is_named_on_the_map_and_listed_with_its_size(show, tickets):
    page = show(tickets)
    expect(page.locator("#cells path")).to_have_count(len(tickets.model.load(MAP).hits))
    for row in tickets.clusters.to_pylist():
        expect(page.locator(f'[data-group="{row["cluster"]}"]')).to_contain_text(
            row["name"].split()[0].strip(",")
        )
        expect(page.locator("#panel .item", has_text=row["name"])).to_contain_text(str(row["size"]))
    page.get_by_role("button", name="Fine").click()
    expect(page.locator("#panel .item")).to_have_count(len(tickets.describe("fine")))


def test_a_cluster_shows_its_terms_and_a_text_its_neighbours(show, tickets):
    page, cluster = show(tickets), tickets.describe()[2]
    page.locator('[data-group="2"] tspan').first.click()
    expect(page.locator("#panel h2")).to_have_text(cluster.name)
    expect(page.locator(".chips button")).to_have_text(cluster.terms)
    page.locator("#panel .texts .item").first.click()
    row = cluster.typical[0]
    expect(page.locator(".whole-text")).to_have_text(tickets.texts[row].as_py())
    closest = [pair["neighbour"] for pair in tickets.neighbours.to_pylist() if pair["row"] == row][:5]
    expect(page.locator("#panel .clamp")).to_have_text(tickets.texts.take(closest).to_pylist())
    page.get_by_role("button", name="Back").first.click()
    expect(page.locator("#panel h2")).to_have_text(cluster.name)


def test_the_way_back_from_a_finer_group_restores_the_level(show, tickets):
    page = show(tickets)
    page.locator("#panel .item").first.click()
    page.locator(".parts .item").first.click()
    expect(page.locator("#panel")).to_contain_text("fine group")
    page.keyboard.press("Escape")
    expect(page.locator("#panel h2")).to_have_text(tickets.describe()[0].name)


def test_a_cell_shows_exactly_its_texts(show, tickets):
    page, cells = show(tickets), tickets.model.load(PLACEMENT).cell
    cell = int(cells[cells >= 0][0])
    click_cell(page, cell)
    shown = page.locator("#panel .clamp").all_text_contents()
    assert sorted(shown) == sorted(tickets.texts.take(np.flatnonzero(cells == cell)).to_pylist())


def test_search_lights_the_cells_of_its_matches_whatever_the_case_and_accents(show, tickets):
    page, texts = show(tickets), tickets.texts.to_pylist()
    for query, written in (
        ("PAYPAL", "paypal"),
        ("zoe", "zoë"),
        ('"money back"', "money back"),
        ("(x[", "(x["),
    ):
        rows = [row for row, text in enumerate(texts) if written in text.lower()]
        page.fill("#search", query)
        expect(page.locator("#panel h2")).to_contain_text(query)
        expect(page.locator("#panel .texts .item")).to_have_count(len(rows))
        assert lit_cells(page) == set(tickets.model.load(PLACEMENT).cell[rows].tolist())


def test_columns_colour_the_map(show, tickets, ticket_rows):
    page, cells = show(tickets), tickets.model.load(PLACEMENT).cell
    options = ["Cluster", "Density", "Distance (U-matrix)", "topic", "channel", "hours", "opened", "customer"]
    expect(page.locator("#colour option")).to_have_text(options)
    page.select_option("#colour", label="Density")
    assert lit_cells(page) == set(cells[cells >= 0].tolist())
    page.select_option("#colour", label="opened")
    expect(page.locator("#legend")).to_contain_text("2024-03-")

    cell = int(cells[cells >= 0][0])
    members = [ticket_rows[row] for row in np.flatnonzero(cells == cell)]
    page.select_option("#colour", label="hours")
    click_cell(page, cell)
    mean = np.mean([float(row["hours"]) for row in members if row["hours"] != "N/A"])
    shown = page.locator("h3:text('Mean hours') + p").inner_text()
    assert float(shown) == pytest.approx(mean, rel=0.01)

    page.select_option("#colour", label="topic")
    page.locator("#legend button", has_text="refund").click()
    fills = page.eval_on_selector_all("#cells path", "all => all.map(p => p.getAttribute('fill'))")
    some = {cell for cell, fill in enumerate(fills) if fill not in ("#eff1f4", "rgb(247,251,220)")}
    assert some == {cells[at] for at, row in enumerate(ticket_rows) if row["topic"] == "refund"}


def test_the_wheel_zooms_about_the_pointer_and_a_drag_pans_without_clicking(show, tickets):
    page = show(tickets)
    hexagon = page.locator(f'[data-cell="{len(tickets.model.load(MAP).hits) // 2 + 4}"]')
    whole = hexagon.bounding_box()
    x, y = whole["x"], whole["y"]
    page.mouse.move(x, y)
    for _ in range(3):
        page.mouse.wheel(0, -120)
    expect(page.locator("#names .count").first).to_be_visible()  # close up, cells show their own terms
    page.wait_for_function("() => camera.zoom > 2.4")
    close = hexagon.bounding_box()
    assert close["width"] > 2 * whole["width"]
    assert close["y"] == pytest.approx(y, abs=15)
    page.mouse.down()
    page.mouse.move(x + 40, y, steps=4)
    page.mouse.up()
    assert hexagon.bounding_box()["x"] == pytest.approx(close["x"] + 40, abs=2)
    expect(page.locator("#panel h2")).to_have_text("7 clusters")
    page.click("#zoom-fit")
    assert hexagon.bounding_box() == pytest.approx(whole)


def test_the_keyboard_alone_reaches_a_cell_a_text_and_the_search(show, tickets):
    page = show(tickets)
    press, focused = page.keyboard.press, page.locator(":focus")

    def tab_to(selector):
        for _ in range(40):
            press("Tab")
            if focused.evaluate("(element, selector) => element.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#map")
    press("Enter")
    expect(page.locator("#panel")).to_contain_text(f"cell {tickets.model.load(MAP).hits.argmax()}")
    tab_to(".texts .item")
    press("Enter")
    expect(page.locator("#panel")).to_contain_text("Closest neighbours")
    expect(focused).to_have_id("panel")
    page.focus("#map")
    tips = set()
    for key in "Left", "Up", "Right", "Down":
        press(f"Arrow{key}")
        tips.add(page.get_attribute("#hover", "d"))
        expect(page.locator("#spoken")).to_contain_text(page.inner_text("#tip b"))
    assert len(tips) >= 3
    press("/")
    page.keyboard.type("parcel")
    expect(page.locator("#panel h2")).to_have_text("“parcel”")


def test_the_views_give_the_runs_figures_on_a_narrow_screen(show, tickets):
    page, info = show(tickets), tickets.info
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.locator("#map").bounding_box()["width"] == 360
    seen = tour(page)
    correction = tickets.corrections.to_pylist()[0]
    for expected in (
        f"{info['counts']['duplicates']} duplicates",
        f"{correction['word']} → {correction['correction']}",
        "3 rows with no text",
        "2 rows with only stop words",
        *(
            f"{info['quality'][key]:.3f}"
            for key in ("nmi", "accuracy", "quantisation_error", "topographic_error")
        ),
        f"{info['seconds']['pairs']:.2f} s",
    ):
        assert expected in seen
    page.get_by_role("button", name="Quality").click()
    assert sum(int(count or 0) for count in page.locator("td").all_inner_texts()) == 295


def test_hostile_strings_stay_text(show, run_rows):
    rows = [
        {
            "id": f"{HOSTILE}{at}",
            "text": f"{HOSTILE} {topic} {at // 4}",
            HOSTILE: HOSTILE + topic,
            "__proto__": topic,
        }
        for at, topic in enumerate(["late parcel courier", "refund money bank"] * 12)
    ]
    result = run_rows(rows, "$style &amp; '.csv", label_column=HOSTILE, clusters=2)
    cells = np.flatnonzero(result.model.load(REGIONS).cluster == 0).tolist()
    result = replace(result, given_names=[GivenName(HOSTILE, cells)])
    result.info = result.info | {"input": f"</title>{HOSTILE}", "notes": [HOSTILE]}
    page = show(result)
    expect(page.locator("#panel .item b").first).to_have_text(HOSTILE)
    page.fill("#search", HOSTILE)
    expect(page.locator("#panel h2")).to_contain_text(HOSTILE)
    assert f"id {HOSTILE}" in tour(page)
    assert page.title().startswith(f"</title>{HOSTILE}")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)

    notebook = page.context.new_page()
    notebook.set_content(result._repr_html_())
    assert (notebook.locator("img").count(), notebook.locator("script").count()) == (1, 0)
    assert HOSTILE in notebook.inner_text("table")
    assert notebook.locator("img").evaluate("image => image.naturalWidth") > 0


@pytest.mark.parametrize("texts", [True, False])
@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (["late parcel"], {}),
        (["late parcel"] * 9 + [""], {}),
        (["A 1", "B 2", "the"], {"terms": "chars"}),
        (["late parcel", "money refund"] * 6, {"recipe": "v1"}),
    ],
)
def test_tiny_results_have_a_working_page(show, rows, options, texts):
    result = textcomb.run(rows, **options)
    page = show(result, texts)
    expect(page.locator("#names .count")).to_have_text([str(hits) for hits in result.model.load(MAP).hits])
    assert f"{len(rows)} text" in tour(page)


def test_the_policy_refuses_any_other_script_and_any_fetch(browser, tickets, tmp_path):
    write_page(tickets, tmp_path / "report.html")
    with browser.new_page() as page:
        page.goto((tmp_path / "report.html").as_uri())
        page.evaluate("document.body.append(html('script', {}, 'window.ran = true'))")
        assert page.evaluate("window.ran") is None
        assert page.evaluate("fetch('data:,x').then(() => 'fetched', () => 'refused')") == "refused"


def test_a_sample_is_announced_and_sizes_still_count_every_row(show, tickets, monkeypatch):
    monkeypatch.setattr(samples, "ALL_ROWS", 100)
    monkeypatch.setattr(samples, "SAMPLED_ROWS", 20)
    monkeypatch.setattr(samples, "TEXT_BYTES", 5000)
    page = show(tickets)
    expect(page.locator("#panel .note")).to_have_text(
        re.compile(r"a sample: \d+ of the 300 rows.*cut at \d+ char")
    )
    expect(page.locator("#panel .line").first).to_contain_text(str(tickets.clusters["size"][0]))
    assert "Closest neighbours" in tour(page)


def test_a_page_for_sharing_can_be_explored_and_searched(show, tickets):
    page = show(tickets, texts=False)
    assert "The texts were left out" in tour(page)
    page.fill("#search", "parcel")
    expect(page.locator("#panel .item").first).to_contain_text("parcel")
    assert lit_cells(page)
