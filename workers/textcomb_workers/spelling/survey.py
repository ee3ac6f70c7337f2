"""A first look at a corpus's words: which are in doubt, and which are its own."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.languages.names import CORRECTED
from textcomb_workers.languages.stop_words import stop_words
from textcomb_workers.numerics.lookup import places_in
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.settings import Settings
from textcomb_workers.spelling.dictionary.letters import LONGEST, STRETCHED
from textcomb_workers.spelling.dictionary.lexicon import Entries, Lexicon, lexicon, listed_words, matches
from textcomb_workers.spelling.dictionary.orthography import alphabet, orthography

NATIVE_LEAD, FOREIGN_LEAD = 0.3, 1.3  # in Zipf, over the other side, for a word to vote for a language
RARE, COMMON, VERY_COMMON = 2, 4, 5  # Zipf values
SHORTEST = 3  # letters in a word that may be corrected
DROPPED_ACCENTS = 0.1  # where this share of accents is missing, `dia` is `día` although the dictionary has it
LEARNT_USES, LEARNT_LETTERS = 5, 5  # what a word of the corpus needs to be offered as a correction
CORPUS_WEIGHT = 0.7  # in a word's prior, against its general frequency, for a corpus well over...
SMALL_CORPUS = 50_000  # ...this many tokens


class Usage(NamedTuple):
    """How a corpus uses words."""

    tokens: int
    target_uses: np.ndarray  # of each of the lexicon's targets
    learnt: pa.Array  # the words that it repeats and the targets lack
    learnt_uses: np.ndarray

    def zipf(self, general: np.ndarray | float, uses: np.ndarray) -> np.ndarray:
        """A mixture of general frequency and this corpus's."""
        share = CORPUS_WEIGHT / (self.tokens + SMALL_CORPUS)
        return np.log10((1 - share * self.tokens) * 10.0**general + share * 1e9 * uses)


class Doubts(NamedTuple):
    doubted: np.ndarray  # bool[words]
    votes: np.ndarray  # int8[words]
    drops_accents: bool
    usage: Usage | None  # None without a corrector


def corrector_for(settings: Settings, language: str) -> str:
    """Character terms are for names and codes, and they forgive typos by themselves."""
    return settings.corrector if language in CORRECTED and settings.terms == "words" else "none"


def doubts_about(
    words: pa.Array, corrector: str, language: str, counts: np.ndarray, drops_accents: bool | None = None
) -> Doubts:
    """Of a corpus that has these `counts` of the words."""
    if corrector == "none":
        return Doubts(np.zeros(len(words), bool), np.zeros(len(words), np.int8), False, None)
    entries, cautious = lexicon(language).look_up(words), corrector == "cautious"
    if drops_accents is None:
        drops_accents = cautious and _drops_accents(words, counts, entries, language)
    if cautious:
        doubted = _in_doubt(words, entries, language, drops_accents)
    else:
        doubted = is_spellable(words, language, 1) & ~entries.known
    votes = _language_votes(words, entries, language) * np.int8(cautious)
    return Doubts(doubted, votes, drops_accents, usage_of(words, counts, entries, lexicon(language)))


def usage_of(words: pa.Array, counts: np.ndarray, entries: Entries, known: Lexicon) -> Usage:
    target_uses = np.zeros(len(known.targets) + 1, np.int32)
    target_uses[entries.target] = counts
    learnt = np.flatnonzero((counts >= LEARNT_USES) & (entries.target < 0) & (entries.accented < 0))
    if len(learnt):
        learnt = learnt[is_spellable(words.take(learnt), known.language, LEARNT_LETTERS)]
        learnt = learnt[~matches(words.take(learnt), STRETCHED)]
    return Usage(int(counts.sum()), target_uses[:-1], words.take(learnt), counts[learnt])


def is_spellable(words: pa.Array, language: str, shortest: int = SHORTEST) -> np.ndarray:
    """Words with a digit, an apostrophe or another language's letter are never corrected."""
    return matches(words, f"^{alphabet(language)}{{{shortest},{LONGEST}}}$")


def _drops_accents(words: pa.Array, counts: np.ndarray, entries: Entries, language: str) -> bool:
    """Whether the writers often leave out accents."""
    if not orthography(language).accents:
        return False
    missing = counts[(entries.accented >= 0) & ~entries.known].sum()
    typed = counts[matches(words, f"[{orthography(language).accents}]")].sum()
    return bool(missing > DROPPED_ACCENTS * (missing + typed))


def _in_doubt(words: pa.Array, entries: Entries, language: str, drops_accents: bool) -> np.ndarray:
    """Chat's function words and the commonest computing terms are in no dictionary, and are right."""
    right = places_in(_right_words(language), words) >= 0
    bare = entries.accented >= 0
    doubted = ((~entries.known | entries.dubious) & (bare | ~right)) | (drops_accents & bare)
    return doubted & is_spellable(words, language)


@cache
def _right_words(language: str) -> pa.Array:
    return from_list([*listed_words(Path(__file__).with_name("jargon.txt")), *stop_words(language)])


def _language_votes(words: pa.Array, entries: Entries, language: str) -> np.ndarray:
    """int8: how much each word says that its text is in the language (above 0) or in another (below)."""
    lead = entries.zipf - entries.foreign_zipf
    foreign = (lead < -FOREIGN_LEAD) & (entries.foreign_zipf >= COMMON)
    foreign &= places_in(_swapped_stop_words(language), words) < 0
    native = (entries.known | (entries.accented >= 0)) & (lead >= NATIVE_LEAD)
    strange = ~entries.known & (entries.zipf < RARE) & (entries.accented < 0) & _is_letters(words)
    local = ~entries.known & (entries.zipf >= RARE) & (entries.international + entries.foreign_zipf == 0)
    kinds = foreign & (entries.foreign_zipf >= VERY_COMMON), foreign, native, strange, local
    return np.select(kinds, (-3, -2, 2, -1, 1)).astype(np.int8)


def _is_letters(words: pa.Array) -> np.ndarray:
    return np.asarray(pc.utf8_is_alpha(words), bool)


@cache
def _swapped_stop_words(language: str) -> pa.Array:
    """`teh` is Indonesian for tea, but in English texts it is `the`."""
    swapped = [
        word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        for word in stop_words(language)
        for at in range(len(word) - 1)
        if len(word) >= SHORTEST
    ]
    return from_list(swapped)
