"""The trends as a chart for a slide: a small panel for each cluster that stands out most."""

from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from textcomb.outputs.report.fonts import default_face, face_for, font
from textcomb.results.editing.clusters import tidy_name
from textcomb.results.tables import excerpt
from textcomb.results.trends import Trends

PANELS, ACROSS = 9, 3
MOST_BARS = 12
SLIDE_INCHES = (13.33, 7.5)
PLAIN, STANDING_OUT = "#7f93a8", "#d55e00"


def _font_file(text: str) -> Path:
    return Path(str(font(face_for(text) or default_face(), 1).path))


def _label(text: str, characters: int) -> str:
    """Without control characters, which an SVG file cannot hold."""
    return excerpt(tidy_name(text), characters)


def write_chart(trends: Trends, path: Path) -> None:
    """In the format that the extension names. Panels that no finding needs show the largest clusters."""
    findings = trends.findings()
    largest = np.argsort(-trends.counts.sum(axis=1), kind="stable").tolist()
    groups = list(dict.fromkeys([found.group for found in findings] + largest))[:PANELS]
    axis = trends.axis
    thin = " (left out where there are very few)" * bool(trends.is_thin.any())
    with rc_context({"text.parse_math": False, "svg.fonttype": "none"}):  # a name with two $ is no formula
        figure = Figure(figsize=SLIDE_INCHES, layout="constrained")
        title = f"Share of the texts, by {axis.period or _label(axis.column, 60)}{thin}"
        figure.suptitle(title, font=_font_file(title)).set_fontsize("x-large")
        for place, group in enumerate(groups, 1):
            axes = figure.add_subplot(-(-len(groups) // ACROSS), min(len(groups), ACROSS), place)
            marked = np.zeros(len(axis.values), bool)
            for found in findings:
                marked[found.start : found.stop] |= found.group == group
            colours = np.where(marked, STANDING_OUT, PLAIN)
            shares = np.where(trends.is_thin & ~marked, np.nan, trends.counts[group] / trends.totals)
            if axis.period:
                days = np.array(axis.values, "datetime64[D]")
                axes.plot(days, shares, color=PLAIN)
                axes.scatter(days, shares, s=20, c=colours, zorder=3, clip_on=False)
                axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=7))
                axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
            else:
                shown = np.sort(np.argsort(~marked, kind="stable")[:MOST_BARS])  # those that stand out stay
                labels = [_label(axis.values[at], 14) for at in shown]
                axes.bar(range(len(labels)), shares[shown], color=colours[shown])
                axes.set_xticks(
                    range(len(labels)), labels, rotation=30, ha="right", font=_font_file("".join(labels))
                )
            name = _label(trends.names[group], 44)
            axes.set_title(name, loc="left", font=_font_file(name)).set_fontsize("large")
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            axes.set_ylim(bottom=0)
            axes.spines[["top", "right"]].set_visible(False)
        figure.savefig(path, dpi=144)
