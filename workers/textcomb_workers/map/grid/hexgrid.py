"""The geometry of a hexagonal map, as MiniSom's hexagonal topology has it.

Cell `row * cols + col` is MiniSom's neuron (row, col). MiniSom lays its first index along x, so a map of
rows x cols is `rows` cells wide and `cols` cells high. Every second line is shifted by half a cell.
"""

import numpy as np

LINE_HEIGHT = np.sqrt(3) / 2
_STEPS = np.array([(1, 0), (0.5, 1), (-0.5, 1), (-1, 0), (-0.5, -1), (0.5, -1)])  # in cells and in lines


def centres(rows: int, cols: int) -> np.ndarray:
    """float64[cells, 2]: the x and y of each cell. Neighbours are 1 apart; hexagons point upwards."""
    row, col = np.divmod(np.arange(rows * cols), cols)
    return np.column_stack([row - _shift(col, cols), col * LINE_HEIGHT])


def neighbours(rows: int, cols: int) -> np.ndarray:
    """int32[cells, 6]: the cell beyond each side, or -1. Side s faces 60 s degrees from the x axis."""
    return _cells_at(_STEPS, rows, cols)


def within(rows: int, cols: int, radius: int) -> tuple[np.ndarray, np.ndarray]:
    """The m cells at most `radius` from each (int32[cells, m]; -1 off the map), and their distances[m]."""
    across, lines = np.mgrid[-2 * radius : 2 * radius + 1, -2 * radius : 2 * radius + 1].reshape(2, -1)
    steps = np.column_stack([across + lines % 2 / 2, lines])
    distances = np.hypot(steps[:, 0], lines * LINE_HEIGHT)
    near = distances < radius + 1e-6
    return _cells_at(steps[near], rows, cols), distances[near]


def _cells_at(steps: np.ndarray, rows: int, cols: int) -> np.ndarray:
    col = np.arange(rows * cols)[:, None] % cols + steps[:, 1].astype(int)
    row = np.rint(centres(rows, cols)[:, :1] + steps[:, 0] + _shift(col, cols)).astype(int)
    inside = (row >= 0) & (row < rows) & (col >= 0) & (col < cols)
    return np.where(inside, row * cols + col, -1).astype(np.int32)


def _shift(col: np.ndarray, cols: int) -> np.ndarray:
    return (cols - col) % 2 / 2
