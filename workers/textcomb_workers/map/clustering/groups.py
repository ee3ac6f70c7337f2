"""Fine groups: texts start with those that share their main keyword, and then vote, as in k-means.

A keyword is a term whose texts, in the whole corpus, agree on what they are about. So `scala` outweighs
`class`, however few texts hold it. Everything is sparse: a text meets only the groups of its keywords and of
its neighbours, so a round costs the same with ten groups as with ten thousand.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from textcomb_workers.map.clustering.vectors import agreements
from textcomb_workers.map.data import FineGroups
from textcomb_workers.numerics.arrays import (
    Entries,
    SparseRows,
    entries,
    frozen,
    ranks,
    row_range,
    with_values,
)
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.products import Spread, in_turn, with_unit_rows

MOST_GROUPS = 8_000
GROUPS_POWER, GROUPS_SHARE = 0.6, 2.1  # n texts start in GROUPS_SHARE * n ** GROUPS_POWER groups
FEWEST_TEXTS = 3  # of a group
AGREEMENT_POWER = 0.6
RARE = 0.04  # a term in this many times a mean group's texts is half believed
COMMON = 20  # one in this many times as many begins to count less, as its texts would be no fine group
COMMON_IN_CLUSTER = 0.25  # as does one in this share of a mean cluster's
PRIOR_POWER = 0.2  # of a group's size, so that a subject takes in the small groups of its other words
NEIGHBOUR_WEIGHT = 0.5  # the weight of the neighbours' vote, beside the cosine of the keywords
AFFINITY_POWER = 0.5
SEED_AFFINITY = 0.55  # a text starts with its keyword in another cluster if the two are this alike
ALIKE = 0.25  # the cosine of two groups that join, over this many of their terms:
COMPARED_TERMS = 8
RUN_GROUPS = 1_000  # whose totals a thread adds up at once
MOST_AFFINE = 1_000  # past this many clusters, a text's group is always in the cluster that it voted for

# How many entries are kept: of a text's keywords, of a group's terms, and of a term's groups.
TEXT_KEYWORDS, GROUP_TERMS, TERM_GROUPS = 16, 48, 8


class Members(NamedTuple):
    """A block of texts that are being grouped."""

    keywords: SparseRows  # [n, t], in rows of length 1
    cluster: np.ndarray  # int32[n]: the cluster that each voted for
    free: np.ndarray  # bool[n]: whether it may join a group of another cluster


class Totals(NamedTuple):
    """Of some groups, over a block of texts or over all."""

    keys: np.ndarray  # int64[g], ascending: each group's number or seed
    sizes: np.ndarray  # [g]
    sums: SparseRows  # [g, t]: of its texts' keywords

    @classmethod
    def of(
        cls,
        keys: np.ndarray,
        group: np.ndarray,
        rows: csr_array,
        sizes: np.ndarray | None = None,
        spread: Spread = in_turn,
    ) -> "Totals":
        """Add up rows by their `group`, which is a place in `keys`, or -1 for a row that is left out."""
        held = np.flatnonzero(group >= 0).astype(np.int32)
        ones = np.ones(len(held), np.float32), (group[held].astype(np.int32), held)
        members = csr_array(ones, (len(keys), len(group)))
        sizes = np.diff(members.indptr).astype(np.float32) if sizes is None else members @ sizes
        runs = [slice(start, start + RUN_GROUPS) for start in range(0, max(len(keys), 1), RUN_GROUPS)]
        sums = spread(lambda run: largest(row_range(members, run) @ rows, GROUP_TERMS), runs)
        return cls(keys, sizes, SparseRows.of(vstack(sums, format="csr")))

    @classmethod
    def of_all(
        cls, blocks: Iterable["Totals"], keys: np.ndarray | None = None, spread: Spread = in_turn
    ) -> "Totals":
        """For these `keys`, or for all."""
        blocks = list(blocks)
        key, sizes = (np.concatenate([block[field] for block in blocks]) for field in (0, 1))
        keys = np.unique(key) if keys is None else keys
        group = np.minimum(np.searchsorted(keys, key), len(keys) - 1)
        sums = vstack([block.sums.matrix() for block in blocks], format="csr")
        return cls.of(keys, np.where(keys[group] == key, group, -1), sums, sizes, spread)


def group_count(texts: int) -> int:
    return int(np.clip(GROUPS_SHARE * texts**GROUPS_POWER, 1, MOST_GROUPS))


def keyword_emphasis(sums: np.ndarray, df: np.ndarray, texts: int, clusters: int) -> np.ndarray:
    """[t]: what turns a TF-IDF weight into a keyword's, from each term's `term_sums` over all the texts."""
    mean_size = texts / group_count(texts)
    common = max(min(COMMON * mean_size, COMMON_IN_CLUSTER * texts / clusters), mean_size)
    belief = df / (df + RARE * mean_size)
    return (agreements(sums, df) ** AGREEMENT_POWER * belief / np.hypot(1, df / common)).astype(np.float32)


def affinities(centres: np.ndarray) -> np.ndarray:
    """[k, k]: how alike the clusters are, from 0 to 1."""
    return np.clip((1 + centres @ centres.T) / 2, 0, 1) ** AFFINITY_POWER


def keywords_of(weights: csr_array, emphasis: np.ndarray) -> csr_array:
    emphasised = weights.data * emphasis.take(weights.indices)
    kept = largest(with_values(weights, emphasised), TEXT_KEYWORDS)
    return with_unit_rows(kept)


def seeds_of(members: Members, term_cluster: np.ndarray, affinity: np.ndarray) -> np.ndarray:
    """int64[n]: each text's first group: a cluster in the high half, and 1 + its main keyword in the low.

    A free text follows its keyword to the term's own cluster, unless that is so unlike the text's that the
    word must mean something else there.
    """
    main, cluster = largest(members.keywords.matrix(), 1), members.cluster.astype(np.int64)
    keyword = np.full(len(cluster), -1)
    keyword[np.diff(main.indptr) > 0] = main.indices
    rows = np.flatnonzero(members.free & (keyword >= 0))
    there = term_cluster[keyword[rows]]
    cluster[rows] = np.where(affinity[cluster[rows], there] >= SEED_AFFINITY, there, cluster[rows])
    return cluster << 32 | (keyword + 1)


def best_seeds(blocks: list[Totals], texts: int) -> np.ndarray:
    """The seeds that become groups: the largest of all, and the largest of each cluster."""
    seeds, which = np.unique(np.concatenate([block.keys for block in blocks]), return_inverse=True)
    sizes = np.bincount(which, np.concatenate([block.sizes for block in blocks]))
    large = sizes >= FEWEST_TEXTS
    large[np.argsort(-sizes, kind="stable")[group_count(texts) :]] = False
    return seeds[large | (ranks(-sizes, seeds >> 32) == 0)]


def joined(totals: Totals, cluster: np.ndarray, across: bool) -> Totals:
    """The totals after each group has joined the larger one that is most like it, if any is much like it.

    A subject's other words start groups of their own, whose texts mostly hold its main word as well. Groups
    of different clusters join only if `across`. One that has joined another is left with no texts.
    """
    sums, sizes, target = totals.sums.matrix(), totals.sizes, np.arange(len(cluster))
    main = largest(with_unit_rows(sums), COMPARED_TERMS)
    cosines = main @ largest(main.T.tocsr(), TERM_GROUPS)
    one, other = target.repeat(np.diff(cosines.indptr)), cosines.indices
    cosines.data *= (sizes[other] > sizes[one]) & (across | (cluster[other] == cluster[one]))
    best = largest(cosines, 1).tocoo()
    target[best.row[best.data >= ALIKE]] = best.col[best.data >= ALIKE]
    target = np.where(target[target] == target, target, totals.keys)  # no chains, which could lead anywhere
    return Totals.of(totals.keys, target, sums, sizes)


def profiles_of(totals: Totals) -> tuple[SparseRows, np.ndarray]:
    """The `profiles` and the `prior` of `FineGroups`."""
    sums = totals.sums.matrix()
    profiles = largest(with_unit_rows(sums).T.tocsr(), TERM_GROUPS)
    return SparseRows.of(profiles), (totals.sizes**PRIOR_POWER).astype(np.float32)


def vote(members: Members, groups: FineGroups, around: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """int32[n]: each text's group, given its neighbours' groups[n, k] and scores; -1 if it meets none."""
    count, shares = (
        len(groups.prior),
        scores * (NEIGHBOUR_WEIGHT / np.maximum(scores.sum(1, keepdims=True), 1e-9)),
    )
    texts = frozen(members.cluster, np.int32), frozen(members.free), frozen(around, np.int32), frozen(shares)
    model = frozen(groups.prior), frozen(groups.cluster), frozen(groups.affinity, np.float32)
    tally, met = np.zeros(count, np.float32), np.empty(count + 1, np.int32)
    best = np.full(len(scores), -1, np.int32)
    _vote(entries(members.keywords), texts, entries(groups.profiles), model, tally, met, best)
    return best


def largest(matrix: csr_array, count: int) -> csr_array:
    """The matrix with only the `count` largest entries of each row; of equals, the first."""
    starts = np.append(0, np.minimum(np.diff(matrix.indptr), count).cumsum())
    columns, values = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    _keep_largest(entries(matrix), frozen(starts, np.int64), columns, values)
    return SparseRows(starts, columns, values, matrix.shape[1]).matrix()


@kernel
def _keep_largest(matrix: Entries, kept_starts: np.ndarray, columns: np.ndarray, values: np.ndarray) -> None:
    """An insertion sort into each row's place, from which the smallest drops out. A short row is copied."""
    starts, all_columns, all_values = matrix
    for row in range(len(starts) - 1):
        first, stop = kept_starts[row], kept_starts[row + 1]
        is_long = starts[row + 1] - starts[row] > stop - first
        for entry in range(starts[row], starts[row + 1]):
            value, at = all_values[entry], min(first + entry - starts[row], stop)
            while is_long and at > first and values[at - 1] < value:
                if at < stop:
                    columns[at], values[at] = columns[at - 1], values[at - 1]
                at -= 1
            if at < stop:
                columns[at], values[at] = all_columns[entry], value


@inline
def _add(tally: np.ndarray, met: np.ndarray, count: int, group: int, votes: float) -> int:
    """Add to a group's votes, and list it in `met` if it is new. Returns how many are listed."""
    met[count] = group
    count += tally[group] == 0
    tally[group] += max(votes, np.float32(1e-20))
    return count


@kernel
def _vote(
    keywords: Entries,
    texts: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    profiles: Entries,
    model: tuple[np.ndarray, np.ndarray, np.ndarray],
    tally: np.ndarray,
    met: np.ndarray,
    best: np.ndarray,
) -> None:
    (starts, terms, weights), (term_starts, term_groups, term_weights) = keywords, profiles
    (voted, free, around, shares), (prior, cluster, affinity) = texts, model
    for row in range(len(best)):
        count = 0
        for entry in range(starts[row], starts[row + 1]):
            term = np.uint32(terms[entry])
            for at in range(np.uint64(term_starts[term]), np.uint64(term_starts[term + 1])):
                count = _add(tally, met, count, np.uint32(term_groups[at]), weights[entry] * term_weights[at])
        for rank in range(around.shape[1]):
            if around[row, rank] >= 0:
                count = _add(tally, met, count, np.uint32(around[row, rank]), shares[row, rank])
        most = np.float32(0)
        for at in range(count):
            group = np.uint32(met[at])
            votes, tally[group] = tally[group] * prior[group], 0
            if votes > most and cluster[group] != voted[row]:
                votes *= affinity[voted[row], cluster[group]] if free[row] else np.float32(0)
            if votes > most:
                most, best[row] = votes, group
