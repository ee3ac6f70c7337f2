"""Which cluster a text belongs to, by the votes of its terms, its neighbours and its own vector.

Vectors find the clusters, but blur their borders: one word can settle what a short text is about.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.map.data import Profiles, VoteWeights
from textcomb_workers.numerics.arrays import SparseRows, entries, frozen, row_range
from textcomb_workers.numerics.jit import kernel
from textcomb_workers.numerics.products import Spread, row_sums, times, with_unit_rows


class Voters(NamedTuple):
    """A block of texts."""

    rows: slice
    plain: csr_array  # [n, terms]: TF-IDF
    keywords: csr_array  # the same, with emphasis on the terms that mark a subject
    lengths: np.ndarray  # the sum of each row of `plain`

    @classmethod
    def of(cls, rows: slice, weights: csr_array, emphasis: np.ndarray) -> "Voters":
        plain = row_range(weights, rows)
        keywords = with_unit_rows(plain, plain.data * emphasis.take(plain.indices))
        return cls(rows, plain, keywords, np.maximum(row_sums(plain, plain.data), 1e-9))


class Totals(NamedTuple):
    counts: np.ndarray  # [terms, k]: the sums of each cluster's plain rows
    sums: np.ndarray  # [terms, k]: and of its keyword rows
    prior: np.ndarray  # [terms]: the counts of an average cluster, which smooth those of each one
    sizes: np.ndarray  # [k]: the sum of `counts`
    squares: np.ndarray  # [k]: the squared length of `sums`

    @classmethod
    def of(cls, blocks: list[Voters], cluster: np.ndarray, spread: Spread) -> "Totals":
        clusters = int(cluster.max()) + 1

        def add_up(form: str) -> np.ndarray:
            table = np.zeros((blocks[0].plain.shape[1], clusters), np.float32)
            for block in blocks:
                _add_up(*entries(getattr(block, form)), frozen(cluster[block.rows], np.int32), table)
            return table

        counts, sums = spread(add_up, ("plain", "keywords"))
        prior = np.einsum("tk->t", counts) / np.float32(clusters)
        return cls(counts, sums, prior, np.einsum("tk->k", counts) + 1e-9, np.einsum("tk,tk->k", sums, sums))

    def profiles(self) -> Profiles:
        odds = self.counts / self.prior[:, None]
        odds += 1
        np.log(odds, out=odds)
        odds -= np.log1p(self.sizes / self.sizes.mean())
        return Profiles(odds, self.sums / np.sqrt(np.maximum(self.squares, 1e-12)))


def term_votes(voters: Voters, profiles: Profiles, weights: VoteWeights, clusters: int) -> np.ndarray:
    """[n, k]: naive Bayes for each unit of a text's weight, plus the cosine of its keywords."""
    votes = times(voters.plain, profiles.odds) * (weights.likelihood / voters.lengths)[:, None]
    votes += weights.keywords * times(voters.keywords, profiles.keywords)
    return votes[:, :clusters]


def own_votes(voters: Voters, cluster: np.ndarray, totals: Totals, weights: VoteWeights) -> np.ndarray:
    """[n]: a text's term vote for its cluster, as if it were not in it, or none would leave."""
    ratios, products = np.empty(voters.plain.nnz, np.float32), np.empty(len(cluster), np.float32)
    given = *entries(voters.plain), frozen(voters.keywords.data), frozen(cluster, np.int32)
    _score_the_rest(*given, totals.counts, totals.sums, totals.prior, ratios, products)
    logs = row_sums(voters.plain, voters.plain.data * np.log(ratios))  # NumPy's logarithm is vectorised
    size = np.maximum(totals.sizes[cluster] - voters.lengths, 0) / totals.sizes.mean()
    odds = logs / voters.lengths - np.log1p(size)
    cosine = products / np.sqrt(np.maximum(totals.squares[cluster] - 2 * products - 1, 1))
    return (weights.likelihood * odds + weights.keywords * cosine) * (np.diff(voters.plain.indptr) > 0)


def neighbour_votes(walk: csr_array, cluster: np.ndarray, clusters: int) -> np.ndarray:
    """[n, k]: the share of each row of `walk` that leads to each cluster, given its columns' `cluster`."""
    return SparseRows(walk.indptr, cluster.take(walk.indices), walk.data, clusters).matrix().toarray()


@kernel
def _add_up(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, cluster: np.ndarray, table: np.ndarray
) -> None:
    for row in range(len(cluster)):
        current = np.uint32(cluster[row])
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            table[np.uint32(columns[at]), current] += values[at]


@kernel
def _score_the_rest(
    starts: np.ndarray,
    columns: np.ndarray,
    plain: np.ndarray,
    keywords: np.ndarray,
    cluster: np.ndarray,
    counts: np.ndarray,
    sums: np.ndarray,
    prior: np.ndarray,
    ratios: np.ndarray,
    products: np.ndarray,
) -> None:
    """Compare each row with the totals of its cluster, less the row itself."""
    zero, one = np.float32(0), np.float32(1)
    for row in range(len(cluster)):
        current, product = np.uint32(cluster[row]), zero
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            term = np.uint32(columns[at])
            ratios[at] = one + max(counts[term, current] - plain[at], zero) / prior[term]
            product += keywords[at] * (sums[term, current] - keywords[at])
        products[row] = product
