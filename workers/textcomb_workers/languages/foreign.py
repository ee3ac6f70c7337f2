"""The function words of the other languages in a corpus, which would be its commonest terms."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.languages.detect import UNLISTED_ZIPF
from textcomb_workers.languages.frequencies import common_words
from textcomb_workers.languages.stop_words import all_stop_words
from textcomb_workers.numerics.strings import from_list

MOST_LANGUAGES = 6
WITNESSES = 16  # of a language: its commonest words that are far commoner there than in the others
FAR_COMMONER = 30  # times
AGREEING, AGREEING_USE = 5, 0.35  # so many witnesses must occur, and make up this share of their usual use
LEAST_SHARE = 0.02  # of the corpus. Titles and names alone can make up 1%.
MOST_SURPLUS = 100  # a word that is this many times commoner than the language explains is a name or a term


def foreign_stop_words(words: pa.Array, counts: np.ndarray, language: str) -> pa.Array:
    """The words that a corpus mostly uses as function words of another language than its main one.

    A language's share of the corpus is what most of its witnesses agree on, so that names such as
    `Los Angeles` and `van der Waals` do not decide.
    """
    common = common_words()
    codes, listed = common["languages"].to_pylist(), common["words"]
    places = pc.index_in(words, listed).fill_null(len(listed)).to_numpy()
    seen = np.bincount(places, counts, len(listed) + 1)[:-1] / max(counts.sum(), 1)
    is_word = np.asarray(pc.greater(pc.binary_length(listed), 1)) & ~np.asarray(pc.utf8_is_decimal(listed))
    bounds = np.searchsorted(common["language"], np.arange(len(codes) + 1))

    def frequencies(code: str) -> tuple[np.ndarray, np.ndarray]:
        """A language's common words, commonest first, and the share of its text that each makes up."""
        own = slice(*bounds[codes.index(code) :][:2]) if code in codes else slice(0)
        return common["word"][own], 10.0 ** (common["zipf"][own] - 9)

    def evidence(code: str) -> tuple[float, float, str]:
        """How much of the corpus a language's witnesses make up, and its share of the corpus."""
        ids, usual = frequencies(code)
        witnesses = np.flatnonzero((usual > FAR_COMMONER * explained[ids]) & is_word[ids])[:WITNESSES]
        if len(witnesses) < WITNESSES:
            return 0, 0, code
        uses, usual = seen[ids[witnesses]], usual[witnesses]
        order = np.argsort(-uses / usual, kind="stable")
        enough = np.searchsorted(np.cumsum(usual[order]), AGREEING_USE * usual.sum())
        share = (uses / usual)[order[max(enough, AGREEING - 1)]]
        return uses.sum() if share >= LEAST_SHARE else 0, share, code

    # The share of the corpus that each word would make up in the languages that are known so far
    explained, found = np.full(len(listed), 10.0 ** (UNLISTED_ZIPF - 9)), set[str]()
    ids, usual = frequencies(language)
    explained[ids] = usual
    native = explained.copy()
    for _ in range(MOST_LANGUAGES):
        witnessed, share, code = max(evidence(code) for code in codes if code != language)
        if not witnessed:
            break
        ids, usual = frequencies(code)
        its_own = (share * usual > native[ids]) & (seen[ids] < MOST_SURPLUS * share * usual)
        own = set(listed.take(ids[its_own]).to_pylist())
        found |= {word for word in all_stop_words(code) if {word, word.partition("'")[2]} & own}  # c'est
        explained[ids] = np.maximum(explained[ids], usual)
    return from_list(sorted(found))
