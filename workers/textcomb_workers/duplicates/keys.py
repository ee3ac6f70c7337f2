"""Hashes of each text, some of which it will share with its duplicates. They say which pairs to score."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.duplicates.score import FLOOR_SHARE, WORD_FLOOR
from textcomb_workers.duplicates.signs import hash_signs, is_digit
from textcomb_workers.languages.folding import fold
from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.strings import code_points, utf8
from textcomb_workers.text.data import ShardTokens

Pair = tuple[np.ndarray, np.ndarray]

_TYPO_KEYS = 7
_MINIMA = 64  # MinHash values of a text
_MULTIPLIERS = np.random.default_rng(0).integers(2**32, size=_MINIMA, dtype=np.uint32) | np.uint32(1)
_WHOLE, _LETTERS, _HEAD, _TAIL = range(4)  # the hashes of a word


class Keys(NamedTuple):
    fingerprints: np.ndarray  # uint64[rows]: equal for the same words and signs; 0 for an empty row
    signs: np.ndarray  # uint64[rows]
    sketches: np.ndarray  # uint64[rows]: a bit of each MinHash value; 0 where there are none
    letters: np.ndarray  # int64[rows]
    keys: np.ndarray  # uint64: row i has the next counts[i] of them
    counts: np.ndarray  # uint8[rows]


def letters_of(words: pa.Array) -> Pair:
    """The folded words' code points and offsets, without apostrophes: those are punctuation."""
    return code_points(pc.replace_substring(fold(words), "'", ""))


def keys_of(texts: pa.Array, details: np.ndarray, words: Pair, tokens: ShardTokens, threshold: float) -> Keys:
    """The keys of texts, given `letters_of` their words. Their `details` (uint64) count among their signs."""
    # The more that duplicates may differ, the fewer MinHash values a key can ask them to share.
    band = 4 if threshold >= 0.85 else 3 if threshold >= 0.75 else 2 if threshold >= 0.45 else 1
    slack = 1 - threshold + 1e-9
    least_letters = 0.0 if slack >= FLOOR_SHARE else WORD_FLOOR / slack * threshold  # for a word to differ
    rows = len(texts)
    keys = np.empty(rows * (_TYPO_KEYS + _MINIMA // band), np.uint64)
    fingerprints, sketches = np.zeros((2, rows), np.uint64)
    found = Keys(
        fingerprints, details.copy(), sketches, np.zeros(rows, np.int64), keys, np.zeros(rows, np.uint8)
    )
    buffers = np.empty((len(words[1]), 4), np.uint64), np.empty(_MINIMA, np.uint32)
    given = utf8(texts), words, (frozen(tokens.ids), frozen(tokens.indptr))
    written = _keys(*given, buffers, band, least_letters, found)
    wordless = np.flatnonzero(found.letters == 0)
    visible = pc.match_substring_regex(texts.take(wordless), r"[^\s\pZ\pC]").to_numpy(zero_copy_only=False)
    found.fingerprints[wordless[~visible]] = 0
    return found._replace(keys=keys[:written])


@inline
def _mix(state: np.uint64, value: int) -> np.uint64:
    mixed = (np.uint64(state) + np.uint64(value) + np.uint64(1)) * GOLDEN_RATIO
    return mixed ^ mixed >> np.uint64(29)


@inline
def _hash_words(points: np.ndarray, starts: np.ndarray, hashes: np.ndarray) -> None:
    """A number has no typos, so its head and its tail are the whole of it."""
    for word in range(len(starts) - 1):
        whole, letters, number = np.uint64(0), np.uint64(0), False
        for point in points[starts[word] : starts[word + 1]]:
            whole, letters = _mix(whole, point), letters + _mix(_mix(0, point), 0)
            number |= is_digit(point)
        hashes[word, _WHOLE], hashes[word, _LETTERS] = whole, letters
        hashes[word, _HEAD] = whole if number else np.uint64(points[starts[word]])
        hashes[word, _TAIL] = whole if number else np.uint64(points[starts[word + 1] - 1])


@inline
def _edge(
    points: np.ndarray, starts: np.ndarray, ids: np.ndarray, token: int, direction: int, count: int
) -> np.uint64:
    """A hash of the first `count` letters from a token on, forwards (direction 1) or backwards (-1)."""
    state = np.uint64(0)
    while count:
        start, stop = starts[ids[token]], starts[ids[token] + 1]
        at, taken = start if direction > 0 else stop - 1, min(count, stop - start)
        for offset in range(taken):
            state = state * np.uint64(33) + points[np.uint64(at + direction * offset)]
        count, token = count - taken, token + direction
    return state


@kernel
def _keys(
    texts: Pair, words: Pair, tokens: Pair, buffers: Pair, band: int, least_letters: float, found: Keys
) -> int:
    """Each key is blind to one direction in which duplicates differ.

    - The letters in any order: spacing, and swapped letters.
    - The first letters, and the last: one typo leaves one half alone, however the words are spaced.
    - One end of every word, in four patterns: a typo leaves one end of its word alone.
    - Bands of MinHash values of the words: a share of them changed, added or moved.
    """
    (data, offsets), (points, starts), (ids, indptr), (hashes, minima) = texts, words, tokens, buffers
    _hash_words(points, starts, hashes)
    keys, written = found.keys, 0
    for row in range(len(indptr) - 1):
        first, last, start, stop = indptr[row], indptr[row + 1], offsets[row], offsets[row + 1]
        signs, whole = found.signs[row] + hash_signs(data, start, stop), np.uint64(0)
        if first == last:  # without words, only the same characters are the same text
            for at in range(start, stop):
                whole = _mix(whole, data[at]) if data[at] > ord(" ") else whole
            found.fingerprints[row] = whole
            continue

        letters, anagram = 0, np.uint64(0)
        heads = tails = other_heads = other_tails = np.uint64(0)  # of every second word, and of the rest
        for token in range(first, last):
            word = np.uint32(ids[np.uint64(token)])
            letters += starts[word + 1] - starts[word]
            whole, anagram = _mix(whole, hashes[word, _WHOLE]), anagram + hashes[word, _LETTERS]
            heads, other_heads = other_heads, _mix(heads, hashes[word, _HEAD])
            tails, other_tails = other_tails, _mix(tails, hashes[word, _TAIL])
        found.fingerprints[row], found.signs[row], found.letters[row] = _mix(whole, signs), signs, letters

        # At most half the letters, in steps so that texts of nearly one length agree on it.
        half = 32 if letters > 64 else 16 if letters > 32 else 8 if letters > 16 else min(letters, 4)
        typo_keys = (
            anagram,
            _edge(points, starts, ids, first, 1, half),
            _edge(points, starts, ids, last - 1, -1, half),
            _mix(heads, other_heads),
            _mix(heads, other_tails),
            _mix(tails, other_heads),
            _mix(tails, other_tails),
        )
        for count, key in enumerate(typo_keys):
            keys[written + count] = _mix(_mix(key, count), signs)
        count = _TYPO_KEYS
        if letters >= least_letters:
            minima.fill(0xFFFFFFFF)
            for token in range(first, last):
                word = np.uint32(ids[np.uint64(token)])
                # Long words win more often: they hold more letters, and unrelated texts share fewer of them.
                value = np.uint32(hashes[word, _WHOLE])
                shift = np.uint32(min(max(starts[word + 1] - starts[word] - 3, 0), 4))
                for lane in range(_MINIMA):
                    hashed = np.uint32(value * _MULTIPLIERS[lane])
                    minima[lane] = min(minima[lane], np.uint32(hashed >> shift))
            for lane in range(_MINIMA):
                found.sketches[row] |= np.uint64(minima[lane] & 1) << np.uint64(lane)
            for lane in range(0, _MINIMA - band + 1, band):
                key = np.uint64(lane)
                for value in minima[lane : lane + band]:
                    key = _mix(_mix(key, value), 0)
                keys[written + count], count = key, count + 1
        found.counts[row], written = count, written + count
    return written
