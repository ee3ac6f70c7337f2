"""The batch self-organising map: two matrix products an epoch."""

from collections.abc import Callable

import numpy as np

from textcomb_workers.map.grid import hexgrid
from textcomb_workers.numerics.products import Spread, group_sums, in_turn, members, row_dots

EPOCHS = 10
LAST_SIGMA = 0.5
TEXTS_PER_CELL = 25  # that training looks at
BLOCK = 1 << 17  # the distances computed at once; they stay in the cache until they are read
TASK_BLOCKS = 4


def best_cells(vectors: np.ndarray, codebook: np.ndarray, spread: Spread = in_turn) -> np.ndarray:
    """int32[n]: the row of codebook[cells, d] that is nearest to each of vectors[n, d]."""
    best, closeness = np.empty(len(vectors), np.int32), _closeness(codebook)
    step = max(BLOCK // len(codebook), 64)

    def find(first: int) -> None:
        for start in range(first, min(first + TASK_BLOCKS * step, len(vectors)), step):
            best[start : start + step] = closeness(vectors[start : start + step]).argmax(axis=1)

    spread(find, range(0, len(vectors), TASK_BLOCKS * step))
    return best


def epoch(vectors: np.ndarray, codebook: np.ndarray, apart: np.ndarray, sigma: float) -> np.ndarray:
    """The next codebook: each cell's mean of the vectors, weighed by a Gaussian of the squared distances
    `apart[cells, cells]` between it and their best cells."""
    cell = best_cells(vectors, codebook)
    pull = np.exp(np.maximum(apart * np.float32(-0.5 / sigma**2), -60))
    hits = np.bincount(cell, minlength=len(codebook)).astype(np.float32)
    return pull @ group_sums(vectors, cell, len(codebook)) / (pull @ hits)[:, None]


def squared_distances(points: np.ndarray) -> np.ndarray:
    x, y = points.astype(np.float32).T
    return (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2


def train_regions(
    vectors: np.ndarray,
    cluster: np.ndarray,
    owner: np.ndarray,
    shape: tuple[int, int],
    generator: np.random.Generator,
    spread: Spread,
) -> np.ndarray:
    """float32[cells, d]: a codebook in which each cell has learned from its `owner` cluster.

    A region starts out leaning towards the regions around it, so its texts that resemble a neighbour's end up
    on that side.
    """
    points, clusters = hexgrid.centres(*shape).astype(np.float32), int(owner.max()) + 1
    means = group_sums(vectors, cluster, clusters) / np.bincount(cluster).astype(np.float32)[:, None]
    places = group_sums(points, owner, clusters) / np.bincount(owner).astype(np.float32)[:, None]
    noise = 0.01 * generator.standard_normal((2, vectors.shape[1]), np.float32)
    shuffled = generator.permutation(len(vectors))
    texts, regions, codebook = members(cluster[shuffled], clusters), members(owner, clusters), means[owner]

    def train(number: int) -> None:
        cells, towards = regions[number], places - places[number]
        slope = (towards.T / (row_dots(towards, towards) + 1) ** 1.5) @ (means - means[number])
        slope = 0.1 * (slope / (np.linalg.norm(slope) + 1e-9) + noise) / len(cells) ** 0.5
        learned = means[number] + (points[cells] - places[number]) @ slope
        sample = vectors[shuffled[texts[number][: TEXTS_PER_CELL * len(cells)]]]
        apart, widest = squared_distances(points[cells]), max(len(cells) ** 0.5 / 3 / LAST_SIGMA, 1)
        for left in reversed(range(EPOCHS)):
            learned = epoch(sample, learned, apart, LAST_SIGMA * widest ** (left / EPOCHS))
        codebook[cells] = learned

    spread(train, [number for number, cells in enumerate(regions) if len(cells) > 1])
    return codebook


def best_cells_in_regions(
    vectors: np.ndarray,
    cluster: np.ndarray,
    codebook: np.ndarray,
    owner: np.ndarray,
    spread: Spread = in_turn,
) -> np.ndarray:
    """int32[n]: each vector's nearest cell in its cluster's region.

    Double precision hides BLAS's rounding, which varies with the batch.
    """
    cell, clusters = np.empty(len(vectors), np.int32), int(owner.max()) + 1
    texts, regions = members(cluster, clusters), members(owner, clusters)

    def find(number: int) -> None:
        rows, cells = texts[number], regions[number]
        cell[rows] = cells[best_cells(vectors[rows].astype(np.float64), codebook[cells].astype(np.float64))]

    spread(find, np.flatnonzero(np.bincount(cluster)))
    return cell


def map_errors(
    vectors: np.ndarray, cell: np.ndarray, codebook: np.ndarray, shape: tuple[int, int]
) -> tuple[float, float]:
    """The mean distance from a vector to its cell, and the share whose next best cell is not adjacent."""
    closeness = _closeness(codebook)(vectors)
    closeness[np.arange(len(cell)), cell] = -np.inf
    second = closeness.argmax(axis=1)
    torn = (hexgrid.neighbours(*shape)[cell] != second[:, None]).all(axis=1) & (second != cell)
    return float(np.linalg.norm(vectors - codebook[cell], axis=1).mean()), float(torn.mean())


def _closeness(codebook: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A function from vectors v to v.c - c.c / 2 for every cell c: the nearer, the higher."""
    halves, columns = row_dots(codebook, codebook) / 2, np.ascontiguousarray(codebook.T)

    def closeness(vectors: np.ndarray) -> np.ndarray:
        products = vectors @ columns
        products -= halves
        return products

    return closeness
