"""Groups the cells of a trained map into clusters. Every cluster is one connected region.

All cuts come from one order of merges, so they nest: cells join within their fine group, fine groups within
their trained cluster, and then the clusters. Only what touches can join.
"""

from functools import cached_property

import numpy as np

from textcomb_workers.errors import InputError
from textcomb_workers.map.clustering.merging import groups_after, merge_order
from textcomb_workers.map.data import Map, Regions
from textcomb_workers.map.grid import hexgrid
from textcomb_workers.numerics.products import group_sums, row_dots

BROAD_SHARE = 1.25  # k clusters make this times the root of k broad groups
FEWEST_FINE = 8
FINE_PER_CLUSTER = 3  # a map with few trained fine groups is cut finer than they are, up to this many:
MOST_CUT_FINER = 1000


def cut(trained: Map, clusters: int | None) -> Regions:
    """Without `clusters`, their number is chosen from the data."""
    used = int(np.count_nonzero(trained.hits))
    if clusters is None:
        clusters = min(trained.chosen, used)
    if clusters > used:
        raise InputError(
            f"The texts lie in {used:,} cells of this map, so it cannot hold {clusters:,} clusters. "
            f"Ask for at most {used:,}, or use `run --clusters {clusters}` for a larger map."
        )
    tree = _Tree(trained, np.arange(len(trained.hits)))
    broad = min(round(BROAD_SHARE * clusters**0.5), clusters)
    fine = max(tree.groups, clusters, min(FINE_PER_CLUSTER * clusters, MOST_CUT_FINER), FEWEST_FINE)
    return Regions(tree.level(clusters), tree.level(broad), tree.level(min(fine, used)))


def split(trained: Map, cells: np.ndarray, parts: int) -> np.ndarray:
    """int32[cells]: some cells in `parts` groups, largest first. At least that many must hold texts."""
    return _Tree(trained, cells).level(parts)


class _Tree:
    """The merges of some cells. Those within fine groups are many, and are only made if a cut needs them."""

    def __init__(self, trained: Map, cells: np.ndarray) -> None:
        position = np.full(len(trained.hits) + 1, -1)
        position[cells] = np.arange(len(cells))
        self._sides = position[hexgrid.neighbours(*trained.codebook.shape[:2])[cells]]
        self._vectors, self._hits = (
            trained.codebook.reshape(len(trained.hits), -1)[cells],
            trained.hits[cells],
        )
        self._owner, self._group = trained.owner[cells], trained.group[cells]
        self._leader = self._leaders()
        self.groups = len(np.unique(self._group[self._leader]))

    def level(self, count: int) -> np.ndarray:
        """int32[cells]: each cell's group when `count` are left, numbered from the largest."""
        leaf, merges = self._of_groups if count <= self.groups else self._of_cells
        group = groups_after(merges, count)[leaf]
        return np.argsort(np.argsort(-np.bincount(group, self._hits), kind="stable")).astype(np.int32)[group]

    @cached_property
    def _of_groups(self) -> tuple[np.ndarray, np.ndarray]:
        return self._merges(self._group[self._leader], self._owner[self._leader])

    @cached_property
    def _of_cells(self) -> tuple[np.ndarray, np.ndarray]:
        return self._merges(self._leader, self._group[self._leader])

    def _merges(self, unit: np.ndarray, family: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's leaf of the tree, and the leaves' merges. Cells of one `unit` are one leaf."""
        _, first, leaf = np.unique(unit, return_index=True, return_inverse=True)
        cell, side = np.nonzero(self._sides >= 0)
        touching = leaf[cell], leaf[self._sides[cell, side]]
        sums = group_sums(self._vectors * self._hits[:, None], leaf, len(first))
        return leaf, merge_order(sums, touching, family[first])

    def _leaders(self) -> np.ndarray:
        """The cell with texts that each cell goes with. An empty cell follows its most similar neighbour.

        That is one of its own fine group where there is any, or else of its own cluster.
        """
        leader = np.where(self._hits > 0, np.arange(len(self._hits)), -1)
        for family in (self._group, self._owner, np.zeros_like(self._owner)):
            while len(empty := np.flatnonzero(leader < 0)):
                beside = self._sides[empty]
                steps = (self._vectors[column] - self._vectors[empty] for column in beside.T)
                distances = np.column_stack([row_dots(step, step) for step in steps])
                distances[(beside < 0) | (leader[beside] < 0) | (family[beside] != family[empty, None])] = (
                    np.inf
                )
                if not (found := np.isfinite(distances.min(axis=1))).any():
                    break
                leader[empty[found]] = leader[beside[found, distances[found].argmin(axis=1)]]
        return np.where(leader < 0, self._hits.argmax(), leader)  # a split's cells may have empty islands
