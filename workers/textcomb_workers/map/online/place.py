"""Places rows on a map that was trained online."""

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.map.data import Assigned, Online, Placement
from textcomb_workers.map.online import som
from textcomb_workers.numerics.products import with_unit_rows
from textcomb_workers.settings import Settings


def place_online(codebook: np.ndarray, online: Online, weights: csr_array, settings: Settings) -> Assigned:
    weights = weights[:, : codebook.shape[2]]
    found = som.nearest(scaled_rows(weights, settings), codebook.reshape(-1, codebook.shape[2]))
    cell, fit = placement_of(found, np.diff(weights.indptr) > 0)
    return Assigned(cell, fit, fit < online.novel_below)


def scaled_rows(weights: csr_array, settings: Settings) -> csr_array:
    """The rows that have terms, as the trainer sees them."""
    rows = weights[np.diff(weights.indptr) > 0]
    return with_unit_rows(rows) if settings.row_scale == "unit" else rows


def placement_of(found: som.Nearest, has_terms: np.ndarray) -> Placement:
    cell, fit = np.full(len(has_terms), -1, np.int32), np.zeros(len(has_terms), np.float32)
    cell[has_terms], fit[has_terms] = found.cell, np.clip(found.cosine, 0, 1)
    return Placement(cell, fit)
