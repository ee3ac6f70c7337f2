"""The texts that best stand for a group."""

import numpy as np
from scipy import sparse

from textcomb.results.naming.keywords import Sample, entries_at, runs

TYPICAL = 5
CANDIDATES = 12 * TYPICAL
NEAR_COPY = 0.75  # the Jaccard index of two texts' terms


def most_typical(sample: Sample, fit: np.ndarray) -> list[np.ndarray]:
    """Each group's rows of the sample, most typical first: close to its mean, and well placed on the map."""
    weights, owners, means, _ = sample
    lengths = np.diff(weights.indptr)
    row = np.repeat(np.arange(len(owners)), lengths)
    closeness = means.data[entries_at(means, owners[row], weights.indices)]
    dot, square = (np.bincount(row, weights.data * by, len(owners)) for by in (closeness, weights.data))
    # Cosine favours the extremes: a text of one common word, and a very long one. Neither is a good example.
    usual = (np.bincount(owners, lengths) / np.maximum(np.bincount(owners), 1))[owners]
    oddness = np.abs(np.log(np.maximum(lengths, 1) / np.maximum(usual, 1)))
    score = dot / np.sqrt(np.maximum(square, 1e-30)) * (1 + fit) * np.exp(-0.4 * oddness)
    order = np.lexsort((-score, owners))
    return [order[own] for own in runs(owners, means.shape[0])]


def varied(weights: sparse.csr_array, ranked: np.ndarray) -> list[int]:
    """The first few rows that are not near copies of an earlier one."""
    kept: dict[int, set[int]] = {}
    indptr, indices = weights.indptr.data, weights.indices.data  # a memoryview gives Python's own ints
    for row in ranked[:CANDIDATES].tolist():
        own = set(indices[indptr[row] : indptr[row + 1]])
        if all(
            len(own & other) * (1 + NEAR_COPY) < NEAR_COPY * (len(own) + len(other))
            for other in kept.values()
        ):
            kept[row] = own
            if len(kept) == TYPICAL:
                break
    return list(kept)
