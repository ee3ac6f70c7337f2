"""One state of a served folder, and the answers that the page asks of it (assets/sources.js)."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from textcomb.outputs.report.columns import describe_column, other_columns
from textcomb.outputs.report.contents import contents_of
from textcomb.outputs.report.groups import Groups, all_levels, cells_of_rows
from textcomb.outputs.report.layout import Grid
from textcomb.outputs.report.rows import column_values, describe_rows, neighbours_of
from textcomb.outputs.report.trends import time_trends
from textcomb.results.data import ResultData
from textcomb.results.editing import log
from textcomb.server.search import Matches
from textcomb_workers.errors import InputError
from textcomb_workers.map.data import PLACEMENT

LISTED_CHARACTERS = 4000  # of a text in a list
SHOWN_CHARACTERS = 200_000  # of one that is open


class Revision:
    def __init__(self, result: ResultData, number: int, find: Callable[[str], Matches]) -> None:
        self.result, self.number, self.find = result, number, find

    @cached_property
    def levels(self) -> dict[str, Groups]:
        return all_levels(self.result)

    @cached_property
    def grid(self) -> Grid:
        return Grid.of_map(self.result)

    @cached_property
    def contents(self) -> dict[str, Any]:
        result, (over_time, question) = self.result, time_trends(self.result)
        columns = other_columns(result)
        axes = [{"column": trends.axis.column, "by": trends.axis.period} for trends in over_time]
        axes += [{"column": name, "by": None} for name in columns if result.typed(name).kind != "date"]
        return contents_of(result, self.levels, self.grid, shared=False) | {
            "served": True,
            "revision": self.number,
            "lastEdit": last_edit(result),
            "columns": columns,
            "axes": axes,
            "dateQuestion": question,
        }

    @cached_property
    def best_fitting_first(self) -> np.ndarray:
        return np.argsort(-np.nan_to_num(self.result.model.load(PLACEMENT).fit), kind="stable")

    def texts(self, rows: np.ndarray, longest: int = LISTED_CHARACTERS) -> dict[str, Any]:
        if len(rows) and not 0 <= rows.min() <= rows.max() < len(self.result.documents):
            raise InputError(f"The rows are numbered from 0 to {len(self.result.documents) - 1}.")
        return describe_rows(self.result, self.levels, rows, longest)

    def details(self, row: int) -> dict[str, Any]:
        rows = np.array([row])
        return {
            "text": self.texts(rows, SHOWN_CHARACTERS),
            "values": [column_values(self.result, name, rows) for name in other_columns(self.result)],
            "neighbours": neighbours_of(self.result, rows),
        }

    def rows_of(self, level: str | None, group: int | None, query: str | None) -> np.ndarray:
        """The rows of a group, of a query, or of both; those that fit the map best first."""
        kept = np.full(len(self.result.documents), not query)
        if query:
            kept[self.find(query).rows] = True
        if level:
            if level not in self.levels:
                raise InputError(f"This map has no level {level!r}. Give one of {', '.join(self.levels)}.")
            kept &= np.append(self.levels[level].of_cell == group, False)[cells_of_rows(self.result)]
        return self.best_fitting_first[kept[self.best_fitting_first]]

    def search(self, query: str) -> dict[str, Any]:
        rows, forms = self.find(query)
        hits = np.bincount(cells_of_rows(self.result)[rows] + 1, minlength=len(self.grid.centres) + 1)[1:]
        counts = {
            level: np.bincount(groups.of_cell, hits, len(groups.sizes)).astype(np.int64)
            for level, groups in self.levels.items()
        }
        return {"total": len(rows), "counts": counts, "forms": forms}

    def column(self, name: str) -> dict[str, Any] | None:
        if name not in other_columns(self.result):
            raise InputError(f"There is no column {name!r} to colour by.")
        return describe_column(self.result, name, self.levels, self.grid)


def last_edit(result: ResultData) -> dict[str, Any] | None:
    """The edit that Undo would take back, with enough to tell it from any other."""
    edits = log.standing(result)
    return {"number": len(edits), "time": edits[-1].time, "text": edits[-1].text} if edits else None
