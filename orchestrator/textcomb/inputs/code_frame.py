"""A table of themes, with their keywords and examples, as people type and save one."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from textcomb.inputs.edited import read_small_table
from textcomb.inputs.memory import memory_tables
from textcomb.inputs.source import ReadOptions, as_text, join_batches
from textcomb.inputs.tables.delimited import ExtraCells
from textcomb_workers.errors import InputError

MOST_THEMES, MOST_KEYWORDS, MOST_EXAMPLES = 1000, 20_000, 20_000
# The headers of each role, the likeliest first. They may be plural, or numbered as in "Example 2".
HEADERS = {
    "theme": ("theme", "theme name", "topic", "label", "category", "categorie", "tag", "code", "name"),
    "keywords": ("keyword", "key word", "term", "search term", "word", "phrase", "synonym"),
    "example": ("example", "example text", "example quote", "text", "quote", "verbatim"),
}
_BETWEEN_KEYWORDS = re.compile(r"[,;|\n\r\t，、；،]| OR ")
_AROUND_KEYWORD = " \"“”„'‘’«»[]•"
_FILLERS = '-=_`"〃 '  # a cell of only these is a ditto mark, or a line between parts
_LAYOUT = "Give it a header row with `theme`, and one or both of `keywords` and `example`."


class Theme(NamedTuple):
    name: str
    keywords: list[str]
    examples: list[str]


def read_themes(given: Any) -> list[Theme]:
    """From a file, a table in memory, or `{theme: keywords}`. A name alone is its own keyword."""
    source = str(given) if isinstance(given, str | os.PathLike) else "The table of themes"
    themes: dict[str, Theme] = {}
    theme = None
    for name, keywords, examples in _rows(_columns(given), source):
        if name.strip(_FILLERS):  # a blank or merged cell continues the theme above it
            theme = themes.setdefault(name.casefold(), Theme(name, [], []))
        elif not theme and (keywords or examples):
            raise InputError(
                f"{source} has no theme for {[*keywords, *examples][0][:60]!r}. Name it in that row."
            )
        if theme:
            theme.keywords.extend(keywords)
            theme.examples.extend(examples)
    found = []
    for name, keywords, examples in themes.values():
        keywords = keywords if keywords or examples else [name]
        found.append(Theme(name, list(dict.fromkeys(keywords)), list(dict.fromkeys(examples))))
    if not found:
        raise InputError(f"{source} has no themes. {_LAYOUT} Put the themes in the rows below it.")
    counts = len(found), sum(len(t.keywords) for t in found), sum(len(t.examples) for t in found)
    limits = {"themes": MOST_THEMES, "keywords": MOST_KEYWORDS, "examples": MOST_EXAMPLES}
    for count, (what, most) in zip(counts, limits.items(), strict=True):
        if count > most:
            raise InputError(f"{source} has {count:,} {what}, and the limit is {most:,}. Give fewer.")
    return found


def _columns(given: Any) -> dict[str, list[str]]:
    if isinstance(given, str | os.PathLike):
        table = _read_file(Path(given))
    else:
        if isinstance(given, Mapping) and not any(_plain(str(key)) == "theme" for key in given):
            given = [{"theme": name, "keywords": keywords} for name, keywords in given.items()]
        if isinstance(given, list | tuple):
            given = [row if isinstance(row, Mapping) else {"theme": row} for row in given]
        table = join_batches([*memory_tables(given, ReadOptions())] or [pa.table({"theme": []})])
    return {name: as_text(table[at]).fill_null("").to_pylist() for at, name in enumerate(table.column_names)}


def _read_file(path: Path) -> pa.Table:
    """People leave out the quotes around a list of keywords. With no third column, that is safe to mend."""
    headers = tuple(role.removesuffix("s") + plural for role in HEADERS for plural in ("", "s"))
    try:
        return read_small_table(path, headers)
    except ExtraCells as error:
        table = read_small_table(path, headers, lenient=True)
        if table.num_columns > 2 or not _is_header(table.column_names[0], "theme"):
            raise InputError(f"{error.advice}.") from None
        return table


def _rows(columns: dict[str, list[str]], source: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each row's theme, keywords and examples."""
    named = [name for likely in HEADERS["theme"] for name in columns if _plain(name) == likely]
    if not named:
        raise InputError(f"{source} has no column `theme`: it has {', '.join(columns) or 'none'}. {_LAYOUT}")
    roles: dict[str, str | None] = {}
    role = None
    for name in columns:
        if re.fullmatch(r"column\d+", name) is None:  # cells past the header carry on its last column
            role = next((role for role in ("keywords", "example") if _is_header(name, role)), None)
        roles[name] = role
    keywords = [cells for name, cells in columns.items() if roles[name] == "keywords"]
    examples = [cells for name, cells in columns.items() if roles[name] == "example"]
    if len(columns) > 1 and not keywords and not examples:
        raise InputError(f"{source} has no keywords or examples: it has {', '.join(columns)}. {_LAYOUT}")
    for row, theme in enumerate(columns[named[0]]):
        texts = filter(None, (cells[row].strip() for cells in examples))
        yield " ".join(theme.split()), _keywords(cells[row] for cells in keywords), list(texts)


def _keywords(cells: Iterable[str]) -> list[str]:
    found = (
        " ".join(part.split()).strip(_AROUND_KEYWORD)
        for cell in cells
        for part in _BETWEEN_KEYWORDS.split(cell)
    )
    return [keyword for keyword in found if keyword.strip("* -")]


def _plain(header: str) -> str:
    """`Keywords (comma-separated)` and `keyword_2` are both `keyword`."""
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"\(.*", "", header.casefold()))).removesuffix("s")


def _is_header(header: str, role: str) -> bool:
    return _plain(header) in HEADERS[role]
