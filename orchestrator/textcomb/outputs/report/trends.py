"""The tables of the page's Trends view. assets/views/trends.js draws them."""

from typing import Any

import numpy as np

from textcomb.outputs.report import sharing
from textcomb.outputs.report.columns import has_few_values, other_columns
from textcomb.results import PERIODS
from textcomb.results.data import ResultData
from textcomb.results.trends import Trends, trends_of
from textcomb.results.trends.findings import Finding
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
    names = [one["name"] for one in columns if "values" in one or ("means" in one and one["kind"] != "date")]
    if shared:  # no bands of numbers, since their ends are single rows' values
        types = {name: result.typed(name) for name in names}
        names = [name for name, one in types.items() if one.kind != "number" or has_few_values(one.values)]
    found += [trends_of(result, column=name) for name in names[:MOST_COLUMNS]]
    axes: list[dict[str, Any]] = [
        {"column": trends.axis.column, "by": trends.axis.period, "table": describe_trends(trends, shared)}
        for trends in found
        if trends.counts.size <= MOST_COUNTS
    ]
    axes = [axis for axis in axes if len(axis["table"]["values"]) > 1]
    return {"axes": axes, "dateQuestion": "" if shared else question}


def describe_trends(trends: Trends, shared: bool = False) -> dict[str, Any]:
    """`counts` is clusters x values. For sharing, every count is rounded, and the shares are of those."""
    told = sharing.rounded if shared else np.asarray
    kept, sizes = np.flatnonzero(told(trends.totals)), trends.counts.sum(axis=1)

    def describe(found: Finding) -> dict[str, Any]:
        room = trends.totals[found.start : found.stop].sum()
        texts = told([found.texts, sizes[found.group] - found.texts])
        inside, outside = (texts / told([room, trends.totals.sum() - room]).clip(1)).tolist()
        span = np.searchsorted(kept, [found.start, found.stop]).tolist()
        figures = {"inside": inside, "outside": outside, "span": span}
        return {"group": found.group, "kind": found.kind, "when": trends.when(found), **figures}

    return {
        "clusters": trends.clusters,
        "values": [trends.axis.values[at][:80] for at in kept],
        "counts": told(trends.counts[:, kept]),
        "totals": told(trends.totals[kept]),
        "thin": trends.is_thin[kept],
        "findings": [
            describe(found) for found in trends.findings() if found.start in kept and found.stop - 1 in kept
        ],
        "uncounted": int(told(np.count_nonzero(trends.axis.of_row < 0))),
        "note": "" if shared else trends.axis.note,
    }
