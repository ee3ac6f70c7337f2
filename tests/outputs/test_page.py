"""report.html in real browsers: what it shows."""

import re

import numpy as np
import pytest

import textcomb
from tests.outputs.conftest import with_columns
from tests.outputs.reader import BLANK, cells_of, drawn_fills, lit_cells, tour
from textcomb.outputs.report import samples
from textcomb.outputs.report.page import write_page
from textcomb_workers.map.data import MAP

HOSTILE = '</script><!--<script><img src=x onerror="document.title=1337">$data'


def test_every_cluster_is_named_on_the_map_and_listed_with_its_size(show, tickets):
    tab = show(tickets)
    for row in tickets.clusters.to_pylist():
        [label] = tab.texts(f'[data-open="cluster:{row["cluster"]}"]')
        assert label.startswith(row["name"].split()[0].strip(","))
        assert f"{row['name']}{row['size']}" in tab.texts("#panel .line")
    tab.click("#levels button", "Fine")
    assert len(tab.texts("#panel .item")) == len(tickets.describe("fine"))


def test_a_cluster_shows_its_terms_and_a_text_its_columns_and_neighbours(show, tickets, ticket_rows):
    tab, cluster = show(tickets), tickets.describe()[2]
    tab.click('[data-open="cluster:2"] tspan')
    assert (tab.text("#panel h2"), tab.texts(".chips a")) == (cluster.name, cluster.terms)
    tab.click("#panel .typical .item")
    row = cluster.typical[0]
    assert tab.text(".whole-text") == tickets.texts[row].as_py()
    others = {name: value for name, value in ticket_rows[row].items() if name not in ("id", "text")}
    assert dict(zip(tab.texts(".values dt"), tab.texts(".values dd"), strict=True)) == others
    closest = [pair["neighbour"] for pair in tickets.neighbours.to_pylist() if pair["row"] == row][:5]
    assert tab.texts("#panel .clamp") == tickets.texts.take(closest).to_pylist()


def test_a_cell_shows_exactly_its_texts_and_their_mean(show, tickets, ticket_rows):
    cell = np.bincount(cells_of(tickets) + 1)[1:].argmax()
    tab, rows = (
        show(tickets, address=f"#open=cell:{cell}&colour=column:hours"),
        np.flatnonzero(cells_of(tickets) == cell),
    )
    assert sorted(tab.texts("#panel .all .clamp")) == sorted(tickets.texts.take(rows).to_pylist())
    mean = np.mean([float(ticket_rows[row]["hours"]) for row in rows if row != 7])
    assert float(tab.text(".mean").split()[1]) == pytest.approx(mean, rel=0.01)


def test_columns_colour_the_map(show, tickets, ticket_rows):
    tab, cells = show(tickets), cells_of(tickets)
    options = ["Cluster", "Density", "Distance (U-matrix)", "topic", "channel", "hours", "opened", "customer"]
    assert tab.texts("#colour option") == options
    tab.choose("#colour", "Density")
    assert lit_cells(tab) == set(cells[cells >= 0].tolist())
    tab.choose("#colour", "opened")
    assert "2024-03-" in tab.text("#legend")
    tab.choose("#colour", "hours")
    assert "1 of its values, such as 'N/A', are not numbers" in tab.text("#legend")
    tab.choose("#colour", "topic")
    tab.click("#legend a", "refund")
    some = {cell for cell, fill in enumerate(drawn_fills(tab)) if fill not in (BLANK, "#f7fbdc")}
    assert some == {cells[at] for at, row in enumerate(ticket_rows) if row["topic"] == "refund"}


def test_small_rates_and_units_show_and_twelve_values_each_have_a_colour(show, tickets):
    rows = np.arange(300)
    countries = [f"country {letter}" for letter in "abcdefghijkl"] * 25
    tab = show(
        with_columns(tickets, rate=["0.0003"] * 300, price=["$10.75"] * 300, country=countries, n=rows)
    )
    for column, shown in ("rate", "0.0003"), ("price", "$10.8"):
        tab.choose("#colour", column)
        assert shown in tab.text("#legend")
    tab.choose("#colour", "country")
    assert sorted(tab.texts("#legend a")) == sorted(set(countries))
    assert (
        tab.run(
            "new Set([...document.querySelectorAll('#legend .swatch')].map(one => one.style.background)).size"
        )
        == 12
    )


def test_the_views_give_the_runs_figures_on_a_narrow_screen(show, tickets):
    tab, info = show(tickets), tickets.info
    tab.resize(360, 700)
    assert tab.run("board.clientWidth === document.documentElement.clientWidth")
    seen, correction = tour(tab), tickets.corrections.to_pylist()[0]
    for expected in (
        f"{info['counts']['duplicates']} duplicates",
        f"{correction['word']} → {correction['correction']}",
        f"{info['counts']['empty']} rows with no text",
        *(
            f"{info['quality'][key]:.3f}"
            for key in ("nmi", "accuracy", "quantisation_error", "topographic_error")
        ),
        f"{info['seconds']['pairs']:.2f} s",
    ):
        assert expected in seen
    tab.choose("#colour", "opened")
    tops = tab.run(
        "[...document.querySelectorAll('.scale > *')].map(one => one.offsetTop + one.offsetHeight / 2)"
    )
    assert max(tops) - min(tops) < 3  # the scale's ends stay beside it
    tab.click("#tabs a", "Quality")
    assert sum(int(count or 0) for count in tab.texts("td")) == sum(
        map(sum, info["quality"]["confusion"]["counts"])
    )


def test_quality_says_what_chance_scores(written, run_rows, ticket_rows):
    labels = np.random.default_rng(1).integers(0, 20, 300)
    rows = [row | {"topic": f"t{label}"} for row, label in zip(ticket_rows, labels, strict=True)]
    quality = written(run_rows(rows, label_column="topic", clusters=20))[1]["quality"]
    assert quality["chance"] == pytest.approx(quality["nmi"], abs=0.04)
    assert quality["chance"] > 0.15


def test_chinese_headings_stand_upright_and_hebrew_corrections_read_forwards(show, run_rows):
    rows = [{"text": text, "kind": text[:2]} for text in ["信用卡丢失", "שלומ parcel"] * 6]
    result = run_rows(rows, label_column="kind", clusters=2, language="en", corrections={"שלומ": "שלום"})
    tab = show(result, address="#view=quality")
    style = "name => getComputedStyle(document.querySelector('thead span'))[name]"
    assert [tab.run(style, name) for name in ("rotate", "writingMode")] == ["none", "vertical-rl"]
    tab.click("#tabs a", "Corrections")
    assert tab.texts(".pairs bdi") == ["שלומ", "שלום"]
    wrong, right = tab.run(
        "[...document.querySelectorAll('.pairs bdi')].map(one => one.getBoundingClientRect().x)"
    )
    assert wrong < right


def test_hostile_strings_stay_text(show, run_rows):
    rows = [
        {
            "id": f"{HOSTILE}{at}",
            "text": f"{HOSTILE} {topic} {at // 4}",
            HOSTILE: HOSTILE + topic,
            "__proto__": topic,
            "$": "$",
        }
        for at, topic in enumerate(["late parcel courier", "refund money bank"] * 12)
    ]
    result = run_rows(rows, "$style &amp; '.csv", label_column=HOSTILE, clusters=2, clean=False).rename(
        0, HOSTILE
    )
    result.info = result.info | {"input": f"</title>{HOSTILE}", "notes": [HOSTILE]}
    tab = show(result)
    assert tab.run("document.title").startswith(f"</title>{HOSTILE}")
    assert HOSTILE in tab.texts("#panel .item .name")
    tab.fill("#search", HOSTILE)
    assert HOSTILE in tab.text("#panel h2")
    assert f"id {HOSTILE}" in tour(tab)
    assert tab.run("[document.images.length, document.scripts.length]") == [0, 2]
    for address in (
        "view=__proto__",
        "open=constructor:1",
        "open=text:999",
        "colour=column:x&level=cell&at=x,1e999,-4",
    ):
        tab.run("address => (location.hash = address)", address)
        tab.settle()
        assert tab.text("#panel h2") and not tab.text("#message")


def test_a_notebook_shows_hostile_names_as_text(browser, tickets):
    with browser.new_page() as notebook:
        notebook.set_content(tickets.rename(0, HOSTILE)._repr_html_())
        assert (notebook.locator("img").count(), notebook.locator("script").count()) == (1, 0)
        assert HOSTILE in notebook.inner_text("table")
        assert notebook.locator("img").evaluate("image => image.naturalWidth") > 0


@pytest.mark.parametrize(
    ("rows", "options", "texts"),
    [
        (["late parcel"], {}, True),
        (["late parcel"] * 9 + [""], {}, False),
        (["A 1", "B 2", "the"], {"terms": "chars"}, False),
        (["late parcel", "money refund"] * 6, {"recipe": "v1"}, True),
    ],
)
def test_tiny_results_have_a_working_page(show, rows, options, texts):
    result = textcomb.run(rows, **options)
    tab = show(result, texts)
    assert tab.texts("#names .count") == [str(hits) for hits in result.model.load(MAP).hits]
    assert f"{len(rows)} text" in tour(tab)


def test_the_policy_refuses_any_other_script_and_any_fetch(show, tickets):
    tab = show(tickets)
    tab.run("document.body.append(html('script', {}, 'window.ran = true'))")
    assert tab.run("window.ran") is None
    assert tab.run("fetch('data:,x').then(() => 'fetched', () => 'refused')") == "refused"
    tab.settle()
    tab.faults.clear()


def test_the_page_asks_for_nothing_but_itself(browser, tickets, tmp_path):
    write_page(tickets, path := tmp_path / "report.html")
    with browser.new_page(offline=True) as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(path.as_uri())
        page.click("#panel .item")
    assert asked == [path.as_uri()]


def test_a_sample_is_announced_and_sizes_still_count_every_row(show, tickets, monkeypatch):
    monkeypatch.setattr(samples, "ALL_ROWS", 100)
    monkeypatch.setattr(samples, "TEXT_SHARE", 0.0003)
    tab = show(tickets)
    assert re.search(r"holds 100 of the 300 texts.*cut at \d+ char", tab.text("#panel .note"))
    assert tab.texts("#panel .line")[0].endswith(str(tickets.clusters["size"][0]))
    assert "Closest neighbours" in tour(tab)


def test_a_page_for_sharing_can_be_explored_and_searched(show, tickets):
    tab = show(tickets, texts=False)
    assert "The texts were left out" in tour(tab)
    tab.choose("#colour", "Cluster")
    tab.fill("#search", "parcels")
    assert "parcel" in tab.text("#panel .item")
    assert lit_cells(tab)


def test_search_finds_a_name_that_the_user_gave(show, tickets):
    tab = show(tickets.rename(3, "Zebra queue"))
    tab.fill("#search", "zebra")
    assert lit_cells(tab) == set(np.flatnonzero(tickets.regions() == 3).tolist())
    tab.click("#panel .subjects .item")
    assert tab.text("#panel h2") == "Zebra queue"
    tab.fill("#search", "zebra crossing")
    assert tab.texts("#panel .related .name") == ["Zebra queue"]


def test_an_edited_map_shows_its_gaps_and_keeps_ignored_texts_out_of_the_figures(show, written, tickets):
    result = tickets.merge(1, 6).merge(0, 2).ignore(3)
    tab, ignored = show(result), result.regions() == 3
    assert tab.text("#summary") == f"{result.info['counts']['ok']} of 300 texts in 4 clusters"
    assert sorted(tab.texts(".overview .name")) == sorted(result.clusters["name"].to_pylist())
    assert tab.texts(".ignored .name") == [result.describe()[3].name]
    for colouring in "Cluster", "Density", "hours", "channel":
        tab.choose("#colour", colouring)
        assert not ignored[list(lit_cells(tab))].any()
    channel = next(column for column in written(result)[1]["columns"] if column["name"] == "channel")
    assert channel["values"]["totals"].sum() == result.info["counts"]["ok"]
    tour(tab)


def test_the_run_tab_words_every_phase(show, run_rows, ticket_rows):
    vectors = np.random.default_rng(0).normal(size=(len(ticket_rows), 8))
    result = run_rows(ticket_rows, embeddings=vectors)
    assert "embed" in result.info["seconds"]
    tab = show(result, address="#view=run")
    assert "Embed the texts" in tab.texts("#view .name")
    assert not set(tab.texts("#view .name")) & result.info["seconds"].keys()
