"""The function words of the other languages in a corpus, which would be its commonest terms."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.languages.detect import UNLISTED_ZIPF
from textcomb_workers.languages.frequencies import common_words
from textcomb_workers.languages.stop_words import stop_words
from textcomb_workers.numerics.strings import from_list

MOST_LANGUAGES = 6
WITNESSES = 12  # a language's commonest words that the others lack. Half of them must occur.
LEAST_SHARE = 0.002  # of the corpus
MOST_SURPLUS = 50  # a word that is this many times commoner than the language explains is a name or a term
_LATIN = "^[a-z]{1,2}$"  # such a word is as likely an abbreviation, so it is no witness


def foreign_stop_words(words: pa.Array, counts: np.ndarray, language: str) -> pa.Array:
    """Those of the words that are mostly used as function words of another language than the corpus's.

    A language's share of the corpus is the median of what its witnesses suggest, so that names such as
    `Los Angeles` and `van der Waals` do not decide.
    """
    common, total = common_words(), max(int(counts.sum()), 1)
    codes, listed = common["languages"].to_pylist(), common["words"]
    places = pc.index_in(words, listed).fill_null(len(listed)).to_numpy()
    seen = np.bincount(places, counts, len(listed) + 1)[:-1] / total
    is_short = np.asarray(pc.match_substring_regex(listed, _LATIN))
    bounds = np.searchsorted(common["language"], np.arange(len(codes) + 1))

    def frequencies(code: str) -> tuple[np.ndarray, np.ndarray]:
        """A language's common words, commonest first, and the share of its text that each makes up."""
        own = slice(*bounds[codes.index(code) :][:2]) if code in codes else slice(0)
        return common["word"][own], 10.0 ** (common["zipf"][own] - 9)

    def share_of(code: str) -> float:
        ids, shares = frequencies(code)
        witnesses = np.flatnonzero(~explained[ids] & ~is_short[ids])[:WITNESSES]
        return float(np.median(seen[ids[witnesses]] / shares[witnesses])) if len(witnesses) else 0

    ids, shares = frequencies(language)
    native, explained = np.full(len(listed), 10.0 ** (UNLISTED_ZIPF - 9)), np.zeros(len(listed), bool)
    native[ids], explained[ids], found = shares, True, set[str]()
    for _ in range(MOST_LANGUAGES):
        share, code = max((share_of(code), code) for code in codes)
        if share < LEAST_SHARE:
            break
        ids, shares = frequencies(code)
        expected, explained[ids] = share * shares, True
        its_own = (expected > native[ids]) & (seen[ids] < MOST_SURPLUS * expected)
        found |= stop_words(code) & set(listed.take(ids[its_own]).to_pylist())
    return from_list(sorted(found))
