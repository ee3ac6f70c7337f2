"""The texts that best stand for a group."""

import numpy as np
from scipy import sparse

from textcomb.results.naming.keywords import Sample, entries_at

TYPICAL = 5
CANDIDATES = 12 * TYPICAL
NEAR_COPY = 0.75  # the Jaccard index of two texts' terms


def most_typical(sample: Sample, fit: np.ndarray) -> list[np.ndarray]:
    """Each group's rows of the sample, most typical first: close to its mean, and well placed on the map."""
    weights, owners, means, _ = sample
    bounds = np.searchsorted(owners, np.arange(means.shape[0] + 1))
    lengths = np.diff(weights.indptr)
    row = np.repeat(np.arange(len(owners)), lengths)
    closeness = means.data[entries_at(means, owners[row], weights.indices)]
    dot, square = (np.bincount(row, weights.data * by, len(owners)) for by in (closeness, weights.data))
    # Cosine favours the extremes: a text of one common word, and a very long one. Neither is a good example.
    usual = (np.bincount(owners, lengths) / np.maximum(np.bincount(owners), 1))[owners]
    oddness = np.abs(np.log(np.maximum(lengths, 1) / np.maximum(usual, 1)))
    score = dot / np.sqrt(np.maximum(square, 1e-30)) * (1 + fit) * np.exp(-0.4 * oddness)
    return np.split(np.lexsort((-score, owners)), bounds[1:-1])


def varied(weights: sparse.csr_array, ranked: np.ndarray) -> list[int]:
    """The first few rows that are not near copies of an earlier one."""
    kept: dict[int, set[int]] = {}
    for row in ranked[:CANDIDATES].tolist():
        own = set(weights.indices[weights.indptr[row] : weights.indptr[row + 1]].tolist())
        if all(
            len(own & other) * (1 + NEAR_COPY) < NEAR_COPY * (len(own) + len(other))
            for other in kept.values()
        ):
            kept[row] = own
            if len(kept) == TYPICAL:
                break
    return list(kept)
