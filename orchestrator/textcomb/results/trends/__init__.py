"""Each cluster over time, or by any other column, and what stands out. docs/trends.md has the method."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa

from textcomb.results.data import ResultData
from textcomb.results.themes.counts import Mentions
from textcomb.results.trends.axes import Axis, time_axis, value_axis
from textcomb.results.trends.findings import Finding, changes, contrasts
from textcomb_workers.errors import InputError
from textcomb_workers.numerics.arrays import tally

THIN_TEXTS, THIN_RATIO = 30, 5  # under this many texts, and this many times under the median


@dataclass(frozen=True)
class Trends:
    axis: Axis
    clusters: np.ndarray | None  # their numbers; None where the groups are themes
    names: list[str]
    counts: np.ndarray  # int64[groups, axis.values]
    totals: np.ndarray  # int64[axis.values]: the texts that are counted, never 0

    def table(self) -> pa.Table:
        group, value = np.indices(self.counts.shape).reshape(2, -1)
        names = pa.array(self.names, pa.string()).take(group)
        return pa.table(
            {
                **(
                    {"theme": names}
                    if self.clusters is None
                    else {"cluster": self.clusters[group], "name": names}
                ),
                "period" if self.axis.period else "value": pa.array(self.axis.values, pa.string()).take(
                    value
                ),
                "count": self.counts.ravel(),
                "share": (self.counts / self.totals).ravel(),
            }
        )

    @property
    def is_thin(self) -> np.ndarray:
        """For each period or value, whether it has so few texts that its shares would distort a chart."""
        return self.totals < min(THIN_TEXTS, np.median(self.totals) / THIN_RATIO)

    def findings(self) -> list[Finding]:
        """What is beyond chance, the surest first. A finding's `group` is a place in `names`."""
        return (changes if self.axis.period else contrasts)(self.counts, self.totals)

    def when(self, finding: Finding) -> str:
        """The periods or the value that a finding is about, in words."""
        first, last = (self.axis.values[at] for at in (finding.start, finding.stop - 1))
        if not self.axis.period:
            return f"where {self.axis.column} is {first}"
        first, last = (_PERIOD_NAMES[self.axis.period](date.fromisoformat(day)) for day in (first, last))
        if finding.kind != "peaked":
            return f"since {first}"
        return (
            f"{'on' if self.axis.period == 'day' else 'in'} {first}"
            if first == last
            else f"from {first} to {last}"
        )


_PERIOD_NAMES: dict[str, Callable[[date], str]] = {
    "day": str,
    "week": "the week of {}".format,
    "month": lambda day: f"{day:%Y-%m}",
    "quarter": lambda day: f"{day.year} Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}


def trends_of(
    result: ResultData,
    time_column: str | None = None,
    by: str | None = None,
    column: str | None = None,
    themes: bool = False,
) -> Trends:
    """Over time, or by the values of `column`. Ignored clusters and rows without one are not counted."""
    if column is not None and (time_column or by):
        raise InputError("--column takes the place of time, so leave out --time-column and --by.")
    if not themes:
        clusters = result.cluster_numbers
        place = np.full(len(result.sizes) + 1, -1, np.int32)
        place[clusters] = np.arange(len(clusters))
        group, described = place[result.groups()], result.describe()
        rows, names = np.flatnonzero(group >= 0), [described[number].name for number in clusters]
        group, members = group[rows], None
    elif mentions := Mentions.of(result):
        clusters, rows, names = None, np.flatnonzero(mentions.counted), mentions.names
        group, members = mentions.theme.astype(np.int32), np.searchsorted(rows, mentions.row)
    else:
        raise InputError("This map has no themes yet. Give it some with `textcomb tag`.")
    axis = time_axis(result, rows, time_column, by) if column is None else value_axis(result, rows, column)
    width = len(axis.values) + 1  # the first is for rows without a value
    counts = tally(
        group * width + (axis.of_row if members is None else axis.of_row[members]) + 1, len(names) * width
    )
    totals = tally(axis.of_row + 1, width)
    return Trends(axis, clusters, names, counts.reshape(-1, width)[:, 1:], totals[1:])
