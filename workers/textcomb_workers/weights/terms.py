"""Decide, once for each distinct word, which terms it stands for."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textcomb_workers.languages.folding import fold
from textcomb_workers.languages.stems import stems, unfolded, without_particles
from textcomb_workers.languages.stop_words import all_stop_words, stop_words
from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.numerics.lookup import places_in
from textcomb_workers.numerics.strings import from_list, utf8
from textcomb_workers.settings import Settings
from textcomb_workers.text.characters import is_emoji
from textcomb_workers.text.tokens import normalise

LONGEST_WORD = 64  # characters. A longer run is encoded data, not a word, and gives no term.
GRAM = 3
_URL_PARTS = ["http", "https", "www", "com", "org"]  # in any language, they would make a cluster of links

_WORD_BY_ITSELF = r"[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]"  # other single letters give no term


def terms_of(
    words: pa.Array, settings: Settings, language: str, foreign: pa.Array | None = None
) -> tuple[pa.Array, sparse.csr_array]:
    """The sorted terms of some words, and the words x terms matrix that links them.

    `foreign` has the stop words of the corpus's other languages.
    """
    words = fold(words) if settings.language_rules else words
    kept = np.flatnonzero(_is_kept(words, settings, language, foreign))
    found = words.take(kept)
    if settings.terms == "chars":
        found, owners = _grams(found, settings.language_rules)
        kept = kept[owners]
    elif settings.stem:
        found = stems_of(found, settings, language)
        if settings.stop_words:  # the user's take their other forms with them
            wanted = pc.invert(pc.is_in(found, stems_of(_users_stop_words(settings), settings, language)))
            found, kept = found.filter(wanted), kept[np.asarray(wanted)]
    encoded = found.dictionary_encode()
    order = pc.sort_indices(encoded.dictionary).to_numpy()
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    indptr = np.bincount(kept + 1, minlength=len(words) + 1).cumsum()
    links = indptr, rank[encoded.indices.to_numpy()], np.ones(len(kept), np.int8)
    return encoded.dictionary.take(order), SparseRows(*links, len(order)).matrix()


def stems_of(words: pa.Array, settings: Settings, language: str) -> pa.Array:
    return stems(unfolded(without_particles(words), language) if settings.language_rules else words, language)


def _users_stop_words(settings: Settings) -> pa.Array:
    words = normalise(from_list(settings.stop_words))
    return fold(words) if settings.language_rules else words


@cache
def _listed_stop_words(language: str, kind: str, language_rules: bool) -> pa.Array:
    listed = all_stop_words(language) if language_rules and kind == "function" else stop_words(language, kind)
    words = from_list([*listed, *(_URL_PARTS if kind == "function" else ())])
    return fold(words) if language_rules else words


def _is_kept(words: pa.Array, settings: Settings, language: str, foreign: pa.Array | None) -> np.ndarray:
    stops = [_users_stop_words(settings)] if settings.stop_words else []
    length = pc.utf8_length(words).to_numpy()
    shortest, longest = settings.word_length or (1, LONGEST_WORD)
    kept = (length >= shortest) & (length <= longest)
    if settings.terms == "words":  # in names and short records, every word and number tells
        stops.append(_listed_stop_words(language, settings.stop_list, settings.language_rules))
        stops += [fold(foreign)] if foreign else []
        if settings.tokeniser == "words":
            kept &= ~_is_lone_letter(words, length) & ~np.asarray(pc.utf8_is_decimal(words), bool)
    for listed in stops:
        kept &= places_in(listed, words) < 0
    return kept


def _is_lone_letter(words: pa.Array, length: np.ndarray) -> np.ndarray:
    lone = length == 1
    wide = np.flatnonzero(lone & (np.diff(utf8(words)[1]) > 1))
    if len(wide):  # the pattern takes long to compile
        singles = words.take(wide)
        is_word = np.asarray(pc.match_substring_regex(singles, _WORD_BY_ITSELF), bool)
        lone[wide] = ~is_word & ~np.array(list(map(is_emoji, singles.to_pylist())))
    return lone


def _grams(words: pa.Array, codes: bool) -> tuple[pa.Array, np.ndarray]:
    """Every character trigram of each word with a space at each end, and the word that it came from.

    With `codes`, a word with a digit gives its runs of four too: model numbers differ by little.
    """
    space, nothing = (pa.scalar(text, words.type) for text in (" ", ""))
    padded = pc.binary_join_element_wise(space, words, space, nothing)
    lengths = pc.utf8_length(words).to_numpy()
    fours = (lengths - GRAM) * (np.asarray(pc.match_substring_regex(words, r"\d"), bool) & codes)
    grams, owners = [], []
    for source, size, counts in ((padded, GRAM, lengths), (words, GRAM + 1, fours)):
        for at in range(counts.max(initial=1)):
            owners.append(np.flatnonzero(counts > at))
            grams.append(pc.utf8_slice_codeunits(source.take(owners[-1]), at, at + size))
    order = np.argsort(np.concatenate(owners), kind="stable")
    return pa.concat_arrays(grams).take(order), np.concatenate(owners)[order]
