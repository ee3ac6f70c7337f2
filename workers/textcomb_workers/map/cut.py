"""Groups the cells of a trained map into clusters. Every cluster is one connected region."""

import numpy as np

from textcomb_workers.errors import InputError
from textcomb_workers.map.clustering.merging import groups_after, merge_order
from textcomb_workers.map.data import Map, Regions
from textcomb_workers.map.grid import hexgrid
from textcomb_workers.numerics.products import row_dots


def cut(trained: Map, clusters: int | None) -> Regions:
    """Without `clusters`, their number is chosen from the data.

    All cuts come from one order of merges, so the levels nest, and the trained clusters are one of the cuts.
    """
    hits, shape = trained.hits, trained.codebook.shape[:2]
    used = np.flatnonzero(hits)
    if clusters is None:
        clusters = min(trained.chosen, len(used))
    if clusters > len(used):
        raise InputError(
            f"The texts lie in {len(used):,} cells of this map, so it cannot hold {clusters:,} clusters. "
            f"Ask for at most {len(used):,}, or use `run --clusters {clusters}` for a larger map."
        )
    codebook, neighbours = trained.codebook.reshape(len(hits), -1), hexgrid.neighbours(*shape)
    owner = trained.owner
    patch = _patches(codebook, used, neighbours, owner)
    cell, side = np.nonzero(neighbours >= 0)
    touching = np.zeros((len(used), len(used)), bool)
    touching[patch[cell], patch[neighbours[cell, side]]] = True
    np.fill_diagonal(touching, False)
    merges = merge_order(codebook[used] * hits[used, None], touching, owner[used])

    def level(groups: int) -> np.ndarray:
        group = groups_after(merges, groups)[patch]
        return np.argsort(np.argsort(-np.bincount(group, hits), kind="stable")).astype(np.int32)[group]

    broad, fine = min(round(1.25 * clusters**0.5), clusters), min(max(3 * clusters, 8), len(used))
    return Regions(level(clusters), level(broad), level(fine))


def _patches(codebook: np.ndarray, used: np.ndarray, neighbours: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """Which of the `used` cells each cell goes with. An empty cell follows its most similar neighbour."""
    patch = np.full(len(codebook), -1)
    patch[used] = np.arange(len(used))
    while len(empty := np.flatnonzero(patch < 0)):
        beside = neighbours[empty]
        steps = (codebook[column] - codebook[empty] for column in beside.T)
        distances = np.column_stack([row_dots(step, step) for step in steps])
        distances[(beside < 0) | (patch[beside] < 0) | (owner[beside] != owner[empty, None])] = np.inf
        closest = beside[np.arange(len(empty)), distances.argmin(axis=1)]
        patch[empty] = np.where(np.isfinite(distances.min(axis=1)), patch[closest], -1)
    return patch
