"""The batch self-organising map. A text's cell is the nearest of those that its fine group owns."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.map.grid import hexgrid
from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.kept import kept
from textcomb_workers.numerics.lanes import load, store, zeros
from textcomb_workers.numerics.products import Spread, group_sums, in_turn, padded, row_dots, times

EPOCHS = 6
FIRST_SIGMA, LAST_SIGMA = 1.5, 0.5  # of the Gaussian neighbourhood, in cells
RADIUS = 3  # past which it is taken as 0
ACROSS = 0.5  # its strength across a group's border at first. It fades, so that a cell ends as its group's
BLOCK = 1 << 17  # the distances computed at once; they stay in the cache until they are read
TASK_BLOCKS = 4
LANES = 8


class Choices(NamedTuple):
    """Text i may take any of `cells[starts[i]:stops[i]]`."""

    cells: np.ndarray
    starts: np.ndarray
    stops: np.ndarray

    @classmethod
    def of(cls, owner: np.ndarray, patch: np.ndarray, cluster: np.ndarray, group: np.ndarray) -> "Choices":
        """The cells of each text's fine group, or of its cluster where its group is -1.

        `owner` and `patch` give each cell's cluster and group. Groups are numbered in their clusters' order.
        """
        cells, by_cluster, by_group = _in_order(owner, patch)
        starts, stops = (
            np.where(group < 0, by_cluster[cluster + end], by_group[group + end]) for end in (0, 1)
        )
        return cls(cells, starts, stops)


@kept
def _in_order(owner: np.ndarray, patch: np.ndarray) -> tuple[np.ndarray, ...]:
    """The cells by group, and where among them each cluster starts, and each group."""
    starts = (np.append(0, np.bincount(of_cell).cumsum()) for of_cell in (owner, patch))
    return np.argsort(patch.astype(np.uint16), kind="stable"), *starts


def best_cells(vectors: np.ndarray, codebook: np.ndarray, spread: Spread = in_turn) -> np.ndarray:
    """int32[n]: the row of codebook[cells, d] that is nearest to each of vectors[n, d]."""
    best, step = np.empty(len(vectors), np.int32), max(BLOCK // len(codebook), 64)
    halves, columns = row_dots(codebook, codebook) / 2, np.ascontiguousarray(codebook.T)

    def find(first: int) -> None:
        for start in range(first, min(first + TASK_BLOCKS * step, len(vectors)), step):
            closeness = vectors[start : start + step] @ columns
            closeness -= halves
            best[start : start + step] = closeness.argmax(axis=1)

    spread(find, range(0, len(vectors), TASK_BLOCKS * step))
    return best


def best_among(vectors: np.ndarray, codebook: np.ndarray, choices: Choices) -> np.ndarray:
    """int32[n]: each vector's nearest cell among its choices. It never depends on the other vectors."""
    best, arrays = np.empty(len(vectors), np.int32), tuple(frozen(part, np.int64) for part in choices)
    _best_among(padded(vectors), padded(codebook), arrays, np.empty(LANES, np.float32), best)
    return best


def neighbourhood(near: np.ndarray, weights: np.ndarray) -> csr_array:
    """[cells, cells], from the cells `near[cells, m]` each (see `hexgrid.within`), and their pull."""
    values = (weights * (near >= 0)).astype(np.float32).ravel()
    starts = np.arange(0, near.size + 1, near.shape[1], dtype=np.int32)
    return csr_array((values, np.maximum(near, 0).ravel(), starts), (len(near), len(near)))


def epoch(vectors: np.ndarray, cell: np.ndarray, codebook: np.ndarray, pull: csr_array) -> np.ndarray:
    """The next codebook: each cell's mean of the vectors, weighed by the `pull` between it and their cells.

    A cell that nothing pulls stays as it is.
    """
    totals = (pull @ np.bincount(cell, minlength=len(codebook)).astype(np.float32))[:, None]
    sums = times(pull, group_sums(vectors, cell, len(codebook)))
    return np.divide(sums, totals, out=codebook.copy(), where=totals > 0)


def train(
    vectors: np.ndarray,
    choices: Choices,
    means: np.ndarray,
    patch: np.ndarray,
    shape: tuple[int, int],
    generator: np.random.Generator,
) -> np.ndarray:
    """float32[cells, d]: the codebook, given each cell's fine group `patch` and the groups' means[g, d].

    A cell starts as a blend of the groups around it, so texts that resemble a neighbouring group end up on
    that side of their own.
    """
    near, distances = hexgrid.within(*shape, RADIUS)
    inside = patch[near] == patch[:, None]
    codebook = means[patch] + 0.01 * generator.standard_normal((len(patch), means.shape[1]), np.float32)
    sigmas, fading = np.geomspace(FIRST_SIGMA, LAST_SIGMA, EPOCHS), np.linspace(ACROSS, 0, EPOCHS)
    for number, (sigma, across) in enumerate(zip(sigmas, fading, strict=True)):
        pull = neighbourhood(near, np.exp(-0.5 * (distances / sigma) ** 2) * np.where(inside, 1, across))
        if number:
            codebook = epoch(vectors, best_among(vectors, codebook, choices), codebook, pull)
        else:
            codebook = epoch(codebook, np.arange(len(patch)), codebook, pull)
    return codebook


def map_errors(
    vectors: np.ndarray, cell: np.ndarray, codebook: np.ndarray, shape: tuple[int, int]
) -> tuple[float, float]:
    """The mean distance from a vector to its cell, and the share whose next best cell is not adjacent."""
    second, halves = np.empty_like(cell), row_dots(codebook, codebook) / 2
    for rows in np.array_split(np.arange(len(cell)), 1 + len(cell) // 128):
        closeness = vectors[rows] @ codebook.T - halves
        closeness[np.arange(len(rows)), cell[rows]] = -np.inf
        second[rows] = closeness.argmax(axis=1)
    torn = (hexgrid.neighbours(*shape)[cell] != second[:, None]).all(axis=1) & (second != cell)
    return float(np.linalg.norm(vectors - codebook[cell], axis=1).mean()), float(torn.mean())


@inline
def _repeats(vectors: np.ndarray, row: int) -> bool:
    """Texts that share no term with others all have one vector, and their group may fill the map."""
    at = 0
    while at < vectors.shape[1] and vectors[row, at] == vectors[row - 1, at]:
        at += 1
    return at == vectors.shape[1]


@kernel
def _best_among(
    vectors: np.ndarray,
    codebook: np.ndarray,
    choices: tuple[np.ndarray, np.ndarray, np.ndarray],
    squares: np.ndarray,
    best: np.ndarray,
) -> None:
    """The squared distance is summed in vector lanes, which end in `squares`."""
    (cells, starts, stops), width = choices, vectors.shape[1]
    for row in range(len(best)):
        if row and starts[row] == starts[row - 1] and stops[row] == stops[row - 1] and _repeats(vectors, row):
            best[row] = best[row - 1]
            continue
        least, best[row] = np.float32(np.inf), cells[starts[row]]
        for choice in range(starts[row], stops[row]):
            lanes = zeros(LANES)
            for at in range(0, width, LANES):
                negative = load(codebook, cells[choice] * width + at, LANES) * np.float32(-1)
                difference = load(vectors, row * width + at, LANES) + negative
                lanes = lanes + difference * difference
            store(squares, 0, lanes)
            distance = np.float32(0)
            for lane in range(LANES):
                distance += squares[lane]
            if distance < least:
                least, best[row] = distance, cells[choice]
