"""Finds the clusters, and their number: many small groups are joined, and then the texts vote."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.map.clustering import votes
from textcomb_workers.map.clustering.kmeans import directions, k_means, settled
from textcomb_workers.map.clustering.merging import groups_after, merge_order
from textcomb_workers.map.clustering.vectors import TextVectors
from textcomb_workers.numerics.products import Spread, group_sums

SMALL_GROUPS = 240
MOST_CHOSEN = 120
MOST_VOTED = 300  # past this many clusters, profiles would be large and each would rest on few texts
SILHOUETTE_ROWS = 2_000
SILHOUETTE_BASE = 0.3  # so that a doubling of next to nothing does not decide
PRIOR_STRENGTH = 0.07
STOCK_COPIES = 3  # a stock answer has at least this many copies, and this share of the rows
STOCK_SHARE = 0.01


@dataclass(frozen=True)
class TrainingSet:
    """The n distinct texts that the map learns from."""

    vectors: np.ndarray
    own: TextVectors
    voters: list[votes.Voters]
    walk: csr_array
    spread: Spread


def choose_count(corpus: TrainingSet, population: int, generator: np.random.Generator) -> int:
    """The number of clusters that best keeps neighbours together (modularity) and vectors apart (silhouette).

    Modularity alone is too flat to choose by, and lumps small subjects together. The silhouette alone is
    drawn to two huge clusters, or to hundreds of tight ones. Where neither has a clear favourite, a weak
    prior decides for about the cube root of the `population` that the corpus was drawn from.
    """
    vectors, walk = corpus.vectors, corpus.walk
    count = min(SMALL_GROUPS, max(len(vectors) // 4, 8), len(vectors))
    small = k_means(vectors, count, generator, corpus.spread)
    sums, sizes = group_sums(vectors, small, count), np.bincount(small).astype(np.float32)
    merges = merge_order(sums)
    pairs = small.repeat(np.diff(walk.indptr)) * count + small[walk.indices]
    links = np.bincount(pairs, walk.data, count * count).reshape(count, count) / max(walk.data.sum(), 1)
    rows = generator.permutation(len(vectors))[:SILHOUETTE_ROWS]
    closeness = sums @ vectors[rows].T

    best, chosen = 0.0, 1
    for candidate in np.unique(np.geomspace(2, MOST_CHOSEN, 40).round().astype(int)).tolist():
        if candidate > count:
            break
        group = groups_after(merges, candidate)
        members = np.eye(candidate, dtype=np.float32)[group].T
        joined = members @ links @ members.T
        modularity = joined.trace() - joined.sum(axis=0) @ joined.sum(axis=1)
        silhouette = _silhouette(members @ closeness, members @ sizes, group[small[rows]])
        prior = math.exp(-PRIOR_STRENGTH * math.log(candidate / population ** (1 / 3)) ** 2)
        worth = modularity * max(silhouette + SILHOUETTE_BASE, 0.01) * prior
        if worth > best:
            best, chosen = worth, candidate
    return chosen


def find_clusters(corpus: TrainingSet, clusters: int, generator: np.random.Generator) -> np.ndarray:
    """int32[n]: each text's cluster. There must be at least as many texts as clusters; none is left empty."""
    vectors, spread = corpus.vectors, corpus.spread
    if clusters > MOST_VOTED:
        return k_means(vectors, clusters, generator, spread)
    fine = max(clusters, min(3 * clusters, MOST_VOTED, len(vectors) // 3))
    small = min(max(2 * fine, 100), len(vectors))
    cluster = _joined(vectors, k_means(vectors, small, generator, spread), fine)
    cluster = _voted(corpus, settled(vectors, cluster, spread), rounds=2)
    return _voted(corpus, _joined(vectors, cluster, clusters), rounds=4)


def with_stock_answers(cluster: np.ndarray, alone: np.ndarray, copies: np.ndarray, most: int) -> np.ndarray:
    """The clusters, and one more for each much-repeated text that is `alone`, up to `most` in all.

    A survey's "too expensive" may share no term with any other answer. It has no vector, so it would be
    put with every other such text, however many people gave it.
    """
    stock = np.flatnonzero(alone & (copies >= max(STOCK_COPIES, STOCK_SHARE * copies.sum())))
    stock = stock[np.argsort(-copies[stock], kind="stable")]
    while True:
        parted = cluster.copy()
        parted[stock] = cluster.max() + 1 + np.arange(len(stock))
        parted = np.unique(parted, return_inverse=True)[1].astype(np.int32)
        if parted.max() < most:
            return parted
        stock = stock[:-1]


def anchors(own: TextVectors, cluster: np.ndarray) -> np.ndarray:
    """[k, d]: a text's own vector times these is its vote."""
    weight = votes.VECTOR if own.meaning is None else votes.VECTOR_WITH_MEANING
    return weight * directions(own.vectors, cluster)


def _joined(vectors: np.ndarray, group: np.ndarray, groups: int) -> np.ndarray:
    return groups_after(merge_order(group_sums(vectors, group, group.max() + 1)), groups)[group]


def _voted(corpus: TrainingSet, cluster: np.ndarray, rounds: int) -> np.ndarray:
    """Move every text to the cluster with the most votes. A cluster that all would leave keeps its texts."""
    for _ in range(rounds):
        moved = _winners(corpus, cluster)
        while (deserted := np.bincount(moved, minlength=cluster.max() + 1) == 0).any():
            moved = np.where(deserted[cluster], cluster, moved)
        if np.array_equal(moved, cluster):
            break
        cluster = moved
    return cluster


def _winners(corpus: TrainingSet, cluster: np.ndarray) -> np.ndarray:
    totals = votes.Totals.of(corpus.voters, cluster, corpus.spread)
    profiles, towards = totals.profiles().for_products(), anchors(corpus.own, cluster).T

    def count(voters: votes.Voters) -> np.ndarray:
        tally, now = votes.term_votes(voters, profiles, len(totals.sizes)), cluster[voters.rows]
        tally[np.arange(len(now)), now] = votes.own_votes(voters, now, totals) + 1e-6  # a tie stays
        tally += votes.neighbour_votes(voters.walk, cluster, tally.shape[1])
        tally += corpus.own.vectors[voters.rows] @ towards
        return tally.argmax(axis=1).astype(np.int32)

    return np.concatenate(corpus.spread(count, corpus.voters))


def _silhouette(closeness: np.ndarray, sizes: np.ndarray, current: np.ndarray) -> float:
    """The mean silhouette, by cosine distance, from some texts' summed cosines[k, n] with each cluster."""
    texts = np.arange(len(current))
    apart = np.maximum(1 - closeness / sizes[:, None], 1e-6)
    inside = apart[current, texts] * sizes[current] / np.maximum(sizes[current] - 1, 1)
    apart[current, texts] = np.inf
    outside = apart.min(axis=0)
    return float(np.mean((outside - inside) / np.maximum(outside, inside) * (sizes[current] > 1)))
