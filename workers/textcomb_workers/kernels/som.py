"""The batch self-organising map: two matrix products an epoch."""

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.kernels import hexgrid


def best_cells(vectors: np.ndarray, codebook: np.ndarray) -> np.ndarray:
    """int32[n]: the row of codebook[cells, d] that is nearest to each of vectors[n, d]."""
    closeness = vectors @ codebook.T
    closeness -= np.einsum("ij,ij->i", codebook, codebook) / 2
    return closeness.argmax(axis=1).astype(np.int32)


def group_sums(vectors: np.ndarray, group: np.ndarray, groups: int) -> np.ndarray:
    members = csr_array(
        (np.ones(len(group), np.float32), (group, np.arange(len(group)))), (groups, len(group))
    )
    return members @ vectors


def train(vectors: np.ndarray, shape: tuple[int, int], seed: int, epochs: int = 12) -> np.ndarray:
    """float32[cells, d]: a codebook trained with a Gaussian neighbourhood that shrinks every epoch."""
    centres = hexgrid.centres(*shape)
    apart = ((centres[:, None] - centres) ** 2).sum(axis=2)
    codebook = vectors[np.random.default_rng(seed).integers(len(vectors), size=len(centres))]
    for sigma in np.geomspace(max(shape) / 3, 0.5, epochs):
        cell = best_cells(vectors, codebook)
        pull = np.exp(np.maximum(-apart / (2 * sigma**2), -50)).astype(np.float32)
        hits = np.bincount(cell, minlength=len(centres)).astype(np.float32)
        codebook = pull @ group_sums(vectors, cell, len(centres)) / (pull @ hits)[:, None]
    return codebook
