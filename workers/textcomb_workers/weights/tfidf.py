"""Tokens to term counts, and counts to TF-IDF weights."""

import numpy as np
from scipy import sparse

from textcomb_workers.numerics.arrays import SparseRows, frozen, with_values
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.text.tokens import BACKGROUND, CODE, TokenArrays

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
    per_word = np.diff(word_terms.indptr)
    most = len(ids) if per_word.max(initial=0) <= 1 else int(per_word[ids].sum())
    terms, counts = np.empty(most + 1, np.int32), np.empty(most + 1, np.float32)
    ends, slots = np.zeros(len(indptr), np.int64), np.full(word_terms.shape[1], -1, np.int64)
    term_ids = np.append(word_terms.indices, 0).astype(np.int32)  # a word without terms reads one too
    links = SparseRows(word_terms.indptr.astype(np.int32), term_ids, counts[:0], len(slots))
    tokens = frozen(ids, np.int32), frozen(flags), frozen(indptr, np.int64)
    _count(tokens, links, slots, SparseRows(ends, terms, counts, len(slots)))
    matrix = SparseRows(ends, terms[: ends[-1]], counts[: ends[-1]], len(slots)).matrix()
    if ends[-1] >= FEW_ENTRIES:
        matrix = matrix.tocsc().tocsr()  # two counting sorts order the terms faster than a sort in each row
    if ends[-1] < FEW_ENTRIES or np.bitwise_or.reduce(flags) & BACKGROUND:
        matrix.sum_duplicates()
    return matrix


@inline
def _list_terms(
    tokens: TokenArrays, text: int, part: int, links: SparseRows, terms: np.ndarray, at: int
) -> int:
    """Write from `terms[at]` on those of a text's own words (part 0) or of its BACKGROUND. Returns the end.

    Whether a word has a term cannot be predicted, so that is no branch.
    """
    (ids, flags, indptr), (term_starts, term_ids, _, _) = tokens, links
    for token in range(np.uint64(indptr[text]), np.uint64(indptr[text + 1])):
        if flags[token] & BACKGROUND == part:
            word = np.uint64(ids[token])  # unsigned indices need no test for a wrap-around
            first, stop = term_starts[word], term_starts[word + np.uint64(1)]
            terms[np.uint64(at)] = term_ids[np.uint64(first)]
            at += stop > first
            for link in range(first + 1, stop):
                terms[at] = term_ids[link]
                at += 1
    return at


@inline
def _add_up(to: SparseRows, start: int, stop: int, slots: np.ndarray) -> int:
    """Turn the terms `start:stop` into distinct ones with their counts, without a branch. Returns their end.

    `slots[term]` is where the term was last written: one before `start` is stale.
    """
    terms, counts, written = to.indices, to.data, start
    for at in range(np.uint64(start), np.uint64(stop)):
        term, counts[np.uint64(written)] = terms[at], 0
        last = slots[np.uint64(term)]
        slot = np.uint64(written if last < start else last)
        slots[np.uint64(term)], terms[slot] = slot, term
        counts[slot] += 1
        written += last < start
    return written


@kernel
def _count(tokens: TokenArrays, links: SparseRows, slots: np.ndarray, to: SparseRows) -> None:
    (_, flags, indptr), (ends, terms, counts, _) = tokens, to
    for text in range(len(indptr) - 1):
        start, behind, in_logs = ends[text], 0, 0
        for token in range(np.uint64(indptr[text]), np.uint64(indptr[text + 1])):
            behind += flags[token] & BACKGROUND != 0
            in_logs += flags[token] & (BACKGROUND | CODE) == BACKGROUND | CODE
        own = end = _add_up(to, start, _list_terms(tokens, text, 0, links, terms, start), slots)
        if behind:  # its terms follow the own ones, and the caller adds up those that are in both
            end = _add_up(to, own, _list_terms(tokens, text, BACKGROUND, links, terms, own), slots)
            room = BACKGROUND_SHARE * max(own - start, 1) / max(end - own, 1)
            count = min(np.sqrt(room), LOG_COUNT if 2 * in_logs > behind else QUOTE_COUNT)
            for at in range(own, end):
                counts[at] = count
        ends[text + 1] = end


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
