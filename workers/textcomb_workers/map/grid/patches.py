"""Shares each cluster's region out among its fine groups, by halving the groups and the cells together.

Similar groups stay in one half for longest, so they end up side by side. All parts are halved at once.
"""

import numpy as np

from textcomb_workers.map.grid import hexgrid
from textcomb_workers.numerics.arrays import ranks
from textcomb_workers.numerics.products import group_sums, row_dots, unit_rows

POWER_ITERATIONS = 4
LEAST_HALF = 0.1  # of a part's groups, which bounds the number of halvings


def share_out(
    means: np.ndarray, areas: np.ndarray, cluster: np.ndarray, owner: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    """int32[cells]: each cell's group, given the groups' means[g, d], wanted areas and clusters.

    Each group gets one connected patch, so no cluster may have more groups than it is the `owner` of cells.
    """
    points, sides = hexgrid.centres(*shape), hexgrid.neighbours(*shape)
    part, cell_part, weighted = cluster, owner, (means * areas[:, None]).astype(np.float32)
    while (count := int(part.max()) + 1) < len(part):
        groups, cells = np.bincount(part), np.bincount(cell_part)
        centres = (group_sums(weighted, part, count) / np.bincount(part, areas)[:, None]).astype(np.float32)
        along, shared = np.zeros(len(part)), np.flatnonzero(groups[part] > 1)  # a lone group is done
        offsets = means[shared] - centres[part[shared]]
        axes, along[shared] = _principal_axes(offsets, areas[shared], part[shared], count)
        least = np.ceil(LEAST_HALF * groups)
        below = np.clip(np.bincount(part, along < 0), np.minimum(least, groups - 1), groups - least)
        is_upper = ranks(along, part) >= below[part]

        share = np.bincount(part, areas * ~is_upper) / np.bincount(part, areas)
        cells_below = np.clip(np.rint(share * cells), below, cells - (groups - below))
        is_upper_cell, cut = np.ones(len(owner), bool), np.flatnonzero(groups[cell_part] > 1)
        positions = _positions(cut, points, sides, cell_part, centres, axes)
        is_upper_cell[cut] = ranks(positions, cell_part[cut]) >= cells_below[cell_part[cut]]
        halves, part = np.unique(2 * part + is_upper, return_inverse=True)
        cell_part = np.searchsorted(halves, 2 * cell_part + is_upper_cell)
    return _connected(np.argsort(part)[cell_part], owner, points, sides)


def _principal_axes(
    offsets: np.ndarray, weights: np.ndarray, part: np.ndarray, parts: int
) -> tuple[np.ndarray, np.ndarray]:
    """The first principal axis of each part's offsets[n, d], and how far each lies along its own."""
    along = (ranks(-row_dots(offsets, offsets) * weights, part) == 0) / weights  # start from the furthest
    for _ in range(POWER_ITERATIONS):
        pulls = offsets * (along * weights).astype(np.float32)[:, None]
        axes = unit_rows(group_sums(pulls, part, parts))
        along = row_dots(offsets, axes[part])
    return axes, along


def _positions(
    cells: np.ndarray,
    points: np.ndarray,
    sides: np.ndarray,
    of_cell: np.ndarray,
    centres: np.ndarray,
    axes: np.ndarray,
) -> np.ndarray:
    """Where each of the `cells` of some parts lies along the length of its own.

    It rises towards the neighbouring parts whose `centres` lie furthest along the part's axis, so each half
    faces those that it resembles.
    """
    part, sides = of_cell[cells], sides[cells]
    x, y = (column - np.bincount(part, column)[part] / np.bincount(part)[part] for column in points[cells].T)
    angles = np.arctan2(2 * np.bincount(part, x * y), np.bincount(part, x * x - y * y))[part] / 2
    positions = x * np.cos(angles) + y * np.sin(angles)
    cell, side = np.nonzero((sides >= 0) & (of_cell[sides] != part[:, None]))
    borders = part[cell].astype(np.int64) * len(axes) + of_cell[sides[cell, side]]
    pairs, pair = np.unique(borders, return_inverse=True)
    here, there = np.divmod(pairs, len(axes))
    likeness = row_dots(centres[there] - centres[here], axes[here])[pair]
    is_reversed = np.bincount(part[cell], likeness * positions[cell], len(axes)) < 0
    return np.where(is_reversed[part], -positions, positions)


def _connected(wanted: np.ndarray, owner: np.ndarray, points: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Grow each group from its middle cell over its `wanted` cells. Those cut off join a neighbour."""
    middles = np.column_stack([np.bincount(wanted, column) / np.bincount(wanted) for column in points.T])
    offsets = points - middles[wanted]
    group = np.where(ranks(row_dots(offsets, offsets), wanted) == 0, wanted, -1).astype(np.int32)
    for family in (wanted, owner):
        allowed = (sides >= 0) & (family[sides] == family[:, None])
        while len(empty := np.flatnonzero(group < 0)):
            group[empty] = np.where(allowed[empty], group[sides[empty]], -1).max(axis=1)
            if (group[empty] < 0).all():
                break
    return group
