"""Finds the clusters, and their number: many small groups are joined, and then the texts vote."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.kernels.map import votes
from textcomb_workers.kernels.map.merging import groups_after, merge_order
from textcomb_workers.kernels.map.products import group_sums, row_dots, unit_rows
from textcomb_workers.kernels.map.som import best_cells

SMALL_GROUPS = 240
MOST_CHOSEN = 120
MOST_VOTED = 300  # past this many clusters, profiles would be large and each would rest on few texts
K_MEANS_ROWS = 20_000
SILHOUETTE_ROWS = 2_000


@dataclass(frozen=True)
class Corpus:
    """The n distinct texts that the map learns from."""

    vectors: np.ndarray
    own: np.ndarray
    terms: votes.Terms
    walk: csr_array
    vector_vote: float
    check: Callable[[], None]


def choose_count(corpus: Corpus, generator: np.random.Generator) -> int:
    """The number of clusters that best keeps neighbours together (modularity) and vectors apart (silhouette).

    Modularity alone is too flat to choose by, and lumps small subjects together. The silhouette alone is
    drawn to two huge clusters, or to hundreds of tight ones.
    """
    vectors, walk = corpus.vectors, corpus.walk
    count = min(SMALL_GROUPS, max(len(vectors) // 4, 8), len(vectors))
    small = k_means(vectors, count, generator)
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
        worth = modularity**3 * max(silhouette, 0.01) / (1 + candidate / len(vectors) ** 0.5 / 4)
        if worth > best:
            best, chosen = worth, candidate
    return chosen


def find_clusters(corpus: Corpus, clusters: int, generator: np.random.Generator) -> np.ndarray:
    """int32[n]: each text's cluster. There must be at least as many texts as clusters; none is left empty."""
    vectors = corpus.vectors
    if clusters > MOST_VOTED:
        return k_means(vectors, clusters, generator)
    fine = max(clusters, min(3 * clusters, MOST_VOTED, len(vectors) // 3))
    small = min(max(2 * fine, 100), len(vectors))
    cluster = _joined(vectors, k_means(vectors, small, generator), fine)
    cluster = _voted(corpus, _settled(vectors, cluster, rounds=3), rounds=2)
    return _voted(corpus, _joined(vectors, cluster, clusters), rounds=4)


def k_means(vectors: np.ndarray, groups: int, generator: np.random.Generator) -> np.ndarray:
    """int32[n]: spherical k-means from random texts, with no group empty."""
    sample = vectors[generator.permutation(len(vectors))[: max(K_MEANS_ROWS, 5 * groups)]]
    group = _settled(sample, _nearest(sample, sample[:groups]), rounds=3)
    return _nearest(vectors, directions(sample, group))


def directions(vectors: np.ndarray, group: np.ndarray) -> np.ndarray:
    """[groups, d]: the direction of each group's mean."""
    return unit_rows(group_sums(vectors, group, group.max() + 1))


def _settled(vectors: np.ndarray, group: np.ndarray, rounds: int) -> np.ndarray:
    for _ in range(rounds):
        group = _nearest(vectors, directions(vectors, group))
    return group


def _nearest(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each vector's nearest centre, except that a centre with none takes one of the worst served."""
    group = best_cells(vectors, centres)
    sizes = np.bincount(group, minlength=len(centres))
    if not sizes.all():
        worst_first = np.argsort(row_dots(vectors, centres[group]), kind="stable")
        keepers = np.zeros(len(centres), np.int64)
        np.maximum.at(keepers, group[worst_first], np.arange(len(group)))
        spare = np.delete(worst_first, keepers[sizes > 0])
        empty = np.flatnonzero(sizes == 0)
        group[spare[: len(empty)]] = empty
    return group


def _joined(vectors: np.ndarray, group: np.ndarray, groups: int) -> np.ndarray:
    return groups_after(merge_order(group_sums(vectors, group, group.max() + 1)), groups)[group]


def _voted(corpus: Corpus, cluster: np.ndarray, rounds: int) -> np.ndarray:
    """Move every text to the cluster with the most votes. A cluster that all would leave keeps its texts."""
    clusters, rows = int(cluster.max()) + 1, np.arange(len(cluster))
    for _ in range(rounds):
        corpus.check()
        profiles, staying = votes.learn_profiles(corpus.terms, cluster, clusters)
        tally = votes.term_votes(corpus.terms, profiles)
        tally[rows, cluster] = staying + 1e-6  # a text with no vote stays
        tally += votes.neighbour_votes(corpus.walk, cluster, clusters)
        tally += corpus.own @ (corpus.vector_vote * directions(corpus.own, cluster).T)
        moved = tally.argmax(axis=1).astype(np.int32)
        while (deserted := np.bincount(moved, minlength=clusters) == 0).any():
            moved = np.where(deserted[cluster], cluster, moved)
        if np.array_equal(moved, cluster):
            break
        cluster = moved
    return cluster


def _silhouette(closeness: np.ndarray, sizes: np.ndarray, home: np.ndarray) -> float:
    """The mean silhouette, by cosine distance, from some texts' summed cosines[k, n] with each cluster."""
    texts = np.arange(len(home))
    apart = np.maximum(1 - closeness / sizes[:, None], 1e-6)
    inside = apart[home, texts] * sizes[home] / np.maximum(sizes[home] - 1, 1)
    apart[home, texts] = np.inf
    outside = apart.min(axis=0)
    return float(np.mean((outside - inside) / np.maximum(outside, inside) * (sizes[home] > 1)))
