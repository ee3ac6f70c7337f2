"""Finds the new subjects in a batch of rows that is added to a map.

A new subject is a group of rows that has few like it among the stored rows, and no cluster. Groups are
proposed in two ways. Most subjects bring words of their own, so each term that has become much commoner
starts a group. Others only combine old words anew, and show as rows whose neighbours are nearly all new.
`python -m benchmarks.update constants` shows what other values of the constants do.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.map.keeping.data import Found
from textcomb_workers.numerics.arrays import SparseRows, tally, with_values
from textcomb_workers.numerics.products import with_unit_rows
from textcomb_workers.pairs.data import Graph

FEWEST_ROWS = 10  # of a subject; in a large batch, half the square root of its rows
CHANCE = 1e-7  # that so many rows of an old subject would all fall in the batch
MOST_SEEDS = 200  # of each kind
ROUNDS = 5
SAME_CLUSTER = 0.6  # a group whose centre has this cosine with a cluster's is that cluster, grown
LEAST_COHESION = 1.5  # see `_cohesion`
COHESION_SAMPLE = 5_000  # rows

# A term's rise is measured by the G statistic, which is chi-squared with one degree of freedom.
TELLING_RISE, SEED_RISE = 9.0, 25.0  # to count towards a subject, and to start one
SMOOTHING = 2.0  # rows, added to a count before it is divided
OLD_ROW_COST = 3.0  # a group's border takes in this many new rows for each stored one, at the batch's rate
LEAST_SCORE = 0.25  # of a member, against its group's median
TERM_ODDS = 5.0  # how many times commoner than before the rows at a group's core must be

LINK_ODDS = 12.0  # how many times the batch's own odds a group's neighbours must be new
JOIN_SHARE = 0.35  # a row joins a group that has this share of its links
MERGE_SHARE = 0.15  # a group joins an earlier subject to which it has this many links for each of its own


def find_subjects(
    old: csr_array, clusters: np.ndarray, new: csr_array, graph: Graph, is_free: np.ndarray
) -> Found:
    """Subjects are numbered from the largest, and take only rows that are free.

    `clusters` are those of the `old` rows, or -1. `graph` has the new rows' neighbours, the old rows first.
    """
    terms, links = _RisenTerms(old, new), _Links(graph, old.shape[0])
    fewest = max(FEWEST_ROWS, math.sqrt(new.shape[0]) / 2, math.log(CHANCE) / math.log(links.prior))
    centres = cache(lambda: _centres(old, clusters))
    subject, is_free = np.full(new.shape[0], -1, np.int32), is_free.copy()
    for groups in terms.groups(is_free), links.groups(is_free):
        for members in groups:
            if _closest_centre(new[members], centres()) >= SAME_CLUSTER:
                continue
            reached = links.shares[members].sum(axis=0)
            to_subjects = np.bincount(subject + 1, reached, minlength=2)[1:]
            if to_subjects.max() > MERGE_SHARE * reached[members].sum():
                subject[members], is_free[members] = to_subjects.argmax(), False
            elif len(members) >= fewest and _cohesion(new, members, old) >= LEAST_COHESION:
                subject[members], is_free[members] = subject.max() + 1, False
        for _ in range(ROUNDS if subject.max() >= 0 else 0):
            votes = links.shares @ (subject[:, None] == np.arange(subject.max() + 1))
            joins = is_free & (votes.max(axis=1) >= JOIN_SHARE)
            subject[joins], is_free[joins] = votes[joins].argmax(axis=1), False

    order = np.argsort(-np.bincount(subject + 1)[1:], kind="stable")
    profiles = np.zeros((len(order), len(terms.columns)), np.float32)
    for number, old_number in enumerate(order):
        profiles[number] = terms.border(
            np.flatnonzero(subject == old_number), np.isin(subject, (-1, old_number))
        )[0]
    sparse = SparseRows.of(csr_array(profiles))
    sparse = sparse._replace(indices=terms.columns[sparse.indices], columns=new.shape[1])
    return Found(np.append(np.argsort(order), -1).astype(np.int32)[subject], sparse)


class _RisenTerms:
    """The terms that are commoner in the batch than before, most clearly so first."""

    def __init__(self, old: csr_array, new: csr_array) -> None:
        self._rate = new.shape[0] / old.shape[0]
        df, old_df = (tally(rows.indices, new.shape[1]) for rows in (new, old))
        rise = _g_statistic(df, old_df, self._rate) * (df > self._rate * old_df)
        self.columns = np.argsort(-rise, kind="stable")[: np.count_nonzero(rise >= TELLING_RISE)].astype(
            np.int32
        )
        self._seeds = min(MOST_SEEDS, int(np.count_nonzero(rise >= SEED_RISE)))
        self._df, self._expected = df[self.columns], self._rate * old_df[self.columns]
        self._new, old = new[:, self.columns], old[:, self.columns]
        self._old = old[np.diff(old.indptr) > 0]

    def groups(self, is_free: np.ndarray) -> Iterator[np.ndarray]:
        """Each is grown from the free rows of one term. Those that the stored rows explain are left out."""
        by_term = self._new.tocsc()
        for term in range(self._seeds):
            seed = by_term.indices[by_term.indptr[term] : by_term.indptr[term + 1]]
            members = seed[is_free[seed]]
            if 2 * len(members) < len(seed):
                continue
            for _ in range(ROUNDS):
                profile, members = self.border(members, is_free)
                if not len(members):
                    break
            else:
                old_scores, core = self._old @ profile, np.median(self._new[members] @ profile)
                rivals = np.count_nonzero(old_scores >= core) + SMOOTHING
                # However rare they were, most of the texts of a new subject are new.
                if rivals * max(TERM_ODDS * self._rate, 2) < len(members) / 2:
                    yield members

    def border(self, members: np.ndarray, is_free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A weight for each risen term by which rows like these score 1 or more, and the free rows that do.

        A term counts for how far the members alone exceed its expected rows, and for their share of its rows.
        The border is drawn where the stored rows begin to outweigh the new ones.
        """
        held = np.bincount(self._new[members].indices, minlength=len(self.columns))
        profile = np.log((held + SMOOTHING) / (self._expected + SMOOTHING)).clip(0) * held / self._df
        scores, old_scores = (self._new @ profile) * is_free, self._old @ profile
        best = np.flatnonzero(scores > LEAST_SCORE * np.median(scores[members]))
        if not len(best):
            return np.zeros_like(profile), best
        best = best[np.argsort(-scores[best], kind="stable")]
        old_scores = np.sort(old_scores[old_scores >= scores[best[-1]]])
        old_above = len(old_scores) - np.searchsorted(old_scores, scores[best])
        last = np.argmax(np.arange(len(best)) - max(OLD_ROW_COST * self._rate, 1) * old_above)
        return profile / scores[best[last]], best[: last + 1]


class _Links:
    """The share of each new row's neighbours, by their scores, that each other new row has."""

    def __init__(self, graph: Graph, old_rows: int) -> None:
        rows = len(graph.scores)
        self.prior = rows / (rows + old_rows)  # the share that is new, if the batch holds no new subject
        shares = graph.scores / np.maximum(graph.scores.sum(axis=1, keepdims=True), 1e-9)
        row, place = np.nonzero(graph.neighbours >= old_rows)
        self.shares = csr_array(
            (shares[row, place], (row, graph.neighbours[row, place] - old_rows)), (rows, rows)
        )

    def groups(self, is_free: np.ndarray) -> Iterator[np.ndarray]:
        """Each is grown from the neighbours of one free row."""
        odds = max(LINK_ODDS * self.prior / (1 - self.prior), 1)
        least, new_share = odds / (1 + odds), self.shares.sum(axis=1)
        around, is_tried = self.shares @ new_share, ~is_free
        seeds = np.argsort(-around, kind="stable")[: np.count_nonzero(around >= least)]
        for row in islice((row for row in seeds if not is_tried[row]), MOST_SEEDS):
            is_member = self.shares[[row]].toarray()[0] > 0
            for _ in range(2 * ROUNDS):
                is_member = (self.shares @ is_member >= JOIN_SHARE) & is_free
            is_tried |= is_member
            if is_member.any() and new_share[is_member].mean() >= least:
                yield np.flatnonzero(is_member)


def _centres(rows: csr_array, clusters: np.ndarray) -> csr_array:
    """[clusters, terms]: the direction of each cluster's sum of rows."""
    placed = np.flatnonzero(clusters >= 0)
    shape = clusters.max() + 1, len(clusters)
    sums = csr_array((np.ones(len(placed), np.float32), (clusters[placed], placed)), shape) @ rows
    return with_unit_rows(sums)


def _closest_centre(group: csr_array, centres: csr_array) -> float:
    """The highest cosine of a cluster with the group's sum, or with the sum of its other terms.

    The texts of a cluster that share one word are unlike the whole cluster, but only in that word.
    """
    sums = np.column_stack([group.sum(axis=0), _less_shared_terms(group).sum(axis=0)])
    return float((centres @ sums / np.maximum(np.linalg.norm(sums, axis=0), 1e-9)).max())


def _less_shared_terms(group: csr_array) -> csr_array:
    """The rows without the terms that most of them hold."""
    is_kept = 2 * tally(group.indices, group.shape[1]) <= group.shape[0]
    return with_values(group, group.data * is_kept[group.indices])


def _cohesion(new: csr_array, members: np.ndarray, old: csr_array) -> float:
    """How much more a group's texts are like each other than like the rest, without the terms of most.

    It is about 1 where all that they have in common is a new signature or the name of a month.
    """
    group = new[members]
    rest = _less_shared_terms(group).data
    if np.square(rest).sum() < np.square(group.data).sum() / 4:  # near copies, which say little else
        return math.inf
    group, others = with_unit_rows(group, rest), new[np.setdiff1d(np.arange(new.shape[0]), members)]
    total = group.sum(axis=0)
    within = (total @ total - np.square(group.data).sum()) / (len(members) - 1)
    # The batch's other rows count only if they outnumber the group, or they may be the rest of its subject.
    sides = [old, others] if others.shape[0] > len(members) else [old]
    samples = (rows[:: rows.shape[0] // COHESION_SAMPLE + 1] for rows in sides)
    return float(within / max(1e-9, *((with_unit_rows(rows) @ total).mean() for rows in samples)))


def _g_statistic(df: np.ndarray, old_df: np.ndarray, rate: float) -> np.ndarray:
    """Against each term falling on old and new rows in proportion to their numbers."""
    expected = np.maximum(df + old_df, 1) / (1 + rate)  # of old rows
    sides = (df, rate * expected), (old_df, expected)
    return 2 * np.add(*(seen * np.log(np.maximum(seen, 1) / due) for seen, due in sides))
