"""Gives each cluster one connected region of the map, next to the clusters that it resembles."""

import heapq
import math

import numpy as np

from textcomb_workers.map.grid import hexgrid

MOST_CELLS = 16_000
AREA_POWER = 0.8  # a little under 1, so that small clusters can be seen
SHARPNESS = 8  # of the softmax over cosines that says which clusters attract one another
ATTRACTING = 0.7  # the share of the rounds in which they do; the rest only settle the borders
WORK = 1e7  # clusters x cells x rounds: large maps get fewer rounds


def map_shape(texts: int, clusters: int, groups: int) -> tuple[int, int]:
    """A map somewhat wider than high, with room to cut every cluster and fine group finer."""
    cells = min(max(5 * math.sqrt(texts), 8 * clusters, 2 * groups), texts, MOST_CELLS)
    rows = math.ceil(math.sqrt(1.2 * cells) - 0.5)
    return rows, math.ceil(cells / rows)


def areas_of(sizes: np.ndarray, cells: int) -> np.ndarray:
    """Share out the cells: one each, and the rest by size."""
    shares = np.maximum(sizes, 1) ** AREA_POWER
    return 1 + max(cells - len(sizes), 0) * shares / shares.sum()


def lay_out(centres: np.ndarray, areas: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """int32[cells]: the cluster that owns each cell, given the clusters' directions[k, d].

    Each gets at least one cell, and about its share of the areas[k].
    """
    points = hexgrid.centres(*shape).astype(np.float32)
    if len(centres) == 1:
        return np.zeros(len(points), np.int32)
    points -= points.mean(axis=0)
    areas = (areas * len(points) / areas.sum()).astype(np.float32)
    return _grown(_claims(centres, areas, points), hexgrid.neighbours(*shape))


def _claims(centres: np.ndarray, areas: np.ndarray, points: np.ndarray) -> np.ndarray:
    """[k, cells]: each cluster's claim to each cell. The strongest claims form a power diagram.

    Clusters start along their two principal axes. Each round pulls them towards similar ones, and then shares
    out the cells by area with a step of Sinkhorn's method, which spreads them over the map again.
    """
    centred = centres - centres.mean(axis=0)
    places = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]  # the largest eigenvalues come last
    angles = np.arange(len(places))
    places += 1e-3 * np.column_stack([np.cos(angles), np.sin(angles)])  # parts clusters that coincide
    likeness = centres @ centres.T
    np.fill_diagonal(likeness, -2)
    likeness = np.exp(SHARPNESS * (likeness - likeness.max(axis=1, keepdims=True)))
    likeness /= likeness.sum(axis=1, keepdims=True)

    power, spread = np.zeros((len(areas), 1), np.float32), points.std(axis=0)
    rounds = int(np.clip(WORK / (len(areas) * len(points)), 4, 40))
    for progress in np.linspace(0, 1, rounds).tolist():
        if progress < ATTRACTING:
            places += (ATTRACTING - progress) * (likeness @ places - places) * (len(areas) > 3)
            places -= np.average(places, axis=0, weights=areas)
            places *= spread / np.sqrt(np.average(places**2, axis=0, weights=areas) + 1e-12)
        softness = float(areas.mean()) * 0.1**progress  # Sinkhorn's temperature, which falls tenfold
        near = 2 * places @ points.T - (places**2).sum(axis=1, keepdims=True)  # minus distance^2 + c
        for _ in range(3):
            claims = near + power
            claims -= claims.max(axis=0)
            shares = np.exp(np.maximum(claims / softness, -60))  # the floor avoids slow subnormal numbers
            shares /= shares.sum(axis=0)
            held = shares.sum(axis=1, keepdims=True)
            power += softness * np.log(areas[:, None] / held)
        places = shares @ points / held
    return claims


def _grown(claims: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Grow each region from one cell, always taking the strongest claim to a cell beside a region."""
    owner = np.full(len(neighbours), -1, np.int32)
    won = claims == 0  # claims are relative to the strongest; a region starts deep inside what it won
    depth = (won[:, neighbours] & (neighbours >= 0)).sum(axis=2, dtype=np.float32) * won
    for cluster in np.argsort(won.sum(axis=1), kind="stable"):
        owner[np.argmax(np.where(owner < 0, claims[cluster] + depth[cluster], -np.inf))] = cluster
    sides = neighbours.tolist()
    frontier: list[tuple[float, int, int]] = []

    def extend_frontier(cell: int, cluster: int) -> None:
        for beside in sides[cell]:
            if beside >= 0 and owner[beside] < 0:
                heapq.heappush(frontier, (-float(claims[cluster, beside]), beside, cluster))

    for cell in np.flatnonzero(owner >= 0).tolist():
        extend_frontier(cell, int(owner[cell]))
    while frontier:
        _, cell, cluster = heapq.heappop(frontier)
        if owner[cell] < 0:
            owner[cell] = cluster
            extend_frontier(cell, cluster)
    return owner
