"""The data of the page's Themes view. assets/views/themes.js draws it."""

from typing import Any

import numpy as np

from textcomb.outputs.report import sharing
from textcomb.outputs.report.groups import Groups
from textcomb.results.breakdown import ALL, Breakdown, mean_of, variables_of
from textcomb.results.data import ResultData
from textcomb.results.themes.tagging import THEMES
from textcomb_workers.themes.data import CODE_FRAME

_MEANS, _CLUSTERS = 3, 5  # for each theme
_LISTED_ROWS = 50_000  # of all themes together


def describe_themes(result: ResultData, clusters: Groups, shared: bool) -> list[dict[str, Any]]:
    """The themes, then the texts without one. For sharing there are only counts, and -1 for a small one."""
    if THEMES not in result.info:
        return []
    breakdown, of_row, least = Breakdown(result), result.groups(), sharing.MIN_ROWS if shared else 1
    groups = breakdown.themes()
    texts, groups = len(groups[-1].rows), [group for group in groups if group.name != ALL]
    numeric = [] if shared else [one for one in variables_of(result) if one.numbers is not None][:_MEANS]
    names = {}
    if (frame := result.model.load(CODE_FRAME)).of_clusters:  # for sharing, these have lost their rare words
        numbers = result.clusters["cluster"].to_pylist()
        names = {name: clusters.described[n].name for name, n in zip(frame.names, numbers, strict=True)}

    themes = []
    for group, quotes in zip(groups, breakdown.quotes(groups), strict=True):
        counts = np.bincount(of_row[group.rows] + 1)[1:]
        commonest = np.argsort(-counts, kind="stable")[:_CLUSTERS].tolist()
        is_told = not 0 < len(group.rows) < least
        themes.append(
            {
                "name": names.get(group.name, group.name),
                "size": len(group.rows) if is_told else -1,
                "share": len(group.rows) / max(texts, 1) * is_told,
                "clusters": [
                    [number, int(counts[number])] for number in commonest if counts[number] >= least
                ],
                "means": [
                    [axis.column, float(mean)]
                    for axis, numbers in numeric
                    if numbers is not None and (mean := mean_of(numbers[group.rows])[0]) is not None
                ],
                "quotes": [] if shared else list(quotes),
                "rows": group.rows[: 0 if shared else _LISTED_ROWS // len(groups)],
            }
        )
    return themes
