"""report.html: one file that holds its data, style and script, and may load nothing else."""

import base64
import hashlib
import json
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from textcomb.outputs.report.contents import map_contents, run_contents
from textcomb.outputs.report.samples import sample_contents
from textcomb.outputs.report.sharing import without_rare_words
from textcomb.results.data import ResultData

PAGE_BYTES = 14_000_000
_SCRIPTS = ("elements", "data", "colours", "map", "names", "steering", "search", "panel", "views", "main")


def write_page(result: ResultData, path: Path, texts: bool = True) -> None:
    """With `texts` off, the page holds nothing of any one row."""
    contents = map_contents(result, texts) | run_contents(result, texts)
    if not texts:
        path.write_bytes(_page(without_rare_words(contents, result)))
        return
    # Escapes and other scripts take up to six bytes a character, so the size is known only afterwards.
    for share in (1, 1 / 2, 1 / 4, 1 / 16):
        page = _page(contents | sample_contents(result, contents, share))
        if len(page) <= PAGE_BYTES:
            break
    path.write_bytes(page)


def _page(contents: dict[str, Any]) -> bytes:
    style = _asset("page.css")
    script = '"use strict";\n' + "".join(_asset(f"{name}.js") for name in _SCRIPTS)
    data = json.dumps(
        contents, ensure_ascii=False, separators=(",", ":"), default=lambda array: array.tolist()
    )
    before, after = (
        Template(half).substitute(
            title=escape(contents["title"]),
            style=style,
            style_hash=_hash(style),
            script=script,
            script_hash=_hash(script),
        )
        for half in _asset("page.html").split("$data")
    )
    # Only "<" can end a script element or change how it is read.
    return (
        before.encode(errors="replace")
        + data.encode(errors="replace").replace(b"<", rb"\u003c")
        + after.encode()
    )


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def _hash(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
