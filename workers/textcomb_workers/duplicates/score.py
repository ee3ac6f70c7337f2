"""The duplicate rule: how much of the longer of two texts the other one has, in letters.

The texts are walked side by side. Case, spacing and punctuation cost nothing, and a typo costs its edits.
Any other difference opens a gap, which closes where three words agree again.
"""

from typing import NamedTuple

import numpy as np

from textcomb_workers.duplicates.signs import is_digit
from textcomb_workers.numerics import edit_distance
from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.jit import inline, step

# A word's kinds
KNOWN, NUMBER, NEGATION, STOP_WORD = 1, 2, 4, 8

# One word can change what a short text says, so a change is charged at least this many letters...
WORD_FLOOR = 20
MEANING_FLOOR = 100  # ...or this many for a number, a negation or a sign...
FLOOR_SHARE = 0.15  # ...up to this share of the text. Lower thresholds see the plain share.

_JARGON_USES = 5  # a word that is used this often is jargon, and no typo...
_TYPO_RARITY = 100  # ...unless the other spelling is this many times commoner
_PASSAGE = 4  # words that one text lacks, from which they are an addition and no contradiction
_ANCHOR = 3  # words that must agree to close a gap
_ANCHOR_BITS = 14
# The letters that a word needs to have a typo if it is in the dictionary, if it is not, and to have two.
_SHORTEST_KNOWN, _SHORTEST_UNKNOWN, _TWO_TYPOS = 3, 6, 8


class Compared(NamedTuple):
    """Row r has the words `ids[indptr[r]:indptr[r + 1]]`. Word w is `points[starts[w]:starts[w + 1]]`."""

    ids: np.ndarray  # int32
    indptr: np.ndarray  # int64
    letters: np.ndarray  # int64[rows]
    signs: np.ndarray  # uint64[rows]: a hash of the row's emoji and other symbols
    points: np.ndarray  # uint32
    starts: np.ndarray  # int64
    kinds: np.ndarray  # uint8[words]
    uses: np.ndarray  # int64[words], in distinct texts


class PairBuffers(NamedTuple):
    pattern: np.ndarray  # see `edit_distance`
    anchors: np.ndarray  # int64[2, slots]: where each text last had three words with this hash
    gaps: np.ndarray  # int32[2, words of the longest row]: each text's words in gaps
    tally: np.ndarray  # int32[words], all 0 between pairs

    @classmethod
    def sized_for(cls, texts: Compared) -> "PairBuffers":
        gaps = np.empty((2, np.diff(texts.indptr).max(initial=0)), np.int32)
        anchors = np.zeros((2, 1 << _ANCHOR_BITS), np.int64)
        return cls(edit_distance.empty_pattern(), anchors, gaps, np.zeros(len(texts.kinds), np.int32))


@inline
def _respaced(texts: Compared, a: int, a_stop: int, b: int, b_stop: int) -> tuple[int, int]:
    """How many words from tokens a and b on spell the same letters, as `e mail` and `email` do; or 0, 0."""
    ids, points, starts, kinds = texts.ids, texts.points, texts.starts, texts.kinds
    i, j = a, b
    x, y, kinds_a, kinds_b = starts[ids[i]], starts[ids[j]], kinds[ids[i]], kinds[ids[j]]
    while points[x] == points[y]:
        after_digit, x, y = is_digit(points[x]), x + 1, y + 1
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
            if after_digit and is_digit(points[x]):  # 1.5, 15
                break
    return 0, 0


@inline
def _typo_edits(texts: Compared, pattern: np.ndarray, word: int, other: int) -> int:
    """The edits between two words if one is a typo of the other, else 0."""
    points, starts, kinds, uses = texts.points, texts.starts, texts.kinds, texts.uses
    if kinds[word] & kinds[other] & KNOWN or (kinds[word] | kinds[other]) & NUMBER:
        return 0
    if kinds[word] & KNOWN or (not kinds[other] & KNOWN and uses[word] > uses[other]):
        word, other = other, word
    if uses[word] >= _JARGON_USES and uses[word] * _TYPO_RARITY > uses[other]:
        return 0
    length, other_length = starts[word + 1] - starts[word], starts[other + 1] - starts[other]
    longer, known = max(length, other_length), kinds[other] & KNOWN
    shortest = _SHORTEST_KNOWN if known else _SHORTEST_UNKNOWN
    if abs(length - other_length) > 1 or not shortest <= longer <= edit_distance.LONGEST_PATTERN:
        return 0
    if not known and points[starts[word + 1] - 1] != points[starts[other + 1] - 1]:  # Kowalski, Kowalska
        return 0
    edit_distance.load_pattern(pattern, points, starts[word], starts[word + 1])
    edits = edit_distance.distance(pattern, length, points, starts[other], starts[other + 1], True)
    edit_distance.clear_pattern(pattern, points, starts[word], starts[word + 1])
    return edits if edits <= (2 if known and longer >= _TWO_TYPOS else 1) else 0


@inline
def _anchor(ids: np.ndarray, at: int, stop: int) -> np.uint64:
    """A hash of the three words from a token on, or of those that are left."""
    value = np.uint64(0)
    for token in range(at, min(at + _ANCHOR, stop)):
        value = (value + np.uint64(ids[token] + 1)) * GOLDEN_RATIO
    return value


@inline
def _gap_ends(
    ids: np.ndarray, anchors: np.ndarray, a: int, a_stop: int, b: int, b_stop: int
) -> tuple[int, int]:
    """The nearest tokens from a and b on where the texts agree again. Linear in the gap's length."""
    shift = np.uint64(64 - _ANCHOR_BITS)
    for ahead in range(max(a_stop - a, b_stop - b) if a < a_stop and b < b_stop else 0):
        i, j = min(a + ahead, a_stop - 1), min(b + ahead, b_stop - 1)
        here, there = _anchor(ids, i, a_stop), _anchor(ids, j, b_stop)
        anchors[0, here >> shift], anchors[1, there >> shift] = i, j
        earlier_j, earlier_i = anchors[1, here >> shift], anchors[0, there >> shift]
        if b <= earlier_j <= j and _anchor(ids, earlier_j, b_stop) == here:
            return i, earlier_j
        if a <= earlier_i <= i and _anchor(ids, earlier_i, a_stop) == there:
            return earlier_i, j
    return a_stop, b_stop


@inline
def _keep_gap(texts: Compared, start: int, stop: int, gap_words: np.ndarray, kept: int) -> int:
    """Add some tokens to the `kept` words that a text has in gaps. Returns their kinds."""
    kinds = 0
    for token in range(start, stop):
        gap_words[kept + token - start] = texts.ids[token]
        kinds |= texts.kinds[texts.ids[token]]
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
def _row_kinds(texts: Compared, row: int) -> tuple[bool, bool]:
    """Whether most of a row's words are known, and whether all of them are stop words."""
    known, shared = 0, STOP_WORD
    for token in range(texts.indptr[row], texts.indptr[row + 1]):
        known += 1 if texts.kinds[texts.ids[token]] & KNOWN else -1
        shared &= texts.kinds[texts.ids[token]]
    return known >= 0, shared != 0


@step
def score(texts: Compared, buffers: PairBuffers, row: int, other: int, threshold: float) -> float:
    """The score of two rows that have words. One that cannot reach the threshold may be given as 0."""
    ids, gaps = texts.ids, buffers.gaps
    a, a_stop = texts.indptr[row], texts.indptr[row + 1]
    b, b_stop = texts.indptr[other], texts.indptr[other + 1]
    longer = max(texts.letters[row], texts.letters[other])
    allowed, cap = (1 - threshold) * longer + 1e-9, FLOOR_SHARE * longer
    signs_differ = texts.signs[row] != texts.signs[other]
    floor = typos = in_a = in_b = 0
    while a < a_stop or b < b_stop:
        if a < a_stop and b < b_stop:
            if ids[a] == ids[b]:
                a, b = a + 1, b + 1
                continue
            words_a, words_b = _respaced(texts, a, a_stop, b, b_stop)
            edits = 0 if words_a else _typo_edits(texts, buffers.pattern, ids[a], ids[b])
            if words_a or edits:
                a, b, typos = a + max(words_a, 1), b + max(words_b, 1), typos + edits
                continue
        floor = max(floor, WORD_FLOOR)
        if max(min(floor, cap), in_a, in_b) > allowed:
            return 0.0
        a_end, b_end = _gap_ends(ids, buffers.anchors, a, a_stop, b, b_stop)
        kinds = _keep_gap(texts, a, a_end, gaps[0], in_a) | _keep_gap(texts, b, b_end, gaps[1], in_b)
        if (a_end == a or b_end == b) and a_end - a + b_end - b >= _PASSAGE:
            signs_differ = False  # a passage that one text lacks contradicts nothing, whatever it holds
        elif kinds & (NUMBER | NEGATION):
            floor = MEANING_FLOOR
        a, b, in_a, in_b = a_end, b_end, in_a + a_end - a, in_b + b_end - b

    (row_known, row_stops), (other_known, other_stops) = _row_kinds(texts, row), _row_kinds(texts, other)
    if signs_differ:
        floor = MEANING_FLOOR
    if typos and not (row_known or other_known):  # another language, where one letter may be the difference
        floor = max(floor, WORD_FLOOR)
    lost = _gap_cost(texts.starts, gaps[0, :in_a], gaps[1, :in_b], buffers.tally)
    cost = max(typos + lost, min(floor, cap))
    if cost > allowed or (cost and (row_stops or other_stops)):
        return 0.0
    return 1 - cost / longer
