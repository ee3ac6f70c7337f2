"""Decide, once for each distinct word, which terms it stands for."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textcomb_workers.languages.stems import stems
from textcomb_workers.languages.stop_words import stop_words
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.settings import Settings
from textcomb_workers.text.tokens import normalise

LONGEST_WORD = 64  # characters. A longer run is encoded data, not a word, and gives no term.
GRAM = 3
_URL_PARTS = ["http", "https", "www", "com", "org"]  # in any language, they would make a cluster of links

_WORD_BY_ITSELF = r"[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]"  # other single characters give no term


def terms_of(words: pa.Array, settings: Settings, language: str) -> tuple[pa.Array, sparse.csr_array]:
    """The sorted terms of some words, and the words x terms matrix that links them."""
    kept = np.flatnonzero(_is_kept(words, settings, language).to_numpy(zero_copy_only=False))
    found = words.take(kept)
    if settings.terms == "chars":
        found, owners = _grams(found)
        kept = kept[owners]
    elif settings.stem:
        found = stems(found, language)
        if settings.stop_words:  # the user's take their other forms with them
            wanted = pc.invert(pc.is_in(found, stems(normalise(from_list(settings.stop_words)), language)))
            found, kept = found.filter(wanted), kept[np.asarray(wanted)]
    encoded = found.dictionary_encode()
    order = pc.sort_indices(encoded.dictionary).to_numpy()
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    indptr = np.searchsorted(kept, np.arange(len(words) + 1))
    links = np.ones(len(kept), np.int8), rank[encoded.indices.to_numpy()], indptr
    return encoded.dictionary.take(order), sparse.csr_array(links, (len(words), len(order)))


def _is_kept(words: pa.Array, settings: Settings, language: str) -> pa.Array:
    stops = normalise(from_list(settings.stop_words)).to_pylist()
    length = pc.utf8_length(words)
    shortest, longest = settings.word_length or (1, LONGEST_WORD)
    kept = pc.and_(pc.greater_equal(length, shortest), pc.less_equal(length, longest))
    if settings.terms == "words":  # in names and short records, every word and number tells
        stops += stop_words(language, settings.stop_list)
        stops += _URL_PARTS if settings.stop_list == "function" else []
        if settings.tokeniser == "words":
            singles = words.filter(pc.equal(length, 1))
            stops += singles.filter(pc.invert(pc.match_substring_regex(singles, _WORD_BY_ITSELF))).to_pylist()
            kept = pc.and_not(kept, pc.utf8_is_decimal(words))
    return pc.and_not(kept, pc.is_in(words, from_list(stops)))


def _grams(words: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Every character trigram of each word with a space at each end, and the word that it came from."""
    space, nothing = (pa.scalar(text, words.type) for text in (" ", ""))
    padded = pc.binary_join_element_wise(space, words, space, nothing)
    lengths = pc.utf8_length(words).to_numpy()
    owners = [np.flatnonzero(lengths > start) for start in range(lengths.max(initial=1))]
    grams = [pc.utf8_slice_codeunits(padded.take(rows), at, at + GRAM) for at, rows in enumerate(owners)]
    order = np.argsort(np.concatenate(owners), kind="stable")
    return pa.concat_arrays(grams).take(order), np.concatenate(owners)[order]
