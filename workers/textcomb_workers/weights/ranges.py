"""The weights of some rows, from only the ranges that hold them."""

import numpy as np
from scipy import sparse

from textcomb_workers.engine.partition import by_piece
from textcomb_workers.engine.stage import Unit
from textcomb_workers.spelling.correcting_stages import RANGES
from textcomb_workers.weights.data import WEIGHTS

READS = (WEIGHTS, RANGES)


def weights_of(unit: Unit, rows: np.ndarray) -> sparse.csr_array:
    """For ascending rows. Unlike `unit.load(WEIGHTS)`, it does not make the machine join all the weights."""
    starts = [start for start, _ in unit.load(RANGES)]
    held = by_piece(rows, [*starts, unit.job.rows])
    taken = [unit.load(WEIGHTS[part]).matrix()[own] for part, own in held]
    return sparse.vstack(taken or [unit.load(WEIGHTS[0]).take(rows)], format="csr")
