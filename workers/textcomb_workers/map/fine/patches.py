"""Shares a cluster's region out among its fine groups."""

import numpy as np

from textcomb_workers.map.clustering.kmeans import directions, k_means
from textcomb_workers.map.grid.layout import lay_out
from textcomb_workers.numerics.products import in_turn

MOST_AT_ONCE = 150  # a layout costs groups x cells, so more groups are laid out in districts
DISTRICTS = 8


def share_out(
    centres: np.ndarray, areas: np.ndarray, shape: tuple[int, int], cells: np.ndarray
) -> np.ndarray:
    """int32[cells]: as `lay_out`, but where the cells are too few, the smallest groups get none."""
    kept = np.sort(np.argsort(-areas, kind="stable")[: len(cells)])
    centres, areas = centres[kept], areas[kept]
    if len(kept) > MOST_AT_ONCE:
        district = k_means(centres, DISTRICTS, np.random.default_rng(0), in_turn)
        if np.bincount(district).max() < 0.9 * len(kept):  # or they are all alike, and this would never end
            owner = lay_out(directions(centres, district), np.bincount(district, areas), shape, cells)
            group = np.empty_like(owner)
            for number in range(DISTRICTS):
                held, inside = np.flatnonzero(district == number), owner == number
                group[inside] = held[share_out(centres[held], areas[held], shape, cells[inside])]
            return kept[group]
    return kept[lay_out(centres, areas, shape, cells)]
