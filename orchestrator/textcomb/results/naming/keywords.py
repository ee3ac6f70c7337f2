"""The terms that set groups of rows apart, from a bounded sample of each group."""

from collections.abc import Callable, Collection
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textcomb.results.large import row_slices
from textcomb_workers.map.clustering.groups import largest

_SAMPLE_ENTRIES = 400_000  # of the TF-IDF matrix, for all groups together
_SAMPLE_ROWS = 30_000
KEYWORDS = 32  # of each group: the terms that can count towards its name
VAGUE_WEIGHT = 0.25  # of a word such as "thing" or "made", standing alone
VAGUE_IS_POINT = 0.6  # such a word is not vague in a group where this share of the texts have it


class Keywords(NamedTuple):
    scores: sparse.csr_array  # groups x terms: each group's best
    vague: np.ndarray  # bool, for each entry

    def alone(self, most: int) -> sparse.csr_array:
        """The best of each group as single words. In a phrase, a vague word counts fully."""
        scores = self.scores.copy()
        scores.data[self.vague] *= VAGUE_WEIGHT
        return best_of_rows(scores, most)


class Held(NamedTuple):
    """Which of a group's keywords each of its texts holds."""

    terms: list[int]
    specific: int  # a mask of the terms that are not vague
    masks: np.ndarray  # int64[texts]: bit i is for terms[i]

    def share_with(self, terms: Collection[int]) -> float:
        """The share of the texts that hold two of these, or one that is not vague."""
        held = self.masks & sum(1 << self.terms.index(term) for term in terms)
        # `held & (held - 1)` is what is left without the lowest bit.
        return np.count_nonzero(held & (held - 1 | self.specific)) / len(held)


def spread(groups: np.ndarray, count: int, most: int | np.ndarray) -> np.ndarray:
    """At most `most` rows of each group, evenly spaced through the input, in order of group and then row."""
    parts = row_slices(len(groups))
    tallies = [np.bincount(groups[part] + 1, minlength=count + 1) for part in parts]
    sizes = sum(tallies, np.zeros(count + 1, np.int64))[1:]
    taken = np.minimum(sizes, most)
    owner = np.repeat(np.arange(count), taken)
    rank = places(taken) * sizes[owner] // taken[owner]  # among its group's rows that are still to come
    rows = np.empty(len(owner), np.int64)
    for part, tally in zip(parts, tallies, strict=True):
        narrow = groups[part].astype(np.int16 if count < 2**15 else np.int32)  # for a radix sort
        here = (rank >= 0) & (rank < tally[owner + 1])
        rows[here] = part.start + np.argsort(narrow, kind="stable")[(tally.cumsum()[owner] + rank)[here]]
        rank -= tally[owner + 1]
    return rows


def places(sizes: np.ndarray) -> np.ndarray:
    """For runs of these sizes laid end to end, each item's place in its run."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def sample_rows(tfidf: sparse.csr_array, groups: np.ndarray, count: int, least: int) -> np.ndarray:
    """Enough rows of each group to show its common terms."""
    rows = min(_SAMPLE_ROWS, _SAMPLE_ENTRIES * tfidf.shape[0] // max(tfidf.nnz, 1))
    return spread(groups, count, max(least, rows // max(count, 1)))


class Sample(NamedTuple):
    """Some rows of each group."""

    weights: sparse.csr_array  # rows x terms
    owners: np.ndarray  # ascending: each row's group
    means: sparse.csr_array  # groups x terms
    shares: np.ndarray  # for each entry of `means`, the share of its group's rows that hold its term

    @classmethod
    def of(cls, weights: sparse.csr_array, owners: np.ndarray, count: int) -> "Sample":
        sizes = np.bincount(owners, minlength=count)
        indptr = np.append(0, np.cumsum(sizes)).astype(weights.indptr.dtype)
        members = np.ones(len(owners), np.complex64), np.arange(len(owners), dtype=indptr.dtype), indptr
        # One product gives both sums: the weights in the real part, the number of rows in the imaginary.
        counted = (weights.data + np.complex64(1j), weights.indices, weights.indptr)
        sums = sparse.csr_array(members, (count, len(owners))) @ sparse.csr_array(counted, weights.shape)
        rows = np.repeat(sizes, np.diff(sums.indptr))
        # A term of only one row says little about its group, so it counts for a tenth.
        means = (sums.data.real * (1 - 0.9 / sums.data.imag) / rows).astype(np.float32)
        shares = sums.data.imag / rows
        return cls(weights, owners, sparse.csr_array((means, sums.indices, sums.indptr), sums.shape), shares)

    def best_terms(self, allowed: np.ndarray, is_vague: Callable[[np.ndarray], np.ndarray]) -> Keywords:
        """A term scores its mean weight, less so the more of its weight other groups have."""
        means = self.means
        share = means.data / np.bincount(means.indices, means.data, means.shape[1])[means.indices]
        scores = sparse.csr_array((means.data * share**0.4, means.indices, means.indptr), means.shape)
        best = best_of_rows(scores, KEYWORDS, allowed)
        groups = np.repeat(np.arange(best.shape[0]), np.diff(best.indptr))
        is_point = self.shares[entries_at(means, groups, best.indices)] >= VAGUE_IS_POINT
        return Keywords(best, is_vague(best.indices) & ~is_point)

    def held(self, keywords: Keywords) -> list[Held]:
        """For each group."""
        best, row = keywords.scores, np.repeat(np.arange(len(self.owners)), np.diff(self.weights.indptr))
        entry = entries_at(best, self.owners[row], self.weights.indices)
        row, entry = row[entry >= 0], entry[entry >= 0]
        masks = np.bincount(row, 1 << entry - best.indptr[self.owners[row]], len(self.owners))
        sizes = np.diff(best.indptr)
        groups = np.arange(len(sizes))
        specific = np.bincount(groups.repeat(sizes), ~keywords.vague << places(sizes), len(sizes))
        terms = [best.indices[own].tolist() for own in slices(best.indptr)]
        by_group = map(masks.astype(np.int64).__getitem__, runs(self.owners, len(sizes)))
        return list(map(Held, terms, specific.astype(np.int64).tolist(), by_group))


def slices(bounds: np.ndarray) -> list[slice]:
    return [slice(start, stop) for start, stop in pairwise(bounds.tolist())]


def runs(ascending: np.ndarray, count: int) -> list[slice]:
    """Where each number from 0 to `count` - 1 is."""
    return slices(np.searchsorted(ascending, np.arange(count + 1)))


def entries_at(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Where each (row, column) is among the matrix's entries, or -1. Rows ascend; column -1 is nowhere."""
    stored, wanted = matrix.indices.astype(np.intp), columns.astype(np.intp)
    numbers, found = np.arange(len(stored)), np.empty(len(wanted), np.int64)
    dense_row = np.full(matrix.shape[1] + 1, -1)
    for own, asked in zip(slices(matrix.indptr), runs(rows, matrix.shape[0]), strict=True):
        dense_row[stored[own]] = numbers[own]
        found[asked] = dense_row[wanted[asked]]
        dense_row[stored[own]] = -1
    return found


def best_of_rows(scores: sparse.csr_array, most: int, allowed: np.ndarray | None = None) -> sparse.csr_array:
    """The highest entries of each row among the `allowed` columns, stored best first. Ties go by column."""
    scores = scores.copy()
    if allowed is not None:
        scores.data[~allowed[scores.indices]] = 0
        scores.eliminate_zeros()
    scores.sort_indices()
    best = largest(scores, most)
    order = np.lexsort((-best.data, np.repeat(np.arange(best.shape[0]), np.diff(best.indptr))))
    best.data, best.indices = best.data[order].astype(scores.dtype), best.indices[order]
    return best


def positions(values: pa.Array | np.ndarray, among: pa.Array | np.ndarray) -> np.ndarray:
    """The position of each value, or -1."""
    return pc.index_in(pa.array(values), pa.array(among)).fill_null(-1).to_numpy().astype(np.int64)
