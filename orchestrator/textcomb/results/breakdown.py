"""Themes and clusters in figures and quotes, overall and by the user's ratings, categories and dates."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb.inputs.source import unused_name
from textcomb.results.data import ResultData
from textcomb.results.tables import excerpt
from textcomb.results.themes.counts import Mentions
from textcomb.results.trends.axes import MOST_VALUES, Axis, time_axis, value_axis
from textcomb_workers.map.data import PLACEMENT
from textcomb_workers.numerics.products import members
from textcomb_workers.text.cleaning.cleaner import own_words
from textcomb_workers.text.cleaning.data import templates_of

MOST_COLUMNS = 10
QUOTES, QUOTE_CHARACTERS, BEST_LENGTH = 3, 300, 110
NO_THEME, ALL = "(no theme)", "(all texts)"
SHARE, MEAN = "0.0%", "0.00"  # a spreadsheet's formats, kept in the metadata of a table's fields
_CANDIDATES = 20  # texts of a group, among which to find quotes that differ
_SAMPLE_ROWS = 5000  # that show what kind of column it is
_RATING_VALUES = 11
_ID_NAME = re.compile(
    r"(^|[\W_])(id|no|number|zip|postcode|phone|index|row)$|^unnamed|^column\d", re.IGNORECASE
)


class Group(NamedTuple):
    name: str
    rows: np.ndarray  # those that are best to quote first
    tags: np.ndarray | None = None  # of a theme: each row's place among the `Mentions`


class Variable(NamedTuple):
    """One of the user's columns."""

    axis: Axis  # of all rows
    numbers: np.ndarray | None  # float64[rows], NaN where blank


class Breakdown:
    def __init__(self, result: ResultData) -> None:
        self.result, self.mentions = result, Mentions.of(result)
        lengths = pc.binary_length(result.texts).to_numpy()
        self._awkward = np.abs(np.log((lengths + 1) / BEST_LENGTH))  # too short or too long for a quote

    def tables(self) -> dict[str, pa.Table]:
        """By title: a summary of the themes, and of the clusters, each followed by its cross-tables."""
        variables, tables = list(variables_of(self.result)), {}
        kinds = {"theme": self.themes()} if self.mentions else {}
        for kind, groups in (kinds | {"cluster": self.clusters()}).items():
            tables[f"{kind.title()}s"] = self._summary(kind, groups, variables)
            for variable in variables:
                title = f"{kind.title()}s by {variable.axis.column}"
                tables[title] = self._cross_table(kind, groups, variable)
        return tables

    def themes(self) -> list[Group]:
        """The largest first, then the texts without one, and all. The best quotes have no other theme."""
        assert self.mentions
        mentions, groups = self.mentions, []
        flaws = (self._awkward + mentions.per_row / 2)[mentions.row] - 10 * mentions.score
        for name, tags in zip(mentions.names, members(mentions.theme, len(mentions.names)), strict=True):
            tags = _best_first(tags, flaws[tags])
            groups.append(Group(name, mentions.row[tags], tags))
        groups.sort(key=lambda group: -len(group.rows))
        rest = Group(NO_THEME, _best_first(mentions.untagged, self._awkward[mentions.untagged]))
        return [*groups, *[rest][: len(rest.rows)], Group(ALL, np.flatnonzero(mentions.counted))]

    def clusters(self) -> list[Group]:
        result, of_row = self.result, self.result.groups()
        flaws, listed = self._awkward / 4 - result.model.load(PLACEMENT).fit, result.clusters
        rows = members(of_row + 1, len(result.sizes) + 1)[1:]
        groups = [
            Group(name, _best_first(rows[number], flaws[rows[number]]))
            for number, name in zip(listed["cluster"].to_pylist(), listed["name"].to_pylist(), strict=True)
        ]
        groups.sort(key=lambda group: -len(group.rows))
        return [*groups, Group(ALL, np.flatnonzero(~np.isin(of_row, [-1, *result.ignored])))]

    def quotes(self, groups: list[Group], count: int = QUOTES) -> list[dict[str, int]]:
        """For each group, quotes that differ from its first rows' own words, each with its row."""
        result, firsts = self.result, [group.rows[: _CANDIDATES * (group.name != ALL)] for group in groups]
        candidates = result.texts.take(np.concatenate(firsts))
        texts = iter(own_words(candidates, templates_of(result.model, result.settings)).to_pylist())
        found = []
        for group, rows in zip(groups, firsts, strict=True):
            quotes: dict[str, int] = {}
            for place, text in enumerate(islice(texts, len(rows))):
                if len(quotes) < count:
                    if self.mentions and group.tags is not None:
                        text = _around(text, self.mentions.quote[group.tags[place]].as_py())
                    quotes.setdefault(excerpt(text, QUOTE_CHARACTERS), int(rows[place]))
            found.append(quotes)
        return found

    def _summary(self, kind: str, groups: list[Group], variables: list[Variable]) -> pa.Table:
        sizes = np.array([len(group.rows) for group in groups])
        columns = [(kind, [group.name for group in groups], ""), ("texts", sizes, "")]
        columns.append(("share", sizes / max(sizes[-1], 1), SHARE))
        for axis, numbers in variables:
            if numbers is not None:
                columns.append((f"mean {axis.column}", [mean_of(numbers[g.rows])[0] for g in groups], MEAN))
        return _table([*columns, *_quote_columns("quote", list(map(list, self.quotes(groups))))])

    def _cross_table(self, kind: str, groups: list[Group], variable: Variable) -> pa.Table:
        """By a column of numbers, the lowest mean comes first, with quotes from both ends."""
        (axis, numbers), about = variable, []
        if numbers is not None:
            ranked = [group for group in groups if group.name not in (NO_THEME, ALL)]
            means = [mean_of(numbers[group.rows])[0] for group in ranked]
            groups = [*map(ranked.__getitem__, np.argsort(np.array(means, float))), *groups[len(ranked) :]]
            mean, margin = zip(*(mean_of(numbers[group.rows]) for group in groups), strict=True)
            about = [(f"mean {axis.column}", mean, MEAN), ("± (95%)", margin, MEAN)]
            for word, sign, count in ("lowest", 1, QUOTES), ("highest", -1, 1):
                signed = sign * numbers
                found = self.quotes([_lowest_first(group, signed) for group in groups], count)
                quotes = [[f"[{numbers[row]:.10g}] {text}" for text, row in own.items()] for own in found]
                about += _quote_columns(f"quote, {word} {axis.column}", quotes, count)
        width = len(axis.values) + 1
        counts = np.array([np.bincount(axis.of_row[group.rows] + 1, minlength=width)[1:] for group in groups])
        shares = counts / np.maximum(counts[-1], 1)
        return _table(
            [
                (kind, [group.name for group in groups], ""),
                ("texts", counts.sum(axis=1), ""),
                *about[:2],
                *((f"{axis.column}: {value}", counts[:, at], "") for at, value in enumerate(axis.values)),
                *about[2:],
                *(
                    (f"% of {axis.column}: {value}", shares[:, at], SHARE)
                    for at, value in enumerate(axis.values)
                ),
            ]
        )


def variables_of(result: ResultData) -> Iterator[Variable]:
    """The columns worth counting by: ratings first, then categories, dates and other numbers."""
    rows = np.arange(len(result.documents))
    some, ranks = rows[:: 1 + len(rows) // _SAMPLE_ROWS], {}
    for name in result.other_columns:
        found = result.typed(name)
        counts = np.sort(pc.value_counts(found.values.take(some).drop_null()).field("counts"))[::-1]
        repeats = counts[:MOST_VALUES].sum() >= counts.sum() / 2 >= len(counts)
        if len(counts) < 2 or (_ID_NAME.search(name) and not repeats):
            continue
        if found.kind == "number":
            ranks[name] = 3 if len(counts) > _RATING_VALUES else 0 if len(counts) > 2 else 1
        elif found.kind == "date" or repeats:
            ranks[name] = 2 if found.kind == "date" else 1
    for name in sorted(ranks, key=ranks.__getitem__)[:MOST_COLUMNS]:
        found = result.typed(name)
        axis = time_axis(result, rows, name, None) if found.kind == "date" else value_axis(result, rows, name)
        yield Variable(axis, found.values.to_numpy(zero_copy_only=False) if found.kind == "number" else None)


def mean_of(numbers: np.ndarray) -> tuple[float | None, float | None]:
    """The mean of those that are known, and half the width of its 95% interval by Student's t."""
    from scipy.special import stdtrit

    known = numbers[~np.isnan(numbers)]
    if (count := len(known)) < 2:
        return (known[0] if count else None), None
    return known.mean(), stdtrit(count - 1, 0.975) * known.std(ddof=1) / count**0.5


def _lowest_first(group: Group, numbers: np.ndarray) -> Group:
    """Its rows that have a number. Equal ones keep their order."""
    values = numbers[group.rows]
    known = np.flatnonzero(~np.isnan(values))
    if len(known) > _CANDIDATES:  # the rest need no sorting
        known = known[values[known] <= np.partition(values[known], _CANDIDATES)[_CANDIDATES]]
    order = _best_first(known, values[known])
    return Group(group.name, group.rows[order], None if group.tags is None else group.tags[order])


def _best_first(items: np.ndarray, flaws: np.ndarray) -> np.ndarray:
    return items[np.argsort(flaws, kind="stable")]


def _around(text: str, words: str) -> str:
    """A long text from the start of the sentence with these words, or from shortly before them."""
    at = text.find(words)
    if at < QUOTE_CHARACTERS // 3 or len(text) <= QUOTE_CHARACTERS:
        return text
    earliest = at - QUOTE_CHARACTERS // 3
    sentence = max(text.rfind(stop, earliest, at) for stop in (". ", "! ", "? "))
    return "…" + text[sentence + 2 if sentence >= 0 else text.find(" ", earliest, at) + 1 or earliest :]


def _quote_columns(title: str, quotes: list[list[str]], count: int = QUOTES) -> list[tuple[str, Any, str]]:
    columns = ([own[at] if at < len(own) else None for own in quotes] for at in range(count))
    return [(title + f" ({at})" * (count > 1), column, "") for at, column in enumerate(columns, 1)]


def _table(columns: list[tuple[str, Any, str]]) -> pa.Table:
    """From each column's name, values and format."""
    arrays, fields = [pa.array(values) for _, values, _ in columns], list[pa.Field]()
    for (name, _, style), array in zip(columns, arrays, strict=True):
        name = unused_name(name, [field.name for field in fields])
        fields.append(pa.field(name, array.type, metadata={"format": style}))
    return pa.table(arrays, schema=pa.schema(fields))
