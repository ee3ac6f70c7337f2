"""The vocabulary paper's map: MiniSom's online training on sparse rows, one dense row at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

ROUND = 1000  # steps between two looks at whether anything has changed
MOST_STEPS = 10 * ROUND
FIRST_RATE = 0.5  # the paper gives its alpha 1 no value; this is MiniSom's

_BLOCK_ENTRIES = 1 << 22  # rows x cells at a time

# The paper's equations 4 and 5. MiniSom counts steps from 0.
SCHEDULES = {
    "falling": lambda first, step, steps: 1 / (step + 1),
    "printed": lambda first, step, steps: first * (1 - 1 / (step + 1)),
}


class Nearest(NamedTuple):
    cell: np.ndarray
    second: np.ndarray
    distance: np.ndarray  # to `cell`
    cosine: np.ndarray  # with `cell`


def train(
    rows: csr_array, shape: tuple[int, int], schedule: str, seed: int, check: Callable[[], None]
) -> tuple[np.ndarray, int]:
    """The codebook (float32[cells, terms]) once a round moves no row to another cell, and the steps taken."""
    from minisom import MiniSom

    som = MiniSom(
        *shape,
        rows.shape[1],
        learning_rate=FIRST_RATE,
        decay_function=SCHEDULES[schedule],
        topology="hexagonal",
        random_seed=seed,
    )
    generator, cells = np.random.default_rng(seed), None
    for start in range(0, MOST_STEPS, ROUND):
        for step, row in enumerate(generator.integers(rows.shape[0], size=ROUND), start):
            if step % 100 == 0:
                check()
            entries, dense = slice(*rows.indptr[row : row + 2]), np.zeros(rows.shape[1])
            dense[rows.indices[entries]] = rows.data[entries]
            som.update(dense, som.winner(dense), step, MOST_STEPS)
        codebook = som.get_weights().reshape(-1, rows.shape[1]).astype(np.float32)
        before, cells = cells, nearest(rows, codebook).cell
        if before is not None and np.array_equal(before, cells):
            break
    return codebook, start + ROUND


def nearest(rows: csr_array, codebook: np.ndarray) -> Nearest:
    """The cells nearest to some rows, by Euclidean distance."""
    columns = np.ascontiguousarray(codebook.T, np.float64)
    squares, size = (columns**2).sum(axis=0), max(_BLOCK_ENTRIES // len(codebook), 1)
    parts = []
    for start in range(0, max(rows.shape[0], 1), size):
        block = rows[start : start + size]
        products, length = block @ columns, np.sqrt(block.astype(np.float64).power(2).sum(axis=1))
        apart = squares - 2 * products
        cell, each = apart.argmin(axis=1), np.arange(len(length))
        distance = np.sqrt(np.maximum(apart[each, cell] + length**2, 0))
        cosine = products[each, cell] / np.maximum(length * np.sqrt(squares[cell]), 1e-30)
        apart[each, cell] = np.inf
        parts.append((cell, apart.argmin(axis=1), distance, cosine))
    return Nearest(*map(np.concatenate, zip(*parts, strict=True)))
