"""Themes in the workbook and on the page."""

import zipfile

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from tests.outputs.conftest import with_columns

EVIL = '=HYPERLINK("x")<b>'
THEMES = {"Refunds": "refund, money back", EVIL: "password", "<r>Aliens</r>": "ufo"}


@pytest.fixture(scope="module")
def rated(tickets):
    tagged = tickets.tag(THEMES)
    rows = np.array([tag["row"] for tag in tagged.themes.to_pylist() if tag["theme"] == "Refunds"])
    stars = np.arange(300) % 2 + 4
    stars[rows] -= 3
    return with_columns(
        tagged,
        stars=["N/A", *(f"{count} stars" for count in stars[1:])],
        **{"shop [a/b]": np.where(np.arange(300) % 3, "north", "=1+1"), "order_id": np.arange(300)},
    ), stars


def sheets_of(path):
    book = CalamineWorkbook.from_path(path)
    sheets = {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names
    }
    return {name: [dict(zip(rows[0], row, strict=True)) for row in rows[1:]] for name, rows in sheets.items()}


def test_the_workbook_says_which_themes_are_rated_lowest_with_quotes(rated, command, tmp_path):
    result, stars = rated
    result.save(tmp_path / "out")
    assert command("export", tmp_path / "out", "-o", tmp_path / "all.xlsx").code == 0
    sheets = sheets_of(tmp_path / "all.xlsx")
    crossed = ["", " by stars", " by shop  a b"]
    assert [*sheets] == ["Rows", *(kind + by for kind in ("Themes", "Clusters") for by in crossed)]
    assert len(sheets["Rows"]) == 300

    rows = [at for at, row in enumerate(sheets["Rows"]) if "Refunds" in row["themes"]]
    known, lowest = stars[[row for row in rows if row]], sheets["Themes by stars"][0]
    assert (lowest["theme"], lowest["texts"]) == ("Refunds", len(known))
    assert lowest["mean stars"] == pytest.approx(known.mean())
    assert lowest["stars: 1 stars"] == (known == 1).sum() and lowest["% of stars: 1 stars"] == 1
    texts = {f"[1] {' '.join(result.texts[row].as_py().split())}" for row in rows if stars[row] == 1}
    assert len({lowest[f"quote, lowest stars ({at})"] for at in (1, 2, 3)} & texts) == 3

    summary = {row["theme"]: row for row in sheets["Themes"]}
    assert summary.keys() == {*THEMES, "(no theme)", "(all texts)"}
    assert summary["Refunds"]["share"] == pytest.approx(len(rows) / result.info["counts"]["ok"])
    assert summary["<r>Aliens</r>"]["texts"] == 0
    assert [row["texts"] for row in sheets["Clusters"][:-1]] == sorted(result.sizes, reverse=True)
    with zipfile.ZipFile(tmp_path / "all.xlsx") as parts:
        assert not any(b"<f>" in parts.read(name) for name in parts.namelist())


def test_an_ignored_clusters_texts_are_in_no_count(tickets):
    result, groups = tickets.tag(THEMES), tickets.groups()
    ignored = int(np.bincount(groups[result.themes["row"].to_numpy()]).argmax())
    tables = result.ignore(ignored).summaries()
    *themes, _, everything = tables["Themes"]["texts"].to_pylist()
    assert sum(themes) == (groups[result.themes["row"].to_numpy()] != ignored).sum()
    assert everything == tables["Clusters"]["texts"][-1].as_py() == (~np.isin(groups, [-1, ignored])).sum()


def test_the_page_lists_the_themes_and_opens_one(show, rated):
    summary = rated[0].summaries()["Themes"].to_pylist()
    tab = show(rated[0], address="#view=themes")
    assert tab.texts(".themes .name") == [row["theme"] for row in summary[:-1]]
    assert tab.texts(".themes .quiet")[0].startswith(f"{summary[0]['texts']} texts")
    assert summary[0]["quote (1)"] in tab.text(".themes") and "Found nothing" in tab.text(".themes")
    tab = show(rated[0], address="#view=themes&theme=Refunds")
    assert "refund" in tab.text(".texts.theme").lower()


def test_a_page_for_sharing_has_no_quotes_and_no_small_counts(written, tickets):
    tagged = tickets.tag([{"theme": "few", "example": tickets.texts[0].as_py()}, {"theme": "refund"}])
    few = tagged.themes["theme"].to_pylist().count("few")
    themes = {theme["name"]: theme for theme in written(tagged, texts=False)[1]["themes"]}
    assert themes["few"]["size"] == (few if few >= 5 else -1)
    assert not any(theme["quotes"] or theme["means"] or len(theme["rows"]) for theme in themes.values())
    assert all(count >= 5 for theme in themes.values() for _, count in theme["clusters"])
