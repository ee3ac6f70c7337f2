"""Tokens to term counts, and counts to TF-IDF weights."""

import numpy as np
from scipy import sparse

from textcomb_workers.numerics.arrays import SparseRows, with_values
from textcomb_workers.numerics.jit import kernel
from textcomb_workers.text.tokens import BACKGROUND, CODE

# What a term of a quotation counts for at most, and one of a log, which is more often the writer's evidence
QUOTE_COUNT, LOG_COUNT = 0.5, 0.9
BACKGROUND_SHARE = 0.75  # of the own terms: what the squares of those counts may sum to
FEW_ENTRIES = 2_000


def count_terms(
    ids: np.ndarray, flags: np.ndarray, indptr: np.ndarray, word_terms: sparse.csr_array
) -> sparse.csr_array:
    """Texts x terms, from each text's tokens and the terms of each word (none, one or several).

    A term of a quotation or a log counts for less than one, however often it is there.
    """
    is_behind = flags & BACKGROUND > 0
    if not is_behind.any():
        return _counted(ids, indptr, word_terms)
    ends = np.searchsorted(np.flatnonzero(is_behind), indptr)
    own, behind = (
        _counted(ids[~is_behind], indptr - ends, word_terms),
        _counted(ids[is_behind], ends, word_terms),
    )
    in_logs = np.diff(np.append(0, np.cumsum(flags[is_behind] & CODE > 0))[ends])
    most, sizes = np.where(2 * in_logs > np.diff(ends), LOG_COUNT, QUOTE_COUNT), np.diff(behind.indptr)
    room = BACKGROUND_SHARE * np.maximum(np.diff(own.indptr), 1) / np.maximum(sizes, 1)
    behind.data[:] = np.repeat(np.minimum(np.sqrt(room), most), sizes)
    return own + behind


def _counted(ids: np.ndarray, indptr: np.ndarray, word_terms: sparse.csr_array) -> sparse.csr_array:
    per_word = np.diff(word_terms.indptr)
    most = len(ids) if per_word.max(initial=0) <= 1 else int(per_word[ids].sum())
    terms, counts = np.empty(most + 1, np.int32), np.zeros(most, np.float32)
    ends, slots = np.zeros(len(indptr), np.int64), np.full(word_terms.shape[1], -1, np.int64)
    term_ids = np.append(word_terms.indices, 0).astype(np.int32)  # a word without terms reads one too
    links = SparseRows(word_terms.indptr.astype(np.int32), term_ids, counts[:0], len(slots))
    _count(ids, indptr, links, slots, SparseRows(ends, terms, counts, len(slots)))
    matrix = SparseRows(ends, terms[: ends[-1]], counts[: ends[-1]], len(slots)).matrix()
    if ends[-1] < FEW_ENTRIES:
        matrix.sort_indices()
        return matrix
    return matrix.tocsc().tocsr()  # two counting sorts order the terms faster than a sort in each row


@kernel
def _count(ids: np.ndarray, indptr: np.ndarray, links: SparseRows, slots: np.ndarray, to: SparseRows) -> None:
    """`slots[term]` is where the term was last written: one before this text's start is stale.

    Whether a word has a term, and whether a term is new, cannot be predicted, so neither is a branch.
    """
    (term_starts, term_ids, _, _), (ends, terms, counts, _), written = links, to, 0
    for text in range(len(indptr) - 1):
        start = listed = written
        for token in range(indptr[text], indptr[text + 1]):
            word = np.uint64(ids[np.uint64(token)])  # unsigned indices need no test for a wrap-around
            first, stop = term_starts[word], term_starts[word + np.uint64(1)]
            terms[np.uint64(listed)] = term_ids[np.uint64(first)]
            listed += stop > first
            for link in range(first + 1, stop):
                terms[listed] = term_ids[link]
                listed += 1
        for at in range(start, listed):
            term = terms[np.uint64(at)]
            last = slots[np.uint64(term)]
            slot = np.uint64(written if last < start else last)
            slots[np.uint64(term)], terms[slot] = slot, term
            counts[slot] += 1
            written += last < start
        ends[text + 1] = written


def inverse_frequency(df: np.ndarray, documents: int, kind: str, floor: float) -> np.ndarray:
    """`plain` is both papers' ln(N / df). `smooth` never reaches 0, as in scikit-learn."""
    idf = np.log(documents / df) if kind == "plain" else np.log((1 + documents) / (1 + df)) + 1
    return np.maximum(idf, floor)


def weigh(
    counts: sparse.csr_array, lengths: np.ndarray, idf: np.ndarray, tf: str, unit_length: bool
) -> sparse.csr_array:
    """tf x idf in float32, without zeros. `tf` is `raw`, `log` (1 + ln count) or `share` (count / length)."""
    matrix = with_values(counts, counts.data.copy())
    scales = 1 / np.maximum(lengths, 1.0, dtype=np.float64) if tf == "share" else np.ones(len(lengths))
    _weigh(SparseRows.of(matrix), scales, idf, tf == "log", unit_length)
    if not matrix.data.all():
        matrix = matrix.copy()  # it shares its columns with the counts
        matrix.eliminate_zeros()
    return matrix


@kernel
def _weigh(
    rows: SparseRows, scales: np.ndarray, idf: np.ndarray, logarithmic: bool, unit_length: bool
) -> None:
    """Turn counts into weights, in place."""
    indptr, indices, weights, _ = rows
    for row in range(len(indptr) - 1):
        squares = 0.0
        for entry in range(indptr[row], indptr[row + 1]):
            count = np.float64(weights[entry])
            if logarithmic and count > 1:
                count = 1 + np.log(count)
            weights[entry] = count * scales[row] * idf[indices[entry]]
            squares += np.float64(weights[entry]) ** 2
        if unit_length and squares > 0:
            length = np.sqrt(squares)
            for entry in range(indptr[row], indptr[row + 1]):
                weights[entry] /= length
