"""Makes room on a map for new subjects: bands of cells below it, so that old cells keep their numbers."""

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.map.data import Map, Placement
from textcomb_workers.numerics.products import with_unit_rows

NARROWEST = 4  # cells across a subject's patch, where the map is so wide
POWER_STEPS = 8


def grow(
    grid: Map, weights: csr_array, subject: np.ndarray, guessed: np.ndarray
) -> tuple[Map, np.ndarray, Placement]:
    """The larger map, the subject of each new cell, and the place of each of these rows of new subjects.

    `guessed` is the old cell that each row is most like, or -1. A new cell's vector is the mean of those, as
    the map's vectors cannot express new words. The caller counts the hits.
    """
    (_, cols, length), old_cells = grid.codebook.shape, len(grid.hits)
    of_cell = _bands(np.bincount(subject) * old_cells / grid.hits.sum(), cols)
    weights, old_vectors = with_unit_rows(weights), grid.codebook.reshape(old_cells, -1)
    cell, fit = np.empty_like(subject), np.empty(len(subject), np.float32)
    vectors = np.empty((of_cell.size, length), grid.codebook.dtype)
    likeness = np.where(guessed[:, None] >= 0, old_vectors[guessed], old_vectors.mean(axis=0))
    for number in range(subject.max() + 1):
        rows, cells = np.flatnonzero(subject == number), np.flatnonzero(of_cell == number)
        height = np.count_nonzero((of_cell == number).any(axis=1))
        _spread(weights, rows, cells.reshape(height, -1), cell)
        vectors[cells] = likeness[rows].mean(axis=0)
        for place in np.unique(cell[rows]):
            held = rows[cell[rows] == place]
            vectors[place] = (vectors[place] + likeness[held].mean(axis=0)) / 2
        centre = weights[rows].sum(axis=0)
        fit[rows] = weights[rows] @ centre / np.linalg.norm(centre)
    of_cell = of_cell.ravel()
    grown = grid._replace(
        codebook=np.concatenate([grid.codebook, vectors.reshape(-1, cols, length)]),
        hits=np.pad(grid.hits, (0, len(of_cell))),
        owner=np.append(grid.owner, grid.owner.max() + 1 + of_cell),
        group=np.append(grid.group, grid.group.max() + 1 + of_cell),
    )
    return grown, of_cell, Placement(cell + old_cells, fit.clip(0, 1))


def _bands(wanted: np.ndarray, cols: int) -> np.ndarray:
    """int32[new rows, cols]: each cell's subject, given how many cells each is worth."""
    bands, abreast = [], max(cols // NARROWEST, 1)
    for first in range(0, len(wanted), abreast):
        sizes = wanted[first : first + abreast]
        least = min(NARROWEST // 2, cols)
        spare = np.round(np.cumsum(sizes) / sizes.sum() * (cols - least * len(sizes)))
        widths = least + np.diff(spare, prepend=0).astype(int)
        line = np.repeat(np.arange(first, first + len(sizes), dtype=np.int32), widths)
        bands += [line] * int(np.ceil(sizes.sum() / cols))
    return np.array(bands)


def _spread(weights: csr_array, rows: np.ndarray, cells: np.ndarray, cell: np.ndarray) -> None:
    """Set the `cell` of some rows within a rectangle by halving both, the rows along their main axis."""
    own = weights[rows]
    if cells.size == 1 or len(rows) < 2 or not np.ptp(along := _principal_scores(own)) > 1e-4:
        cell[rows] = cells.flat[cells.size // 2]
        return
    halves = np.array_split(cells, 2, axis=int(cells.shape[1] >= cells.shape[0]))
    share = halves[0].size / cells.size
    is_first = along <= np.quantile(along, share, method="lower")  # copies stay together
    is_first = along < along.max() if is_first.all() else is_first
    _spread(weights, rows[is_first], halves[0], cell)
    _spread(weights, rows[~is_first], halves[1], cell)


def _principal_scores(rows: csr_array) -> np.ndarray:
    """Each row's place along the axis on which they differ most, by the power method."""
    rows = rows[:, np.unique(rows.indices)].astype(np.float64)
    scores = np.cos(np.arange(rows.shape[0]))  # any start will do that is not constant
    for _ in range(POWER_STEPS):
        axis = rows.T @ (scores - scores.mean())
        scores = rows @ (axis / max(np.linalg.norm(axis), 1e-12))
    return scores
