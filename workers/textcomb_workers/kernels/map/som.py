"""The batch self-organising map: two matrix products an epoch."""

from collections.abc import Callable, Iterator

import numpy as np

from textcomb_workers.kernels import hexgrid
from textcomb_workers.kernels.map.products import group_sums, row_dots

EPOCHS = 10
LAST_SIGMA = 0.5
TEXTS_PER_CELL = 30  # that training looks at
BLOCK = 1 << 17  # the distances computed at once; they stay in the cache until they are read


def best_cells(vectors: np.ndarray, codebook: np.ndarray) -> np.ndarray:
    """int32[n]: the row of codebook[cells, d] that is nearest to each of vectors[n, d]."""
    best = np.empty(len(vectors), np.int32)
    for rows, closeness in _closeness(vectors, codebook):
        best[rows] = closeness.argmax(axis=1)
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
    home: np.ndarray,
    shape: tuple[int, int],
    generator: np.random.Generator,
    check: Callable[[], None],
) -> np.ndarray:
    """float32[cells, d]: a codebook in which each cell has learned from the cluster that is its `home`.

    A region starts out leaning towards the regions around it, so its texts that resemble a neighbour's end up
    on that side.
    """
    points, clusters = hexgrid.centres(*shape).astype(np.float32), int(home.max()) + 1
    means = group_sums(vectors, cluster, clusters) / np.bincount(cluster).astype(np.float32)[:, None]
    places = group_sums(points, home, clusters) / np.bincount(home).astype(np.float32)[:, None]
    codebook = means[home]
    for number, (rows, cells) in enumerate(
        zip(_members(cluster, clusters), _members(home, clusters), strict=True)
    ):
        if len(cells) == 1:
            continue
        check()
        towards = places - places[number]
        slope = (towards.T / (row_dots(towards, towards) + 1) ** 1.5) @ (means - means[number])
        slope = slope / (np.linalg.norm(slope) + 1e-9) + 0.01 * generator.standard_normal(
            slope.shape, np.float32
        )
        learned = means[number] + (points[cells] - places[number]) @ slope * (0.1 / len(cells) ** 0.5)
        sample = vectors[generator.permutation(rows)[: TEXTS_PER_CELL * len(cells)]]
        apart, first_sigma = squared_distances(points[cells]), max(len(cells) ** 0.5 / 3, LAST_SIGMA)
        for left in range(EPOCHS - 1, -1, -1):
            learned = epoch(
                sample, learned, apart, LAST_SIGMA * (first_sigma / LAST_SIGMA) ** (left / EPOCHS)
            )
        codebook[cells] = learned
    return codebook


def cells_at_home(
    vectors: np.ndarray, cluster: np.ndarray, codebook: np.ndarray, home: np.ndarray
) -> np.ndarray:
    """int32[n]: each vector's nearest cell in its cluster's region.

    Double precision hides BLAS's rounding, which varies with the batch.
    """
    cell, clusters = np.empty(len(vectors), np.int32), int(home.max()) + 1
    for rows, cells in zip(_members(cluster, clusters), _members(home, clusters), strict=True):
        if len(rows):
            cell[rows] = cells[
                best_cells(vectors[rows].astype(np.float64), codebook[cells].astype(np.float64))
            ]
    return cell


def map_errors(vectors: np.ndarray, cell: np.ndarray, codebook: np.ndarray, shape: tuple[int, int]) -> dict:
    """The mean distance from a vector to its cell, and the share whose next best cell is not adjacent."""
    second = np.empty_like(cell)
    for rows, closeness in _closeness(vectors, codebook):
        closeness[np.arange(len(closeness)), cell[rows]] = -np.inf
        second[rows] = closeness.argmax(axis=1)
    torn = (hexgrid.neighbours(*shape)[cell] != second[:, None]).all(axis=1) & (second != cell)
    return {
        "quantisation_error": float(np.linalg.norm(vectors - codebook[cell], axis=1).mean()),
        "topographic_error": float(torn.mean()),
    }


def _closeness(vectors: np.ndarray, codebook: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """For each block of rows, v.c - c.c / 2 for every cell c: the nearer, the higher."""
    halves, columns = row_dots(codebook, codebook) / 2, np.ascontiguousarray(codebook.T)
    step = max(BLOCK // len(codebook), 64)
    for start in range(0, len(vectors), step):
        closeness = vectors[start : start + step] @ columns
        closeness -= halves
        yield slice(start, start + step), closeness


def _members(group: np.ndarray, groups: int) -> list[np.ndarray]:
    order = np.argsort(group.astype(np.uint16), kind="stable")  # a radix sort
    return np.split(order, np.bincount(group, minlength=groups).cumsum()[:-1])
