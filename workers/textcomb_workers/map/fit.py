"""How typical a text is of its cell, and whether it belongs on the map at all."""

from typing import NamedTuple

import numpy as np

from textcomb_workers.map.clustering.vectors import MEANING_DIMENSIONS, TextVectors
from textcomb_workers.numerics.products import row_dots, unit_rows

NOVEL_SHARE = 0.07  # of the map's own texts, if each were new
NORM_ROWS = 200_000  # that are enough to measure it
CLOSEST = 5  # the neighbours that make a text familiar


class Places(NamedTuple):
    cell: np.ndarray  # int32[n]
    agreement: np.ndarray  # float32[n]: the cosine between a text's own vector and its cell's
    familiarity: np.ndarray  # float32[n, 2]: by its words, and by its embedding (-1 without one)


def describe(own: TextVectors, scores: np.ndarray, cell: np.ndarray, codebook: np.ndarray) -> Places:
    """By words, a familiar text has close neighbours, and its terms point firmly in one direction."""
    familiarity = np.full((len(cell), 2), -1, np.float32)
    familiarity[:, 0] = scores[:, :CLOSEST].sum(axis=1) * np.cbrt(own.strength)
    if own.meaning is not None:
        cosine = row_dots(own.meaning, unit_rows(codebook[cell, -MEANING_DIMENSIONS:]))
        familiarity[:, 1] = np.where(own.meaning.any(axis=1), np.maximum(cosine, 0), -1)
    agreement = row_dots(own.vectors, unit_rows(codebook[cell]))
    return Places(cell, np.clip(agreement, 0, 1), familiarity)


def norms(familiarity: np.ndarray) -> np.ndarray:
    """[2, 2]: for each kind of familiarity, the one that makes a text novel and the usual one."""
    kinds = (column[column >= 0] for column in familiarity.T)
    return np.array(
        [np.quantile(kind, (NOVEL_SHARE, 0.5)) if len(kind) else (0, 0) for kind in kinds], np.float32
    )


def judge(places: Places, norms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each text's fit, and whether it is novel. Fit is the agreement, less for an unfamiliar text."""
    by_words, by_meaning = places.familiarity.T
    embedded = by_meaning >= 0
    familiarity = np.where(embedded, by_meaning, by_words)
    least, usual = (np.where(embedded, norm[1], norm[0]) for norm in norms.T)
    share = np.divide(familiarity, usual, out=np.ones_like(usual), where=familiarity < usual)
    return places.agreement * np.sqrt(share), familiarity <= least
