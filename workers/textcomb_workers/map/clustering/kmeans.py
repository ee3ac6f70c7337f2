"""Spherical k-means that never leaves a group empty."""

import numpy as np

from textcomb_workers.map.grid.som import best_cells
from textcomb_workers.numerics.products import Spread, group_sums, row_dots, unit_rows

SAMPLE_ROWS = 10_000
ROUNDS = 2


def k_means(vectors: np.ndarray, groups: int, generator: np.random.Generator, spread: Spread) -> np.ndarray:
    """int32[n]: each vector's group, starting from random vectors. There must be enough of them."""
    sample = vectors[generator.permutation(len(vectors))[: max(SAMPLE_ROWS, 5 * groups)]]
    group = settled(sample, _nearest(sample, sample[:groups], spread), spread)
    return _nearest(vectors, directions(sample, group), spread)


def settled(vectors: np.ndarray, group: np.ndarray, spread: Spread) -> np.ndarray:
    """The groups after a few rounds of Lloyd's method."""
    for _ in range(ROUNDS):
        group = _nearest(vectors, directions(vectors, group), spread)
    return group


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
