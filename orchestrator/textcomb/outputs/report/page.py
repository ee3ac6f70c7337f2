"""The page: one HTML document that holds its data, style and script, and may load nothing else."""

import base64
import hashlib
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from textcomb.outputs.report.columns import describe_column, other_columns
from textcomb.outputs.report.contents import contents_of
from textcomb.outputs.report.forms import word_forms
from textcomb.outputs.report.groups import Groups, all_levels
from textcomb.outputs.report.layout import Grid
from textcomb.outputs.report.packing import pack
from textcomb.outputs.report.samples import sample_contents
from textcomb.outputs.report.sharing import without_rare_words
from textcomb.outputs.report.trends import trend_tables
from textcomb.results.data import ResultData

PAGE_BYTES = 14_000_000
COLUMN_BYTES = 4_000_000
MOST_COLUMNS = 100
_SCRIPTS = (
    *("elements", "data", "search", "sources", "address"),
    *("map/colours", "map/camera", "map/canvas", "map/names", "map/steering"),
    *("panel/texts", "panel/groups", "panel/panel", "editing"),
    *("views/charts", "views/themes", "views/trends"),  # the views come in the order of their tabs
    *("views/duplicates", "views/corrections", "views/left-out", "views/quality", "views/run"),
    "main",
)


def write_page(result: ResultData, path: Path, texts: bool = True) -> None:
    """report.html. With `texts` off it is for sharing, and holds nothing of any one row."""
    levels, grid = all_levels(result), Grid.of_map(result)
    if not texts:
        levels = without_rare_words(levels, result)
    contents = contents_of(result, levels, grid, shared=not texts) | _columns(result, levels, grid, not texts)
    contents |= trend_tables(result, contents["columns"], shared=not texts)
    wording = [
        text for level in contents["levels"].values() for text in level.get("names", []) + level["terms"]
    ]
    if not texts:
        path.write_bytes(page_of(contents | {"forms": word_forms(wording, result, corrected=False)}))
        return
    # Escapes and other scripts take up to six bytes a character, so the size is known only afterwards.
    room = PAGE_BYTES - len(pack(contents))
    for share in (1, 3 / 4, 1 / 2, 1 / 4, 1 / 16):
        held = sample_contents(result, levels, contents, room * share, share)
        forms = word_forms(wording + held["texts"], result, corrected=True)
        page = page_of(contents | {"held": held, "forms": forms})
        if len(page) <= PAGE_BYTES:
            break
    path.write_bytes(page)


def _columns(result: ResultData, levels: dict[str, Groups], grid: Grid, shared: bool) -> dict[str, Any]:
    """As many columns as there is room for, and the names of the rest."""
    columns, names, room = list[dict[str, Any]](), other_columns(result), COLUMN_BYTES
    while names and len(columns) < MOST_COLUMNS:
        if column := describe_column(result, names[0], levels, grid, shared):
            if (room := room - len(pack(column))) < 0:
                break
            columns.append(column)
        del names[0]
    return {"columns": columns, "absentColumns": names}


def page_of(contents: dict[str, Any], served: bool = False) -> bytes:
    """A `served` page may also ask the server that it came from."""
    style = _asset("page.css")
    script = '"use strict";\n' + "".join(_asset(f"{name}.js") for name in _SCRIPTS)
    policy = f"script-src 'sha256-{_hash(script)}'; style-src 'sha256-{_hash(style)}'"
    policy += "; connect-src 'self'" * served
    before, after = (
        Template(half).substitute(title=escape(contents["title"]), style=style, script=script, policy=policy)
        for half in _asset("page.html").split("$data")
    )
    return before.encode(errors="replace") + pack(contents) + after.encode()


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", *name.split("/")).read_text("utf-8")


def _hash(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
