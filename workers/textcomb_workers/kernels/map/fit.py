"""How typical a text is of its cell, and whether it belongs on the map at all."""

from typing import NamedTuple

import numpy as np

from textcomb_workers.kernels.map.products import row_dots, unit_rows
from textcomb_workers.kernels.map.vectors import WORD_DIMENSIONS, Own

NOVEL_SHARE = 0.07  # of the map's own texts, if each were new
CLOSEST = 5


class Places(NamedTuple):
    cell: np.ndarray  # int32[n]
    agreement: np.ndarray  # float32[n]: the cosine between a text's own vector and its cell's
    familiarity: np.ndarray  # float32[n, 2]: by its words, and by its embedding


def describe(own: Own, scores: np.ndarray, cell: np.ndarray, codebook: np.ndarray) -> Places:
    """By words, a familiar text has close neighbours, and its terms point firmly in one direction."""
    familiarity = np.zeros((len(cell), 2), np.float32)
    familiarity[:, 0] = scores[:, :CLOSEST].sum(axis=1) * np.cbrt(own.strength)
    if own.meaning is not None:
        familiarity[:, 1] = row_dots(own.meaning, unit_rows(codebook[:, WORD_DIMENSIONS:].copy())[cell])
    agreement = row_dots(own.vectors, unit_rows(codebook.copy())[cell])
    return Places(cell, np.clip(agreement, 0, 1), np.maximum(familiarity, 0))


def norms(familiarity: np.ndarray) -> np.ndarray:
    """[2, 2]: the familiarity that makes a text novel, and the usual one, from the map's own texts."""
    return np.quantile(familiarity, (NOVEL_SHARE, 0.5), axis=0).astype(np.float32)


def judge(places: Places, norms: np.ndarray, by_meaning: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each text's fit, and whether it is novel. Fit is the agreement, less for an unfamiliar text."""
    familiarity, (least, usual) = places.familiarity[:, int(by_meaning)], norms[:, int(by_meaning)]
    doubt = np.sqrt(np.minimum(familiarity / usual, 1)) if usual > 0 else 1
    return places.agreement * doubt, familiarity <= least
