"""Finds the clusters: several runs each join many small groups, agree on one answer, and the texts vote."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.map.clustering import votes
from textcomb_workers.map.clustering.draws import Draws
from textcomb_workers.map.clustering.kmeans import directions, k_means, sample_size
from textcomb_workers.map.clustering.merging import groups_after, merge_order
from textcomb_workers.map.clustering.vectors import TextVectors
from textcomb_workers.map.data import Profiles, VoteWeights
from textcomb_workers.numerics.products import Spread, group_sums, in_turn, padded, times, unit_rows

RUNS = 6
SMALL_GROUPS = 200
SMALL_PER_CLUSTER = 3
CONSENSUS_ROUNDS = 3
VOTE_ROUNDS = 6
SETTLED_SHARE = 0.005  # the votes end sooner once so few texts move
MOST_VOTED = 300  # past this many clusters, profiles would be large and each would rest on few texts
STOCK_COPIES = 3  # a stock answer has at least this many copies, and this share of the rows
STOCK_SHARE = 0.01


@dataclass(frozen=True)
class TrainingSet:
    """The n distinct texts that the clusters are learned from."""

    vectors: np.ndarray
    own: TextVectors
    voters: list[votes.Voters]
    walk: csr_array
    weights: VoteWeights
    vector_weight: float  # of the vote of a text's own vector
    balance: float  # see `merge_order`
    draws: Draws
    spread: Spread


class Run(NamedTuple):
    """Many small groups, and the order in which Ward's method joins them."""

    small: np.ndarray  # int32[n]: each text's group
    sums: np.ndarray  # [groups, d]
    merges: np.ndarray


def make_runs(corpus: TrainingSet, clusters: int) -> list[Run]:
    """Runs from different random starts, each of which can be cut into at least `clusters`."""
    vectors, clusters = corpus.vectors, min(clusters, MOST_VOTED)
    count = min(max(min(SMALL_GROUPS, len(vectors) // 4), SMALL_PER_CLUSTER * clusters, 8), len(vectors))

    def run(drawn: np.ndarray) -> Run:
        small = k_means(vectors, count, drawn, in_turn)
        sums = group_sums(vectors, small, count)
        return Run(small, sums, merge_order(sums, balance=corpus.balance))

    return corpus.spread(run, [corpus.draws.first(sample_size(count)) for _ in range(RUNS)])


def find_clusters(corpus: TrainingSet, runs: list[Run], clusters: int) -> np.ndarray:
    """int32[n]: each text's cluster. There must be at least as many texts as clusters; none is left empty."""
    if clusters > MOST_VOTED:
        return k_means(corpus.vectors, clusters, corpus.draws.first(sample_size(clusters)), corpus.spread)
    cluster = consensus(np.column_stack([groups_after(run.merges, clusters)[run.small] for run in runs]))
    for _ in range(VOTE_ROUNDS):
        before, cluster = cluster, _none_deserted(cluster, _winners(corpus, cluster))
        if np.mean(before != cluster) <= SETTLED_SHARE:
            break
    return cluster


def consensus(cuts: np.ndarray) -> np.ndarray:
    """int32[n]: one clustering from several[n, runs] of k clusters each.

    It is k-means on the texts' memberships, from the clustering that agrees most with the others.
    """
    runs, clusters = cuts.shape[1], int(cuts.max()) + 1
    columns = cuts + clusters * np.arange(runs, dtype=np.int32)
    starts = np.arange(0, cuts.size + 1, runs, dtype=np.int32)
    memberships = csr_array((np.ones(cuts.size, np.float32), columns.ravel(), starts))

    def overlaps(cluster: np.ndarray) -> np.ndarray:
        pairs = cluster[:, None] * (runs * clusters) + columns
        return (
            np.bincount(pairs.ravel(), minlength=runs * clusters**2).reshape(clusters, -1).astype(np.float32)
        )

    cluster = max(cuts.T, key=lambda cut: np.linalg.norm(overlaps(cut), axis=1).sum())
    for _ in range(CONSENSUS_ROUNDS):
        moved = times(memberships, unit_rows(overlaps(cluster)).T).argmax(axis=1).astype(np.int32)
        cluster = _none_deserted(cluster, moved)
    return cluster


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


def _none_deserted(cluster: np.ndarray, moved: np.ndarray) -> np.ndarray:
    """The texts' new clusters, except that a cluster that all would leave keeps its texts."""
    while (deserted := np.bincount(moved, minlength=cluster.max() + 1) == 0).any():
        moved = np.where(deserted[cluster], cluster, moved)
    return moved


def _winners(corpus: TrainingSet, cluster: np.ndarray) -> np.ndarray:
    """The cluster with the most votes for each text."""
    totals, weights = votes.Totals.of(corpus.voters, cluster, corpus.spread), corpus.weights
    profiles, count = Profiles(*map(padded, totals.profiles())), len(totals.sizes)
    anchors = corpus.vector_weight * directions(corpus.own.vectors, cluster).T

    def choose(voters: votes.Voters) -> np.ndarray:
        tally, now = votes.term_votes(voters, profiles, weights, count), cluster[voters.rows]
        tally[np.arange(len(now)), now] = votes.own_votes(voters, now, totals, weights) + 1e-6  # a tie stays
        tally += weights.neighbours * votes.neighbour_votes(corpus.walk[voters.rows], cluster, count)
        tally += corpus.own.vectors[voters.rows] @ anchors
        return tally.argmax(axis=1).astype(np.int32)

    return np.concatenate(corpus.spread(choose, corpus.voters))
