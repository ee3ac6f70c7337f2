"""The longer word that a short one may stand for: `custs` for customers, `smth` for something."""

import numpy as np

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.jit import kernel
from textcomb_workers.numerics.kept import kept
from textcomb_workers.spelling.dictionary.letters import BASE_LETTER, CODES, EncodedWords
from textcomb_workers.spelling.dictionary.word_index import WordIndex

LONGEST_ABBREVIATION = 6
FEWEST_DROPPED = 3  # letters. With fewer, the longer word is an ordinary candidate.
LEAST_ZIPF = 4.0  # only common words are abbreviated

_VOWELS = sum(1 << CODES[vowel] for vowel in "aeiouy")
_PLURAL = CODES["s"]


def expansion_zipf(typed: EncodedWords, index: WordIndex, priors: np.ndarray) -> np.ndarray:
    """The highest prior of an indexed word that each typed one abbreviates, or -inf.

    An abbreviation is a word's beginning, perhaps with a plural s; or its first letter and some consonants.
    """
    found = np.full(len(typed), -1)
    words = typed.letters & BASE_LETTER, typed.offsets, index.plain, index.offsets
    _expand(*map(frozen, (*words, *_by_initial(index.plain, index.offsets, priors))), found)
    return np.where(found >= 0, priors[found], -np.inf)


@kept
def _by_initial(
    letters: np.ndarray, offsets: np.ndarray, priors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The `common` and `groups` of `_expand`."""
    common = np.flatnonzero(priors >= LEAST_ZIPF)
    initials = letters[offsets[common]]
    groups = np.searchsorted(np.sort(initials), np.arange(BASE_LETTER + 2))
    return common[np.lexsort((-priors[common], initials))], groups


@kernel
def _expand(
    typed: np.ndarray,
    typed_offsets: np.ndarray,
    letters: np.ndarray,
    offsets: np.ndarray,
    common: np.ndarray,
    groups: np.ndarray,
    found: np.ndarray,
) -> None:
    """`common[groups[c]:groups[c + 1]]` are the words that begin with the letter c, commonest first."""
    for query in range(len(found)):
        start, stop = typed_offsets[query], typed_offsets[query + 1]
        if stop - start > LONGEST_ABBREVIATION:
            continue
        head = start + 1  # letters before this must be the word's first
        for at in range(start + 1, stop):
            if _VOWELS >> typed[at] & 1:
                head = stop - (typed[stop - 1] == _PLURAL)
        for place in range(groups[typed[start]], groups[typed[start] + 1]):
            word, matched = common[place], start
            at, end = offsets[word], offsets[word + 1]
            if end - at < stop - start + FEWEST_DROPPED:
                continue
            while at < end and matched < stop and (matched >= head or letters[at] == typed[matched]):
                matched += letters[at] == typed[matched]
                at += 1
            if matched == stop:
                found[query] = word
                break
