"""How well each candidate fits between a token's two neighbours, by the corpus's own pairs of words."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.spelling.dictionary.letters import find
from textcomb_workers.spelling.sites import Sites

WEIGHT = 0.7  # the two sides are not independent evidence
PSEUDO_COUNT = 0.4  # added to the seen and the expected count of a pair
MOST_GAIN = 2.0  # from one side

_FILTER_BITS = 22
_BLOCK = 1 << 15


class Trials(NamedTuple):
    """Each candidate of each site's word, site by site. A candidate's first and last word are ids, or -1."""

    site: np.ndarray
    candidate: np.ndarray
    before: tuple[np.ndarray, np.ndarray]  # the left neighbour, and the candidate's first word
    after: tuple[np.ndarray, np.ndarray]


def end_words(texts: pa.Array, words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The ids of each candidate's first and last word, or -1 where the corpus lacks them."""
    split = pc.split_pattern(texts, " ")
    ids, ends = pc.index_in(split.values, words).fill_null(-1).to_numpy(), split.offsets.to_numpy()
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
    """How often each of the sorted `wanted` pairs occurs within a text."""
    maybe = np.zeros(1 << _FILTER_BITS, bool)  # it spares most pairs the search
    maybe[_slots((wanted >> 32).astype(np.int32), wanted.astype(np.int32))] = True
    hits = np.zeros(len(ids) + 1, bool)
    for start in range(0, len(ids), _BLOCK):
        block = ids[start : start + _BLOCK + 1]
        hits[start + 1 : start + len(block)] = maybe.take(_slots(block[:-1], block[1:]))
    hits[indptr] = False
    second = np.flatnonzero(hits)
    seen = np.sort(pair_keys(ids[second - 1], ids[second]))
    return (np.searchsorted(seen, wanted, "right") - np.searchsorted(seen, wanted)).astype(np.int32)


def _slots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Multiplicative hashing of a pair, by two odd constants with well-mixed bits."""
    mixed = first.view(np.uint32) * np.uint32(0x9E3779B1) + second.view(np.uint32) * np.uint32(0x85EBCA6B)
    return mixed >> np.uint32(32 - _FILTER_BITS)


class Pairs(NamedTuple):
    keys: np.ndarray  # sorted
    counts: np.ndarray
    word_counts: np.ndarray

    def seen(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.append(self.counts, 0)[find(self.keys, pair_keys(first, second))]

    def gain(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """log10 of how much more often two words meet than by chance; near 0 where too little is known."""
        uses = np.append(self.word_counts, 0).astype(float)
        expected = uses[first] * uses[second] / max(uses.sum(), 1)
        ratio = (self.seen(first, second) + PSEUDO_COUNT) / (expected + PSEUDO_COUNT)
        return WEIGHT * np.clip(np.log10(ratio), -MOST_GAIN, MOST_GAIN)
