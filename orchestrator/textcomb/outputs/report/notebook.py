"""How a result shows in a notebook: the picture and the largest clusters, without any script."""

import base64
import io
from html import escape

from textcomb.outputs.report.picture import counted, write_picture
from textcomb.results.data import ResultData
from textcomb.results.tables import excerpt

_LISTED = 25


def html(result: ResultData) -> str:
    picture, clusters = io.BytesIO(), result.clusters
    write_picture(result, picture)
    rows = [_row("th", ["cluster", "name", "size", "example"])] + [
        _row("td", [str(row["cluster"]), row["name"], f"{row['size']:,}", excerpt(row["example"], 120)])
        for row in clusters.slice(0, _LISTED).to_pylist()
    ]
    rest = f"<code>.clusters</code> has all {len(clusters):,}. " if len(clusters) > _LISTED else ""
    # The classes keep MathJax from reading the text between two dollar signs as a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f'<img alt="A map of {counted(len(clusters), "cluster")}" style="max-width:min(100%,900px)" '
        f'src="data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}">'
        f"<table>{''.join(rows)}</table>"
        f'<p>{rest}<code>.save("out")</code> writes out/report.html, a map to explore.</p></div>'
    )


def _row(tag: str, cells: list[str]) -> str:
    return (
        "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells) + "</tr>"
    )
