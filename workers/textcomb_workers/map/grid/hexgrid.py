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
    col = np.arange(rows * cols)[:, None] % cols + _STEPS[:, 1].astype(int)
    row = np.rint(centres(rows, cols)[:, :1] + _STEPS[:, 0] + _shift(col, cols)).astype(int)
    inside = (row >= 0) & (row < rows) & (col >= 0) & (col < cols)
    return np.where(inside, row * cols + col, -1).astype(np.int32)


def _shift(col: np.ndarray, cols: int) -> np.ndarray:
    return (cols - col) % 2 / 2
