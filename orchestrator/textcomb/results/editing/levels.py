"""Keeps the three levels of a map nested when its clusters change."""

import numpy as np

from textcomb_workers.map.data import Regions


def nested(regions: Regions, cluster: np.ndarray, hits: np.ndarray) -> Regions:
    """The regions with these clusters, and as little else changed as can be.

    A cluster joins the broad group that holds most of it. A fine group that now lies in several clusters is
    parted, and its largest part keeps its number.
    """
    _, broad, is_largest, _ = _overlaps(cluster, regions.broad, hits)
    broad_of_cluster = np.zeros(cluster.max() + 1, np.int32)
    broad_of_cluster[np.unique(cluster)] = broad[is_largest]
    fine, _, is_largest, part_of_cell = _overlaps(regions.fine, cluster, hits)
    fine[~is_largest] = fine.max() + 1 + np.arange(np.count_nonzero(~is_largest))
    return Regions(cluster.astype(np.int32), broad_of_cluster[cluster], fine[part_of_cell].astype(np.int32))


def _overlaps(groups: np.ndarray, others: np.ndarray, hits: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each pair of a group and another that share cells: the group, the other, and whether the pair is
    the group's largest. Then each cell's pair."""
    pairs, pair_of_cell = np.unique(groups.astype(np.int64) << 32 | others, return_inverse=True)
    group, other = pairs >> 32, pairs & 0xFFFFFFFF
    order = np.lexsort((-np.bincount(pair_of_cell, hits), group))
    is_largest = np.zeros(len(pairs), bool)
    is_largest[order[np.unique(group[order], return_index=True)[1]]] = True
    return group, other, is_largest, pair_of_cell
