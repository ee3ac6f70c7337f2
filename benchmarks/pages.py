"""The figures in the docs, which stand between `<!-- NAME -->` and `<!-- /NAME -->`."""

from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"


def _parts(page: str, name: str) -> tuple[str, str, str]:
    before, rest = (DOCS / page).read_text("utf-8").split(f"<!-- {name} -->")
    inside, after = rest.split(f"<!-- /{name} -->")
    return before, inside, after


def read_section(page: str, name: str) -> str:
    return _parts(page, name)[1].strip()


def write_section(page: str, name: str, text: str) -> None:
    before, _, after = _parts(page, name)
    (DOCS / page).write_text(f"{before}<!-- {name} -->\n\n{text.strip()}\n\n<!-- /{name} -->{after}", "utf-8")
