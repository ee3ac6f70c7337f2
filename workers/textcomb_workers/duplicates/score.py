"""The duplicate rule: how much of the longer of two texts the other one has, in letters.

The texts are walked side by side. Case, spacing and punctuation cost nothing, and a typo costs its edits.
Any other difference opens a gap, which closes where three words agree again.
"""

from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics import edit_distance
from textcomb_workers.numerics.jit import inline, step

# A word's kinds
KNOWN, NUMBER, NEGATION, FUNCTION = 1, 2, 4, 8

# One word can change what a short text says, so a change is charged at least this many letters...
WORD_FLOOR = 20
MEANING_FLOOR = 100  # ...or this many for a number, a negation or a sign...
FLOOR_SHARE = 0.15  # ...up to this share of the text. Lower thresholds see the plain share.

_OWN_WORD_USES = 5  # a word that is used this often is the corpus's own, and no typo...
_TYPO_RARITY = 100  # ...unless the other spelling is this many times commoner
_PASSAGE = 4  # words
_ANCHOR = 3  # words that must agree to close a gap
_ANCHOR_BITS = 14


class Corpus(NamedTuple):
    """Row r has the words `ids[indptr[r]:indptr[r + 1]]`. Word w is `points[starts[w]:starts[w + 1]]`."""

    ids: np.ndarray  # int32
    indptr: np.ndarray  # int64
    letters: np.ndarray  # int64[rows]
    signs: np.ndarray  # uint64[rows]: a hash of the row's emoji and other symbols
    sketches: np.ndarray  # uint64[rows]: the more words two rows share, the fewer bits differ
    points: np.ndarray  # uint32
    starts: np.ndarray  # int64
    kinds: np.ndarray  # uint8[words]
    uses: np.ndarray  # int64[words], in distinct texts


class Scratch(NamedTuple):
    pattern: np.ndarray
    anchors: np.ndarray  # int64[2, slots]: where each text last had three words with this hash
    gaps: np.ndarray  # int32[2, words of the longest row]: each text's words in gaps
    tally: np.ndarray  # int32[words], all 0 between pairs

    @classmethod
    def for_corpus(cls, corpus: Corpus) -> "Scratch":
        gaps = np.empty((2, np.diff(corpus.indptr).max()), np.int32)
        anchors = np.zeros((2, 1 << _ANCHOR_BITS), np.int64)
        return cls(edit_distance.empty_pattern(), anchors, gaps, np.zeros(len(corpus.kinds), np.int32))


@inline
def _digit(point: int) -> bool:
    return 48 <= point <= 57


@inline
def _respaced(corpus: Corpus, a: int, a_stop: int, b: int, b_stop: int) -> tuple[int, int]:
    """How many words from tokens a and b on spell the same letters, as `e mail` and `email` do; or 0, 0."""
    ids, points, starts, kinds = corpus.ids, corpus.points, corpus.starts, corpus.kinds
    i, j = a, b
    x, y, kinds_a, kinds_b = starts[ids[i]], starts[ids[j]], kinds[ids[i]], kinds[ids[j]]
    while points[x] == points[y]:
        after_digit, x, y = _digit(points[x]), x + 1, y + 1
        a_ends, b_ends = x == starts[ids[i] + 1], y == starts[ids[j] + 1]
        if a_ends and b_ends:
            split, joined = (kinds_a, kinds_b) if i - a > j - b else (kinds_b, kinds_a)
            if split & ~joined & NEGATION:  # not able, notable
                break
            return i - a + 1, j - b + 1
        if a_ends or b_ends:
            i, j = i + a_ends, j + b_ends
            if i == a_stop or j == b_stop:
                break
            x, y = starts[ids[i]] if a_ends else x, starts[ids[j]] if b_ends else y
            kinds_a, kinds_b = kinds_a | kinds[ids[i]], kinds_b | kinds[ids[j]]
            if after_digit and _digit(points[x]):  # 1.5, 15
                break
    return 0, 0


@inline
def _typo_edits(corpus: Corpus, pattern: np.ndarray, word: int, other: int) -> int:
    """The edits between two words if one is a typo of the other, else 0."""
    points, starts, kinds, uses = corpus.points, corpus.starts, corpus.kinds, corpus.uses
    if kinds[word] & kinds[other] & KNOWN or (kinds[word] | kinds[other]) & NUMBER:
        return 0
    if kinds[word] & KNOWN or (not kinds[other] & KNOWN and uses[word] > uses[other]):
        word, other = other, word
    if uses[word] >= _OWN_WORD_USES and uses[word] * _TYPO_RARITY > uses[other]:
        return 0
    length, other_length = starts[word + 1] - starts[word], starts[other + 1] - starts[other]
    longer, known = max(length, other_length), kinds[other] & KNOWN
    if abs(length - other_length) > 1 or not (3 if known else 6) <= longer <= edit_distance.LONGEST_PATTERN:
        return 0
    if not known and points[starts[word + 1] - 1] != points[starts[other + 1] - 1]:  # Kowalski, Kowalska
        return 0
    edit_distance.load_pattern(pattern, points, starts[word], starts[word + 1])
    apart = edit_distance.distance(pattern, length, points, starts[other], starts[other + 1], True)
    edit_distance.clear_pattern(pattern, points, starts[word], starts[word + 1])
    return apart if apart <= (2 if known and longer >= 8 else 1) else 0


@inline
def _anchor(ids: np.ndarray, at: int, stop: int) -> np.uint64:
    """A hash of the three words from a token on, or of those that are left."""
    value = np.uint64(0)
    for token in range(at, min(at + _ANCHOR, stop)):
        value = (value + np.uint64(ids[token] + 1)) * np.uint64(0x9E3779B97F4A7C15)
    return value


@inline
def _gap_ends(
    ids: np.ndarray, anchors: np.ndarray, a: int, a_stop: int, b: int, b_stop: int
) -> tuple[int, int]:
    """The nearest tokens from a and b on where the texts agree again. Linear in the gap's length."""
    shift = np.uint64(64 - _ANCHOR_BITS)
    for reach in range(max(a_stop - a, b_stop - b) if a < a_stop and b < b_stop else 0):
        i, j = min(a + reach, a_stop - 1), min(b + reach, b_stop - 1)
        here, there = _anchor(ids, i, a_stop), _anchor(ids, j, b_stop)
        anchors[0, here >> shift], anchors[1, there >> shift] = i, j
        earlier_j, earlier_i = anchors[1, here >> shift], anchors[0, there >> shift]
        if b <= earlier_j <= j and _anchor(ids, earlier_j, b_stop) == here:
            return i, earlier_j
        if a <= earlier_i <= i and _anchor(ids, earlier_i, a_stop) == there:
            return earlier_i, j
    return a_stop, b_stop


@inline
def _keep_gap(corpus: Corpus, start: int, stop: int, gap_words: np.ndarray, kept: int) -> int:
    """Add some tokens to the `kept` words that a text has in gaps. Returns their kinds."""
    kinds = 0
    for token in range(start, stop):
        gap_words[kept + token - start] = corpus.ids[token]
        kinds |= corpus.kinds[corpus.ids[token]]
    return kinds


@inline
def _gap_cost(starts: np.ndarray, words_a: np.ndarray, words_b: np.ndarray, tally: np.ndarray) -> int:
    """The letters of the words that only one text's gaps have, and one for each word that only moved."""
    lost_a = lost_b = moved = 0
    for word in words_a:
        tally[word] += 1
        lost_a += starts[word + 1] - starts[word]
    for word in words_b:
        if tally[word]:
            tally[word] -= 1
            lost_a, moved = lost_a - (starts[word + 1] - starts[word]), moved + 1
        else:
            lost_b += starts[word + 1] - starts[word]
    for word in words_a:
        tally[word] = 0
    return max(lost_a, lost_b) + moved


@inline
def _row_kinds(corpus: Corpus, row: int) -> tuple[bool, bool]:
    """Whether most of a row's words are known, and whether all of them are function words."""
    known, shared = 0, FUNCTION
    for token in range(corpus.indptr[row], corpus.indptr[row + 1]):
        known += 1 if corpus.kinds[corpus.ids[token]] & KNOWN else -1
        shared &= corpus.kinds[corpus.ids[token]]
    return known >= 0, shared != 0


@step
def score(corpus: Corpus, scratch: Scratch, row: int, other: int, threshold: float) -> float:
    """The score of two rows that have words. One that cannot reach the threshold may be given as 0."""
    ids, gaps = corpus.ids, scratch.gaps
    a, a_stop, b, b_stop = (
        corpus.indptr[row],
        corpus.indptr[row + 1],
        corpus.indptr[other],
        corpus.indptr[other + 1],
    )
    longer = max(corpus.letters[row], corpus.letters[other])
    allowed, cap = (1 - threshold) * longer + 1e-9, FLOOR_SHARE * longer
    other_signs = corpus.signs[row] != corpus.signs[other]
    floor = typos = in_a = in_b = 0
    while a < a_stop or b < b_stop:
        if a < a_stop and b < b_stop:
            if ids[a] == ids[b]:
                a, b = a + 1, b + 1
                continue
            words_a, words_b = _respaced(corpus, a, a_stop, b, b_stop)
            slips = 0 if words_a else _typo_edits(corpus, scratch.pattern, ids[a], ids[b])
            if words_a or slips:
                a, b, typos = a + max(words_a, 1), b + max(words_b, 1), typos + slips
                continue
        floor = max(floor, WORD_FLOOR)
        if max(min(floor, cap), in_a, in_b) > allowed:
            return 0.0
        a_end, b_end = _gap_ends(ids, scratch.anchors, a, a_stop, b, b_stop)
        kinds = _keep_gap(corpus, a, a_end, gaps[0], in_a) | _keep_gap(corpus, b, b_end, gaps[1], in_b)
        if (a_end == a or b_end == b) and a_end - a + b_end - b >= _PASSAGE:
            other_signs = False  # a passage that one text lacks contradicts nothing, whatever it holds
        elif kinds & (NUMBER | NEGATION):
            floor = MEANING_FLOOR
        a, b, in_a, in_b = a_end, b_end, in_a + a_end - a, in_b + b_end - b

    (row_known, row_plain), (other_known, other_plain) = _row_kinds(corpus, row), _row_kinds(corpus, other)
    if other_signs:
        floor = MEANING_FLOOR
    if typos and not (row_known or other_known):  # another language, where one letter may be the difference
        floor = max(floor, WORD_FLOOR)
    lost = _gap_cost(corpus.starts, gaps[0, :in_a], gaps[1, :in_b], scratch.tally)
    cost = max(typos + lost, min(floor, cap))
    if cost > allowed or (cost and (row_plain or other_plain)):
        return 0.0
    return 1 - cost / longer
