"""The weighting paper's figures 2 to 4, for both partitions."""

import numpy as np
from matplotlib.figure import Figure

from textcomb.plan.ranges import COMPARISON_SECONDS, longest, pair_ranges, simulated_seconds

STYLES = {"paper": {"color": "#d55e00", "marker": "s"}, "balanced": {"color": "#0072b2", "marker": "o"}}
POINTS = 16


def _steps(most: int) -> list[int]:
    return sorted({round(step) for step in np.linspace(1, most, POINTS).tolist()})


def draw(documents: int, cores: int, seed: int = 0) -> Figure:
    figure = Figure(figsize=(14, 4.4), layout="constrained")
    pairs, by_cores, by_documents = figure.subplots(1, 3)
    core_counts, sizes = _steps(max(cores, POINTS)), _steps(documents)
    generator = np.random.default_rng(seed)
    for partition, style in STYLES.items():
        cuts = [pair_ranges(documents, count, partition) for count in core_counts]
        grown = [pair_ranges(size, cores, partition) for size in sizes]
        for axes, across, up in (
            (pairs, core_counts, [float(longest(cut)) for cut in cuts]),
            (by_cores, core_counts, [simulated_seconds(cut, generator) / 3600 for cut in cuts]),
            (by_documents, sizes, [simulated_seconds(cut, generator) / 3600 for cut in grown]),
        ):
            axes.plot(across, up, label=partition, markersize=4, **style)
    hours = "Hours, at {:g} to {:g} s a pair".format(*COMPARISON_SECONDS)
    pairs.set(title=f"Longest range, {documents:,} documents", xlabel="Cores", ylabel="Pairs")
    by_cores.set(title=f"Total time, {documents:,} documents", xlabel="Cores", ylabel=hours)
    by_documents.set(title=f"Total time, {cores:,} cores", xlabel="Documents", ylabel=hours)
    for axes in figure.axes:
        axes.set_ylim(bottom=0)
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
    return figure
