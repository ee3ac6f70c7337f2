"""Find the header among the first rows of a sheet or a CSV file."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from textcomb.inputs.columns.names import TEXT_NAMES, fold
from textcomb.inputs.notes import Notes
from textcomb.inputs.source import ReadOptions
from textcomb.inputs.tables.known_headers import known_header

BLANK_ROWS = "Blank rows skipped"
SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 30
_LONGEST_NAME = 500  # characters; longer cells are not worth comparing with names
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d\s.,:/TZ+-]*")


@dataclass(frozen=True)
class Header:
    cells: list[str]  # blank where there is no header
    above: int  # rows before it
    body: int  # the first row of data
    known: int  # how many cells are names that we or the user know

    def names(self, width: int) -> list[str]:
        """A name may come twice."""
        cells = (self.cells + [""] * width)[:width]
        return [cell.strip() or f"column{position}" for position, cell in enumerate(cells, 1)]

    def explain(self, rows: list[list[str]], name: str, notes: Notes) -> None:
        titles = sum(bool(extent(row)) for row in rows[: self.above])
        notes.count("Rows above the header skipped (--header-row sets it)", titles, name)
        notes.count("Further header rows skipped", max(self.body - self.above - 1, 0), name)
        if self.above == self.body:
            notes.count("Tables read as having no header (--header-row 1 if there is one)", first=name)


def extent(row: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((end for end in range(len(row), 0, -1) if row[end - 1].strip()), 0)


def find_header(rows: list[list[str]], options: ReadOptions) -> Header:
    """The row that the user names, a known export's header, or the first full row unless it reads as data."""
    wanted = set(map(fold, options.named_columns))
    known_names = TEXT_NAMES | {"id"} | wanted

    def known(row: list[str]) -> int:
        return len(known_names.intersection(fold(cell) for cell in row if len(cell) < _LONGEST_NAME))

    def header_at(index: int) -> Header:
        cells = rows[index] if index < len(rows) else []
        return Header(cells, index, index + 1, known(cells))

    def export_at(index: int) -> Header | None:
        below = list(islice((at for at in range(index, len(rows)) if extent(rows[at])), 3))
        found = known_header([rows[at] for at in below], wanted)
        return found and Header(found[0], index, below[found[1] - 1] + 1, known=len(found[0]))

    if options.header_row:
        return export_at(options.header_row - 1) or header_at(options.header_row - 1)
    filled = [index for index, row in enumerate(rows) if extent(row)]
    if options.header_row == 0 or not filled:
        return Header([], 0, 0, 0)

    for index in filled[:_MOST_TITLE_ROWS]:
        if export := export_at(index):
            return export
        if sum(map(bool, rows[index])) > 2 and index + 1 in filled:  # no title, so the table has begun
            break

    # A title fills one cell, or stops short of the columns that the rows below it use.
    extents = Counter(extent(rows[index]) for index in filled)
    usual = max(extents, key=lambda width: (extents[width], width))
    cells = {index: sum(bool(cell.strip()) for cell in rows[index]) for index in filled}
    several = sum(count > 1 for count in cells.values()) * 2 >= len(filled)
    top = filled[:_MOST_TITLE_ROWS]
    wide = [
        index
        for index in top
        if (extent(rows[index]) >= usual and (cells[index] > 1 or not several or known(rows[index])))
        or known(rows[index]) > 1
    ]
    first = wide[0] if wide else top[0]
    if known(rows[top[0]]) and cells[top[0]] > 1 and not known(rows[first]):
        return header_at(top[0])  # the rows are longer than their header
    below = [rows[index] for index in filled if index > first]
    is_data = _is_data(rows[first], below)
    for index in wide[1:]:  # a title may be wide too, above a row with more names that we know
        if known(rows[index]) > known(rows[first]) and not _repeats(rows[index], rows[index + 1 :]):
            set_apart = index - 1 not in filled or cells[first] < cells[index]
            named = set(map(fold, rows[index])) & {"text", *wanted}
            under_a_short_title = named and not known(rows[first]) and index - first < 5
            if known(rows[index]) > 1 or set_apart or under_a_short_title:
                return header_at(index)
    if is_data and not known(rows[first]):
        return Header([], 0, 0, 0)
    return header_at(first)


def _repeats(row: list[str], below: list[list[str]]) -> bool:
    """Whether a cell comes again in its column, other than in a repeated header."""
    others = [other for other in below if other != row]
    return any(a.strip() and a == b for other in others for a, b in zip(row, other, strict=False))


def _is_data(row: list[str], below: list[list[str]]) -> bool:
    cells = [cell.strip() for cell in row if cell.strip()]
    if _NUMBER_OR_DATE.fullmatch(cells[0]) or _repeats(row, below):
        return True
    # A survey's questions are long too, but they end like questions.
    sentences = [cell for cell in cells if len(cell.split()) > 3 and not cell.endswith(("?", ":", ")", "]"))]
    return bool(sentences) and (len(cells) == 1 or any(map(_NUMBER_OR_DATE.fullmatch, cells)))
