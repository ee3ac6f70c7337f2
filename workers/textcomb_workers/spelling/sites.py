"""The tokens whose word is in doubt, with what surrounds each."""

from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.text.tokens import (
    AFTER_SPACE,
    CAPITAL,
    CODE,
    GLUED,
    INNER_CAPITAL,
    LINK,
    SENTENCE_START,
)

# How much a token's setting protects it. A word is corrected in its tokens up to its `max_level`.
ORDINARY, GUARDED, SHOUTED, NOT_PROSE, NAME, IN_CODE, IN_LINK = range(1, 8)
FOREIGN_VOTES = -3  # of a text's words together, or of a token's two neighbours, unless it votes against
WINDOW = 4  # tokens on each side, of which most are code around a word in a log

_CAPITALS = CAPITAL | INNER_CAPITAL


class Sites(NamedTuple):
    token: np.ndarray  # int64, ascending
    word: np.ndarray  # int32
    left: np.ndarray  # int32: the word before, or -1
    right: np.ndarray
    level: np.ndarray  # uint8

    def take(self, chosen: np.ndarray | slice) -> "Sites":
        return Sites(*(column[chosen] for column in self))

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
    token = np.flatnonzero(watched.take(ids))
    row = np.searchsorted(indptr, token, "right") - 1
    limits = indptr[row], indptr[row + 1]
    has_left, has_right = token > limits[0], token + 1 < limits[1]
    left, right = np.where(has_left, ids[token - 1], -1), np.where(has_right, ids[token + has_right], -1)

    # Names and code say nothing of a text's language.
    name_or_code = ((flags & (CAPITAL | SENTENCE_START)) == CAPITAL) | ((flags & (INNER_CAPITAL | CODE)) > 0)
    vote = np.append(votes.take(ids) * ~name_or_code, np.int8(0))
    row_votes = np.add.reduceat(vote, indptr[:-1], dtype=np.int32)[row]
    near_votes = vote[token - 1] * has_left + vote[token + 1] * has_right + np.maximum(vote[token], 0)

    own = flags[token]
    second_part = has_left & ((flags[token - 1] & GLUED) > 0) & ((own & AFTER_SPACE) == 0)
    before, after = flags[token - 1] * has_left, flags[token + has_right] * has_right
    capitals = [(part & _CAPITALS) == _CAPITALS for part in (own, before, after)]
    set_off = [(part & (AFTER_SPACE | SENTENCE_START)) != AFTER_SPACE for part in (own, before, after)]
    listed = np.all(set_off, axis=0) & (has_left | has_right)  # among items with commas, or one to a line
    settings = {
        IN_LINK: (own & LINK) > 0,
        IN_CODE: (own & CODE) > 0,
        SHOUTED: capitals[0] & (capitals[1] | capitals[2]),  # no sign of a name
        NAME: name_or_code[token],
        NOT_PROSE: (np.minimum(row_votes, near_votes) <= FOREIGN_VOTES) | _amid_code(flags, token, *limits),
        GUARDED: ((own & (CAPITAL | GLUED)) > 0) | second_part | listed,
    }
    level = np.select(list(settings.values()), list(settings), ORDINARY).astype(np.uint8)
    return Sites(token, ids[token], left, right, level)


def _amid_code(flags: np.ndarray, token: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Whether most tokens near each one are code or identifiers, and at least half on each side."""
    sides = []
    for direction in (-1, 1):
        near = token + direction * np.arange(1, WINDOW + 1)[:, None]
        is_code = (flags.take(near, mode="clip") & (CODE | INNER_CAPITAL)) > 0
        sides.append((is_code & (near >= starts) & (near < stops)).sum(axis=0))
    return (np.minimum(*sides) >= WINDOW // 2) & (sides[0] + sides[1] > WINDOW)
