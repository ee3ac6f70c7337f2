"""The tokens whose word is in doubt, with what surrounds each."""

from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.keys import first_places
from textcomb_workers.text.tokens import (
    AFTER_SPACE,
    CAPITAL,
    CODE,
    GLUED,
    INNER_CAPITAL,
    LINK,
    SENTENCE_START,
    by_token,
)

# How much a token's setting protects it. A word is corrected in its tokens up to its `max_level`.
ORDINARY, GUARDED, SHOUTED, NOT_PROSE, NAME, IN_CODE, IN_LINK = range(1, 8)
FOREIGN_VOTES = -3  # of a text's words together, or of a token's two neighbours, unless it votes against
WINDOW = 4  # tokens on each side, of which most are code around a word in a log

_CAPITALS = CAPITAL | INNER_CAPITAL
_JOINT = AFTER_SPACE | SENTENCE_START  # of these, a token that continues a clause has only the first


class Sites(NamedTuple):
    token: np.ndarray  # int64, ascending
    word: np.ndarray  # int32
    left: np.ndarray  # int32: the word before, or -1
    right: np.ndarray
    level: np.ndarray  # uint8

    def take(self, chosen: np.ndarray | slice) -> "Sites":
        return Sites(*(column[chosen] for column in self))

    def distinct(self) -> "Sites":
        """The first of those that have the same word, neighbours and level."""
        keys = self.level.astype(np.uint64)
        for words in (self.left, self.word, self.right):
            keys = keys * GOLDEN_RATIO + (words + 1).astype(np.uint64)
        return self.take(first_places(keys) == np.arange(len(keys)))

    def keys(self, word_keys: np.ndarray) -> np.ndarray:
        """A key for each word between its two neighbours, the same in any corpus."""
        keys = np.zeros(len(self.word), np.uint64)
        for words in (self.left, self.word, self.right):
            keys = keys * GOLDEN_RATIO + word_keys[words] * (words >= 0)
        return keys


def find_sites(
    ids: np.ndarray, flags: np.ndarray, indptr: np.ndarray, watched: np.ndarray, votes: np.ndarray
) -> Sites:
    """The tokens of the `watched` words."""
    token = np.flatnonzero(by_token(watched.view(np.uint8), ids).view(bool))
    left, right = np.empty((2, len(token)), np.int32)
    sites = Sites(token, ids[token], left, right, np.empty(len(token), np.uint8))
    _describe(frozen(ids, np.int32), frozen(flags), frozen(indptr, np.int64), frozen(votes, np.int8), sites)
    return sites


@inline
def _is_name_or_code(flags: int) -> bool:
    return (flags & (CAPITAL | SENTENCE_START) == CAPITAL) | (flags & (INNER_CAPITAL | CODE) > 0)


@inline
def _vote(token: int, ids: np.ndarray, flags: np.ndarray, votes: np.ndarray) -> int:
    """Names and code say nothing of a text's language."""
    return votes[np.uint32(ids[np.uint64(token)])] * (1 - _is_name_or_code(flags[np.uint64(token)]))


@inline
def _is_amid_code(token: int, start: int, stop: int, flags: np.ndarray) -> bool:
    """Whether most tokens near this one are code or identifiers, and at least half on each side."""
    before = after = 0
    for step in range(1, WINDOW + 1):
        before += token - step >= start and flags[token - step] & (CODE | INNER_CAPITAL) > 0
        after += token + step < stop and flags[token + step] & (CODE | INNER_CAPITAL) > 0
    return min(before, after) >= WINDOW // 2 and before + after > WINDOW


@inline
def _level(own: int, before: int, after: int, alone: bool, not_prose: bool) -> int:
    """By the flags of a token and of its neighbours, which are 0 where it has none."""
    if own & (LINK | CODE):
        return IN_LINK if own & LINK else IN_CODE
    if own & _CAPITALS == _CAPITALS and _CAPITALS in (before & _CAPITALS, after & _CAPITALS):
        return SHOUTED  # no sign of a name
    if _is_name_or_code(own):
        return NAME
    if not_prose:
        return NOT_PROSE
    second_part = before & GLUED and not own & AFTER_SPACE
    # Among items with commas, or one to a line
    listed = not alone and AFTER_SPACE not in (own & _JOINT, before & _JOINT, after & _JOINT)
    return GUARDED if own & (CAPITAL | GLUED) or second_part or listed else ORDINARY


@kernel
def _describe(
    ids: np.ndarray, flags: np.ndarray, indptr: np.ndarray, votes: np.ndarray, sites: Sites
) -> None:
    """Fill in the neighbours and the level of each site."""
    row = start = stop = row_votes = 0
    for site, token in enumerate(sites.token):
        if token >= stop:
            while indptr[row + 1] <= token:
                row += 1
            start, stop, row_votes = indptr[row], indptr[row + 1], 0
            for other in range(start, stop):
                row_votes += _vote(other, ids, flags, votes)
        near_votes, before, after = max(_vote(token, ids, flags, votes), 0), 0, 0
        sites.left[site] = sites.right[site] = -1
        if token > start:
            sites.left[site], before = ids[token - 1], flags[token - 1]
            near_votes += _vote(token - 1, ids, flags, votes)
        if token + 1 < stop:
            sites.right[site], after = ids[token + 1], flags[token + 1]
            near_votes += _vote(token + 1, ids, flags, votes)
        not_prose = min(row_votes, near_votes) <= FOREIGN_VOTES or _is_amid_code(token, start, stop, flags)
        sites.level[site] = _level(flags[token], before, after, stop - start == 1, not_prose)
