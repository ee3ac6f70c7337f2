"""report.html."""

from pathlib import Path
from typing import TYPE_CHECKING

from textcomb.report.picture import counted

if TYPE_CHECKING:
    from textcomb.result import Result


def write_page(result: "Result", path: Path, texts: bool = True) -> None:
    from html import escape

    names = "".join(f"<li>{escape(item.name)}" for item in result.describe())
    title = counted(result.info["counts"]["clusters"], "cluster")
    path.write_text(
        f'<!doctype html><meta charset="utf-8"><h1>{title}</h1><ol start="0">{names}</ol>', "utf-8"
    )
