"""The terms that set groups of rows apart, from a bounded sample of each group."""

import numpy as np
from scipy import sparse

_SAMPLE_ENTRIES = 400_000  # of the TF-IDF matrix, for all groups together
_SAMPLE_ROWS = 30_000


def spread(groups: np.ndarray, count: int, most: int | np.ndarray) -> np.ndarray:
    """At most `most` rows of each group, evenly spaced through the input, in order of group and then row."""
    order = np.argsort(groups.astype(np.int16 if count < 2**15 else np.int32), kind="stable")  # a radix sort
    sizes = np.bincount(groups + 1, minlength=count + 1)
    starts, sizes = np.cumsum(sizes)[:-1], sizes[1:]
    taken = np.minimum(sizes, most)
    owner = np.repeat(np.arange(count), taken)
    return order[starts[owner] + places(taken) * sizes[owner] // taken[owner]]


def places(sizes: np.ndarray) -> np.ndarray:
    """For runs of these sizes laid end to end, each item's place in its run."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def sample_rows(tfidf: sparse.csr_array, groups: np.ndarray, count: int) -> np.ndarray:
    """Enough rows of each group to show its common terms."""
    rows = min(_SAMPLE_ROWS, _SAMPLE_ENTRIES * tfidf.shape[0] // max(tfidf.nnz, 1))
    return spread(groups, count, max(10, rows // max(count, 1)))


def profiles(weights: sparse.csr_array, owners: np.ndarray, count: int) -> sparse.csr_array:
    """groups x terms: the mean of each group's rows, whose `owners` ascend.

    A term of only one row says little about its group, so it counts for a tenth.
    """
    sizes = np.bincount(owners, minlength=count)
    indptr = np.append(0, np.cumsum(sizes)).astype(weights.indptr.dtype)
    members = np.ones(len(owners), np.complex64), np.arange(len(owners), dtype=indptr.dtype), indptr
    # One product gives both sums: the weights in the real part, the number of rows in the imaginary.
    counted = sparse.csr_array(
        (weights.data + np.complex64(1j), weights.indices, weights.indptr), weights.shape
    )
    sums = sparse.csr_array(members, (count, len(owners))) @ counted
    means = sums.data.real * (1 - 0.9 / sums.data.imag) / np.repeat(sizes, np.diff(sums.indptr))
    return sparse.csr_array((means.astype(np.float32), sums.indices, sums.indptr), sums.shape)


def distinguishing(means: sparse.csr_array) -> sparse.csr_array:
    """A term's weight in a group, less so the more of its weight lies in other groups."""
    share = means.data / np.bincount(means.indices, means.data, means.shape[1])[means.indices]
    return sparse.csr_array((means.data * share**0.4, means.indices, means.indptr), means.shape)


def best_of_rows(scores: sparse.csr_array, most: int, allowed: np.ndarray | None = None) -> sparse.csr_array:
    """The highest entries of each row, stored best first, among the `allowed` columns."""
    row = np.repeat(np.arange(scores.shape[0]), np.diff(scores.indptr))
    kept = np.arange(len(row)) if allowed is None else np.flatnonzero(allowed[scores.indices])
    # Positive floats order as their bits do, so one sort of whole numbers orders by row and falling score.
    keys = (row[kept] << 32) - scores.data[kept].astype(np.float32).view(np.int32)
    sizes = np.bincount(row[kept], minlength=scores.shape[0])
    top = places(sizes) < most
    floor = np.full(scores.shape[0], np.iinfo(np.int64).min)
    np.maximum.at(floor, row[kept][top], np.sort(keys)[top])
    close = keys <= floor[row[kept]]
    kept, keys = kept[close], keys[close]
    kept = kept[np.lexsort((scores.indices[kept], keys))]
    kept = kept[places(np.bincount(row[kept], minlength=scores.shape[0])) < most]
    indptr = np.append(0, np.cumsum(np.minimum(sizes, most)))
    return sparse.csr_array((scores.data[kept], scores.indices[kept], indptr), scores.shape)
