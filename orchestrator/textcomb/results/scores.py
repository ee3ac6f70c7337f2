"""How well clusters agree with labels that the user already has."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Confusion:
    """`counts[i, j]` rows have the label `labels[i]` and the cluster `clusters[j]`. Both lists are sorted."""

    labels: list
    clusters: list
    counts: np.ndarray

    @property
    def nmi(self) -> float:
        """Mutual information over the mean of the two entropies: 1 for the same grouping, 0 for chance."""
        apart = _entropy(self.counts.sum(axis=1)) + _entropy(self.counts.sum(axis=0))
        return float(np.clip(2 - 2 * _entropy(self.counts) / apart, 0, 1)) if apart > 0 else 1.0

    @property
    def accuracy(self) -> float:
        """The share of rows that are right under the best one-to-one matching of clusters to labels."""
        # scipy.optimize has a dense solver, but takes several times as long to import.
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import min_weight_full_bipartite_matching

        if not self.counts.size:
            return 1.0
        matched = min_weight_full_bipartite_matching(csr_array(self.counts + 1), maximize=True)
        return float(self.counts[matched].sum() / self.counts.sum())


def confusion(labels: ArrayLike, clusters: ArrayLike) -> Confusion:
    """Count two arrays of one length, without nulls, against each other. Integer codes are the fastest."""
    label_values, label = np.unique(labels, return_inverse=True)
    cluster_values, cluster = np.unique(clusters, return_inverse=True)
    shape = len(label_values), len(cluster_values)
    counts = np.bincount(label * shape[1] + cluster, minlength=shape[0] * shape[1]).reshape(shape)
    return Confusion(label_values.tolist(), cluster_values.tolist(), counts)


def _entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log(shares))
