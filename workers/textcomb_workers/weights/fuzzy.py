"""Every pair of terms with 1 - Levenshtein / longer length >= P, exactly.

An edit spoils one letter of a term, and moves the others by a place at most. So for two lengths, a bitmap
for each place and letter says which terms have that letter near that place, and a few logical operations
count the misses of 64 terms in a machine word. Only the few terms that miss little are measured.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textcomb_workers.errors import InputError
from textcomb_workers.numerics import edit_distance
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.strings import code_points

MOST_MATCHES = 10_000_000  # in one call; a few thousand for each term mean that P tells nothing apart

_BLOCK = 16_384  # terms whose bitmaps stay in the L2 cache while all the queries pass
_CLASSES = 32  # letters share a bitmap when their code points are equal modulo this
_ONE = np.uint64(1)


def most_edits(longer: int, similarity: float) -> int:
    """The margin keeps a pair that is exactly on the threshold: (1 - 0.8) * 5 is just under 1 in floats."""
    return int((1 - similarity) * longer + 1e-9)


def by_length(terms: pa.Array) -> np.ndarray:
    """int32: the terms' numbers, shortest first."""
    return np.argsort(pc.utf8_length(terms).to_numpy(), kind="stable").astype(np.int32)


def matches(queries: pa.Array, terms: pa.Array, similarity: float) -> sparse.csr_array:
    """Queries x terms: 1 where they match."""
    query_order, term_order = by_length(queries), by_length(terms)
    query, term = _pairs(queries.take(query_order), terms.take(term_order), similarity, None)
    return _matrix(query_order[query], term_order[term], (len(queries), len(terms)))


def earlier_matches(ordered: pa.Array, start: int, stop: int, similarity: float) -> np.ndarray:
    """int32[2, n]: each of the terms start:stop with each earlier match. Shortest terms come first."""
    pairs = _pairs(ordered[start:stop], ordered[:stop], similarity, start)
    pairs[0] += start
    return pairs


def symmetric(pairs: np.ndarray, terms: int) -> sparse.csr_array:
    """Terms x terms, from pairs[2, n] that are each given once. Every term matches itself."""
    rows, columns = np.hstack([pairs, pairs[::-1], np.tile(np.arange(terms, dtype=np.int32), (2, 1))])
    return _matrix(rows, columns, (terms, terms))


def _matrix(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)


def _blocks(ordered: pa.Array, size: int) -> Iterator[tuple[int, int, np.ndarray]]:
    """Runs of terms of one length: the first one's number, the length, and their code points."""
    points, offsets = code_points(ordered)
    lengths = np.diff(offsets)
    if lengths.max(initial=0) > edit_distance.LONGEST_PATTERN:
        raise InputError(
            f"--fuzzy matches words of up to {edit_distance.LONGEST_PATTERN} letters. Lower word_length."
        )
    edges = np.searchsorted(lengths, np.arange(edit_distance.LONGEST_PATTERN + 2)).tolist()
    for length in range(1, edit_distance.LONGEST_PATTERN + 1):
        for first in range(edges[length], edges[length + 1], size):
            yield first, length, points[offsets[first] : offsets[min(first + size, edges[length + 1])]]


def _pairs(queries: pa.Array, terms: pa.Array, similarity: float, own_start: int | None) -> np.ndarray:
    """int32[2, n]: query and term. Queries that are the terms from `own_start` on meet only earlier ones."""
    pattern, found, count = edit_distance.empty_pattern(), np.empty((MOST_MATCHES, 2), np.int32), 0
    blocks = list(_blocks(terms, _BLOCK))
    for first_query, length, query_points in _blocks(queries, len(queries) + 1):
        for first, term_length, points in blocks:
            most = most_edits(max(length, term_length), similarity)
            if abs(length - term_length) > most:
                continue
            earlier = _BLOCK if own_start is None else own_start + first_query - first
            words = -(-len(points) // term_length // 64)
            near = np.zeros((length, _CLASSES, words), np.uint64)
            within = np.empty((most + 1, words), np.uint64)
            added = _join(query_points, points, term_length, earlier, pattern, near, within, found[count:])
            if added < 0:
                raise InputError(
                    f"At --fuzzy {similarity}, over {MOST_MATCHES:,} pairs of words count as the same word. "
                    "Raise it: try 0.75."
                )
            found[count : count + added] += (first_query, first)
            count += added
    return found[:count].T.copy()


@inline
def _map_letters(points: np.ndarray, length: int, lowest: int, highest: int, near: np.ndarray) -> None:
    """Set bit t of near[place, letter] if term t has the letter from `lowest` to `highest` places on."""
    for term in range(len(points) // length):
        for at in range(length):
            letter = points[term * length + at] % _CLASSES
            for place in range(max(at - highest, 0), min(at - lowest + 1, len(near))):
                near[place, letter, term >> 6] |= _ONE << np.uint64(term & 63)


@kernel
def _join(
    queries: np.ndarray,
    points: np.ndarray,
    term_length: int,
    earlier: int,
    pattern: np.ndarray,
    near: np.ndarray,
    within: np.ndarray,
    found: np.ndarray,
) -> int:
    """Join queries of one length to terms of one length. Query q meets the first `earlier + q` terms.

    `within[m]` has a bit for each term that has missed at most m of the query's letters so far.
    Returns the number of pairs written to `found`, or -1 if they do not fit.
    """
    length, most, count = len(near), len(within) - 1, 0
    longer_by = term_length - length
    spare = (most - abs(longer_by)) // 2  # a letter that strays further must also come back
    misses = most - max(longer_by, 0)  # the insertions that make up the length spoil no letter
    _map_letters(points, term_length, min(longer_by, 0) - spare, max(longer_by, 0) + spare, near)
    for query in range(len(queries) // length):
        terms, start = min(earlier + query, len(points) // term_length), query * length
        words = (terms + 63) >> 6
        for level in range(misses + 1):
            for word in range(words):
                within[level, word] = ~np.uint64(0)
        for place in range(length):
            hits = near[place, queries[start + place] % _CLASSES]
            # Level m is still full up to place m, and is of no more use once the places left cannot spend it.
            for level in range(min(misses, place), max(misses - (length - place), 0), -1):
                for word in range(words):
                    within[level, word] = within[level, word] & hits[word] | within[level - 1, word]
            if misses < length - place:
                for word in range(words):
                    within[0, word] &= hits[word]

        edit_distance.load_pattern(pattern, queries, start, start + length)
        for word in range(words):
            bits = within[misses, word]
            while bits:
                term = word * 64 + edit_distance.popcount((bits - _ONE) & ~bits)
                bits &= bits - _ONE
                at = term * term_length
                if term >= terms:
                    break
                if edit_distance.distance(pattern, length, points, at, at + term_length, False) <= most:
                    if count == len(found):
                        return -1
                    found[count, 0], found[count, 1], count = query, term, count + 1
        edit_distance.clear_pattern(pattern, queries, start, start + length)
    return count
