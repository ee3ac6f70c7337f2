"""Names that the user gave to clusters, and how they follow the documents when the clusters change."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class GivenName:
    """A name is tied to the cells that it was given to, so it comes back when a recut brings them back."""

    name: str
    cells: list[int]


def claim(name: GivenName, group_of_cell: np.ndarray, hits: np.ndarray) -> tuple[int, float]:
    """The group that keeps most of a name's documents, and the Jaccard index of its documents and those."""
    weights = hits if hits[name.cells].any() else np.ones_like(hits)  # its texts may all have been moved
    kept = np.bincount(group_of_cell[name.cells], weights[name.cells])
    group = int(kept.argmax())
    return group, round(kept[group] / (weights[group_of_cell == group].sum() + kept.sum() - kept[group]), 9)


def shown_names(given: list[GivenName], group_of_cell: np.ndarray, hits: np.ndarray) -> dict[int, str]:
    """Of several names that claim one group, the one that fits best is shown, or else the latest."""
    claims = [(*claim(name, group_of_cell, hits), order) for order, name in enumerate(given)]
    return {group: given[order].name for group, _, order in sorted(claims)}


def carry_over(
    given: list[GivenName], old_cells: np.ndarray, new_cells: np.ndarray, new_clusters: np.ndarray
) -> list[GivenName]:
    """The names on a new map, from the old and the new cell of each text that both maps hold."""
    carried = []
    for name in given:
        cells = new_cells[np.isin(old_cells, name.cells) & (new_cells >= 0)]
        if len(cells):
            cluster = np.bincount(new_clusters[cells]).argmax()
            carried.append(GivenName(name.name, np.unique(cells[new_clusters[cells] == cluster]).tolist()))
    return carried
