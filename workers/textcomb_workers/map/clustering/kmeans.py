"""Spherical k-means that never leaves a group empty."""

import numpy as np

from textcomb_workers.map.grid.som import best_cells
from textcomb_workers.numerics.products import Spread, group_sums, row_dots, unit_rows

SAMPLE_ROWS, ROWS_PER_GROUP = 10_000, 5
ROUNDS = 3


def sample_size(groups: int) -> int:
    return max(SAMPLE_ROWS, ROWS_PER_GROUP * groups)


def k_means(vectors: np.ndarray, groups: int, drawn: np.ndarray, spread: Spread) -> np.ndarray:
    """int32[n]: each vector's group, learned from some that were `drawn`. The first are the first centres."""
    sample = vectors[drawn]
    centres = sample[:groups]
    for _ in range(ROUNDS):
        centres = directions(sample, _nearest(sample, centres, spread))
    return _nearest(vectors, centres, spread)


def directions(vectors: np.ndarray, group: np.ndarray) -> np.ndarray:
    """[groups, d]: the direction of each group's mean."""
    return unit_rows(group_sums(vectors, group, group.max() + 1))


def _nearest(vectors: np.ndarray, centres: np.ndarray, spread: Spread) -> np.ndarray:
    """Each vector's nearest centre, except that a centre with none takes one of the worst served."""
    group = best_cells(vectors, centres, spread)
    sizes = np.bincount(group, minlength=len(centres))
    if not sizes.all():
        worst_first = np.argsort(row_dots(vectors, centres[group]), kind="stable")
        keepers = np.zeros(len(centres), np.int64)
        np.maximum.at(keepers, group[worst_first], np.arange(len(group)))
        spare, empty = np.delete(worst_first, keepers[sizes > 0]), np.flatnonzero(sizes == 0)
        group[spare[: len(empty)]] = empty
    return group
