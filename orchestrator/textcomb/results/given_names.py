"""Names that the user gave to clusters, and how they follow the documents when the clusters change."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class GivenName:
    """A name is tied to the cells that it was given to, so it comes back when a recut brings them back."""

    name: str
    cells: list[int]


def shown_names(given: list[GivenName], group_of_cell: np.ndarray, hits: np.ndarray) -> dict[int, GivenName]:
    """Each name goes to the group that keeps most of its documents.

    Of several names for one group, the one whose documents are most nearly the group's is shown.
    """
    sizes = np.bincount(group_of_cell, hits)
    claims = []
    for order, name in enumerate(given):
        kept = np.bincount(group_of_cell[name.cells], hits[name.cells])
        group = int(kept.argmax())
        claims.append((kept[group] / max(sizes[group] + kept.sum() - kept[group], 1), order, group))
    return {group: given[order] for _, order, group in sorted(claims)}


def rename(
    given: list[GivenName], group: int, name: str, group_of_cell: np.ndarray, hits: np.ndarray
) -> list[GivenName]:
    """The names after the user changed the one shown for a group. A blank name only takes that one away."""
    replaced = shown_names(given, group_of_cell, hits).get(group)
    added = [GivenName(name, np.flatnonzero(group_of_cell == group).tolist())] if name else []
    return [other for other in given if other is not replaced] + added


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
