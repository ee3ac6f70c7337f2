"""The tables of the page's Trends view. assets/views/trends.js draws them."""

from typing import Any

import numpy as np

from textcomb.outputs.report import sharing
from textcomb.outputs.report.columns import other_columns
from textcomb.results import PERIODS
from textcomb.results.data import ResultData
from textcomb.results.trends import Trends, trends_of
from textcomb_workers.errors import InputError

MOST_PERIODS = 400  # a chart cannot show more
MOST_COLUMNS = 12  # that the file counts by; the server counts by any
MOST_COUNTS = 200_000  # of one table in the file


def time_trends(result: ResultData) -> tuple[list[Trends], str]:
    """By each period that can be charted, the most fitting first; or else, why there are none."""
    try:
        fitting = trends_of(result)
    except InputError as error:
        is_asking = any(result.typed(name).undecided for name in other_columns(result))
        return [], str(error) if is_asking else ""
    others = (trends_of(result, fitting.axis.column, by) for by in PERIODS if by != fitting.axis.period)
    return [trends for trends in (fitting, *others) if 1 < len(trends.totals) <= MOST_PERIODS], ""


def trend_tables(result: ResultData, columns: list[dict[str, Any]], shared: bool) -> dict[str, Any]:
    """For the file: over time, and by the first of the columns that colour the map."""
    found, question = time_trends(result)
    # On a page for sharing there are no bands of numbers, since their ends are single rows' values.
    names = [one["name"] for one in columns if "values" in one or (one["kind"] == "number" and not shared)]
    found += [trends_of(result, column=name) for name in names[:MOST_COLUMNS]]
    axes: list[dict[str, Any]] = [
        {"column": trends.axis.column, "by": trends.axis.period, "table": describe_trends(trends, shared)}
        for trends in found
        if trends.counts.size <= MOST_COUNTS
    ]
    axes = [axis for axis in axes if len(axis["table"]["values"]) > 1]
    return {"axes": axes, "dateQuestion": "" if shared else question}


def describe_trends(trends: Trends, shared: bool = False) -> dict[str, Any]:
    """`counts` is clusters x values. For sharing, -1 stands for a count of a few rows."""
    least = sharing.MIN_ROWS if shared else 1
    kept, sizes = np.flatnonzero(trends.totals >= least), trends.counts.sum(axis=1)
    counts = trends.counts[:, kept]
    findings = [
        {
            **{key: getattr(found, key) for key in ("group", "kind", "inside", "outside")},
            "span": np.searchsorted(kept, [found.start, found.stop]).tolist(),
            "when": trends.when(found),
        }
        for found in trends.findings()
        if trends.totals[[found.start, found.stop - 1]].min() >= least
        and not any(0 < count < least for count in (found.texts, sizes[found.group] - found.texts))
    ]
    return {
        "clusters": trends.clusters,
        "values": [trends.axis.values[at][:80] for at in kept],
        "counts": np.where((counts > 0) & (counts < least), -1, counts),
        "totals": trends.totals[kept],
        "thin": trends.is_thin[kept],
        "findings": findings,
        "uncounted": int(np.count_nonzero(trends.axis.of_row < 0)),
        "note": "" if shared else trends.axis.note,
    }
