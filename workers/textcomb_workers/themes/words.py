"""Texts as the corrected, stemmed words that keywords match and the classifier weighs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.languages.folding import fold
from textcomb_workers.languages.stop_words import stop_words
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.settings import Settings
from textcomb_workers.spelling.apply import new_changes
from textcomb_workers.spelling.data import Spelling
from textcomb_workers.text.cleaning.cleaner import clean
from textcomb_workers.text.tokenisers import cleaned_tokens, tokens_of
from textcomb_workers.text.tokens import AFTER_SPACE, BACKGROUND, SENTENCE_START
from textcomb_workers.weights.terms import stems_of


class Words(NamedTuple):
    """Text i has tokens `indptr[i]:indptr[i + 1]`."""

    texts: pa.Array  # cleaned
    words: pa.Array  # distinct and folded
    stems: pa.Array  # [words]
    is_stop: np.ndarray  # bool[words]
    typed: np.ndarray  # int32[tokens], into words
    corrected: np.ndarray  # the same
    is_own: np.ndarray  # bool[tokens]: not in a quoted reply or a log
    continues: np.ndarray  # bool[tokens]: no comma, bracket or stop parts it from the token before
    starts: np.ndarray  # int64[tokens]: its bytes in `texts`
    stops: np.ndarray
    indptr: np.ndarray

    @property
    def rows(self) -> np.ndarray:
        """Each token's text."""
        return np.repeat(np.arange(len(self.texts), dtype=np.int32), np.diff(self.indptr))


class WordReader(NamedTuple):
    """Reads texts as a map read its own."""

    settings: Settings
    spelling: Spelling
    templates: np.ndarray | None

    def read(self, texts: pa.Array) -> Words:
        settings = replace(self.settings, tokeniser="words", language_rules=True)
        if self.templates is None:
            tokens = tokens_of(texts, settings)
        else:
            cleaned = clean(texts, self.templates)
            texts, tokens = cleaned.texts, cleaned_tokens(cleaned, settings)
        changed, fixes = new_changes(tokens, self.spelling, settings)
        found = fold(pa.concat_arrays([tokens.words, fixes])).dictionary_encode()
        words, place = found.dictionary, found.indices.to_numpy()
        typed = place[tokens.ids]
        corrected = typed.copy()
        corrected[changed] = place[len(tokens.words) :]

        stops, language = tokens.starts + tokens.lengths, self.spelling.language
        continues = tokens.flags & AFTER_SPACE > 0
        continues[1:] |= tokens.starts[1:] <= stops[:-1] + 1  # as in wi-fi
        continues &= tokens.flags & SENTENCE_START == 0
        return Words(
            texts,
            words,
            stems_of(words, settings, language) if settings.stem else words,
            np.asarray(pc.is_in(words, fold(from_list(stop_words(language)))), bool),
            typed,
            corrected,
            tokens.flags & BACKGROUND == 0,
            continues,
            tokens.starts,
            stops,
            tokens.indptr,
        )
