"""Which cluster a text belongs to, by the votes of its terms, its neighbours and its own vector.

Vectors find the clusters, but blur their borders: one word can settle what a short text is about.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.kernels.jit import kernel
from textcomb_workers.kernels.map.products import entries, row_sums, times, with_unit_rows
from textcomb_workers.kernels.pairs.vectors import frozen

# The weight of each vote.
LIKELIHOOD, KEYWORDS, NEIGHBOURS, VECTOR, VECTOR_WITH_MEANING = 0.5, 2.5, 0.6, 0.2, 2.0


class Terms(NamedTuple):
    """Texts in the two forms that vote, with the same rows and columns."""

    plain: csr_array  # TF-IDF
    keywords: csr_array  # the same, with emphasis on the terms that mark a subject
    lengths: np.ndarray  # the sum of each row of `plain`

    @classmethod
    def of(cls, weights: csr_array, emphasis: np.ndarray) -> "Terms":
        keywords = with_unit_rows(weights, weights.data * emphasis[weights.indices])
        return cls(weights, keywords, np.maximum(row_sums(weights, weights.data), 1e-9))


class Profiles(NamedTuple):
    """What each cluster's texts say."""

    odds: np.ndarray  # [terms, k]: ln of how much likelier a term is in the cluster than in the corpus
    keywords: np.ndarray  # [terms, k]: the direction of the cluster's sum of keyword rows


def term_votes(terms: Terms, profiles: Profiles) -> np.ndarray:
    """[n, k]: naive Bayes for each unit of a text's weight, plus the cosine of its keywords."""
    votes = times(terms.plain, profiles.odds)
    votes *= (LIKELIHOOD / terms.lengths)[:, None]
    votes += KEYWORDS * times(terms.keywords, profiles.keywords)
    return votes


def neighbour_votes(walk: csr_array, cluster: np.ndarray, clusters: int) -> np.ndarray:
    """[n, k]: the share of each row of `walk` that leads to each cluster, given its columns' `cluster`."""
    shape = walk.shape[0], clusters
    return csr_array((NEIGHBOURS * walk.data, cluster[walk.indices], walk.indptr), shape).toarray()


def learn_profiles(terms: Terms, cluster: np.ndarray, clusters: int) -> tuple[Profiles, np.ndarray]:
    """The clusters' profiles, and the vote[n] that each text would give its cluster if it were not in it."""
    counts, sums = np.zeros((2, terms.plain.shape[1], clusters), np.float32)
    prior, rest = np.zeros(len(counts), np.float32), np.zeros((2, len(cluster)), np.float32)
    _tally(
        *entries(terms.plain),
        frozen(terms.keywords.data),
        frozen(cluster, np.int32),
        counts,
        sums,
        prior,
        rest,
    )

    # Every cluster is smoothed with as much of the whole corpus as an average cluster holds.
    sizes = np.bincount(cluster, terms.lengths, clusters)
    counts += prior[:, None]
    counts /= prior[:, None]
    odds = np.log(counts, out=counts)
    odds -= np.log1p(sizes / sizes.mean()).astype(np.float32)
    own_odds = rest[0] / terms.lengths - np.log1p(
        np.maximum(sizes[cluster] - terms.lengths, 0) / sizes.mean()
    )

    squares = np.einsum("tk,tk->k", sums, sums)
    sums /= np.sqrt(np.maximum(squares, 1e-12))
    own_cosine = rest[1] / np.sqrt(np.maximum(squares[cluster] - 2 * rest[1] - 1, 1))
    has_terms = np.diff(terms.plain.indptr) > 0
    return Profiles(odds, sums), (LIKELIHOOD * own_odds + KEYWORDS * own_cosine) * has_terms


@kernel
def _tally(
    starts: np.ndarray,
    columns: np.ndarray,
    plain: np.ndarray,
    keywords: np.ndarray,
    cluster: np.ndarray,
    counts: np.ndarray,
    sums: np.ndarray,
    prior: np.ndarray,
    rest: np.ndarray,
) -> None:
    """Add up each cluster's rows, then score each row against the rest of its cluster."""
    share, zero, one = np.float32(1 / counts.shape[1]), np.float32(0), np.float32(1)
    for row in range(len(cluster)):
        home = np.uint32(cluster[row])
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            term = np.uint32(columns[at])
            counts[term, home] += plain[at]
            sums[term, home] += keywords[at]
            prior[term] += plain[at] * share
    for row in range(len(cluster)):
        home, odds, product = np.uint32(cluster[row]), zero, zero
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            term = np.uint32(columns[at])
            odds += plain[at] * np.log(one + max(counts[term, home] - plain[at], zero) / prior[term])
            product += keywords[at] * (sums[term, home] - keywords[at])
        rest[0, row], rest[1, row] = odds, product
