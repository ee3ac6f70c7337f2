"""How well each candidate fits between a token's two neighbours, by the corpus's own pairs of words."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.numerics.arrays import frozen, tally
from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.jit import kernel
from textcomb_workers.numerics.kept import kept
from textcomb_workers.numerics.keys import KeyTable, filed
from textcomb_workers.numerics.lookup import places_in
from textcomb_workers.spelling.sites import Sites
from textcomb_workers.text.tokens import by_token

WEIGHT = 0.7  # the two sides are not independent evidence
PSEUDO_COUNT = 0.4  # added to the seen and the expected count of a pair
MOST_GAIN = 2.0  # from one side

_FILTER_BITS = 23
_FILTER_SHIFT = np.uint64(64 - _FILTER_BITS)


class Trials(NamedTuple):
    """Each candidate of each site's word, site by site. A candidate's first and last word are ids, or -1."""

    site: np.ndarray
    candidate: np.ndarray
    before: tuple[np.ndarray, np.ndarray]  # the left neighbour, and the candidate's first word
    after: tuple[np.ndarray, np.ndarray]


def end_words(texts: pa.Array, words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The ids of each candidate's first and last word, or -1 where the corpus lacks them."""
    split = pc.split_pattern(texts, " ")
    ids, ends = places_in(words, split.values), split.offsets.to_numpy()
    return ids[ends[:-1]], ids[ends[1:] - 1]


def trials_of(sites: Sites, candidate_words: np.ndarray, first: np.ndarray, last: np.ndarray) -> Trials:
    begin, end = (np.searchsorted(candidate_words, sites.word, side) for side in ("left", "right"))
    site = np.repeat(np.arange(len(begin)), end - begin)
    candidate = np.arange(len(site)) + (end - np.cumsum(end - begin))[site]
    return Trials(site, candidate, (sites.left[site], first[candidate]), (last[candidate], sites.right[site]))


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Negative where either word is missing."""
    return first.astype(np.int64) << 32 | second


def count_pairs(ids: np.ndarray, indptr: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """How often each of the `wanted` pairs occurs within a text. One may be wanted more than once."""
    (maybe, slots, first), pairs = _tables(wanted), np.empty(len(ids) + 1, np.uint64)
    count = _list_pairs(frozen(ids, np.int32), frozen(indptr, np.int64), maybe, pairs)
    places = KeyTable(wanted, slots).find(pairs[:count])
    return by_token(tally(places + 1, len(wanted) + 1)[1:].astype(np.int32), first)


@kept
def _tables(wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A bit for each pair's hash, which spares most others the search; their slots; their first places."""
    maybe = np.zeros(1 << _FILTER_BITS, bool)
    maybe[(wanted.view(np.uint64) * GOLDEN_RATIO >> _FILTER_SHIFT).view(np.int64)] = True
    return np.packbits(maybe, bitorder="little"), *filed(wanted)


@kernel
def _list_pairs(ids: np.ndarray, indptr: np.ndarray, maybe: np.ndarray, pairs: np.ndarray) -> int:
    """The keys of the pairs that pass the filter. Each is written, and the next overwrites it if it fails."""
    count = 0
    for text in range(len(indptr) - 1):
        for second in range(np.uint64(indptr[text] + 1), np.uint64(indptr[text + 1])):
            pair = np.uint64(ids[second - np.uint64(1)]) << np.uint64(32) | np.uint64(ids[second])
            bit = pair * GOLDEN_RATIO >> _FILTER_SHIFT
            pairs[np.uint64(count)] = pair
            count += maybe[bit >> np.uint64(3)] >> (bit & np.uint64(7)) & np.uint64(1) != 0
    return count


class Pairs(NamedTuple):
    keys: KeyTable
    counts: np.ndarray
    word_counts: np.ndarray

    def seen(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.append(self.counts, 0)[self.keys.find(pair_keys(first, second))]

    def gain(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """log10 of how much more often two words meet than by chance; near 0 where too little is known."""
        uses = np.append(self.word_counts, 0).astype(float)
        expected = uses[first] * uses[second] / max(uses.sum(), 1)
        ratio = (self.seen(first, second) + PSEUDO_COUNT) / (expected + PSEUDO_COUNT)
        return WEIGHT * np.clip(np.log10(ratio), -MOST_GAIN, MOST_GAIN)
