"""Finds keywords: words in any of their forms, phrases, and patterns such as `deliver*`."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from textcomb_workers.numerics.arrays import ranges
from textcomb_workers.themes.words import WordReader, Words

_STAR = "qxq"  # stands for * while a keyword is tokenised: letters that no word has
_UNSPACED = r"^[\p{Han}\p{Hiragana}\p{Katakana}]$"  # alone, such a character is half of a text's token


class Matches(NamedTuple):
    """In the order of the tokens."""

    keyword: np.ndarray
    first: np.ndarray  # token
    last: np.ndarray


def find_keywords(keywords: pa.Array, words: Words, reader: WordReader) -> Matches:
    """A keyword matches a word as it was typed, or as it was corrected."""
    patterns = pc.replace_substring_regex(keywords, r"\*+", _STAR)
    wanted = reader._replace(templates=None).read(patterns)
    fits = _fits(wanted, words)
    lengths, parts = np.diff(wanted.indptr), wanted.typed
    used = np.flatnonzero(lengths)
    opens = csr_array(fits[:, parts[wanted.indptr[used]]])  # words x keywords that have a word

    tokens = np.flatnonzero(words.is_own)
    also = tokens[words.typed[tokens] != words.corrected[tokens]]
    tokens, ids = np.append(tokens, also), np.append(words.typed[tokens], words.corrected[also])
    is_start = np.diff(opens.indptr)[ids] > 0
    tokens, ids = tokens[is_start], ids[is_start]
    places, offsets = ranges(opens.indptr[ids], opens.indptr[ids + 1])
    keyword, first = used[opens.indices[places]], np.repeat(tokens, np.diff(offsets))

    continues = np.append(words.continues, False)
    for step in range(1, lengths.max(initial=0)):
        longer = np.flatnonzero(lengths[keyword] > step)
        if not len(longer):
            break
        at, part = first[longer] + step, wanted.indptr[keyword[longer]] + step
        typed, corrected = (ids.take(at, mode="clip") for ids in (words.typed, words.corrected))
        goes_on = (fits[typed, parts[part]] | fits[corrected, parts[part]]) & continues[at]
        keyword, first = (np.delete(column, longer[~goes_on]) for column in (keyword, first))
    order = np.argsort(first, kind="stable")
    return Matches(keyword[order], first[order], (first + lengths[keyword] - 1)[order])


def _fits(wanted: Words, words: Words) -> csr_array:
    """bool[the texts' words, the keywords' words]."""
    stems = pa.concat_arrays([words.stems, wanted.stems]).dictionary_encode()
    stem, count = stems.indices.to_numpy(), len(words.stems)
    of_stem = csr_array(
        (np.ones(len(stem), bool), stem, np.arange(len(stem) + 1)), (len(stem), len(stems.dictionary))
    )
    same = (of_stem[:count] @ of_stem[count:].T).tocoo()
    # Snowball takes friendly for a form of friend, and timely of time.
    asks, has = (np.asarray(pc.ends_with(side.words, "ly"), bool) for side in (wanted, words))
    kept = has[same.row] | ~asks[same.col]
    rows, columns = [same.row[kept]], [same.col[kept]]
    patterns = pc.replace_substring_regex(wanted.words, _UNSPACED, rf"{_STAR}\0{_STAR}")
    for column in np.flatnonzero(np.asarray(pc.match_substring(patterns, _STAR))):
        pattern = patterns[column].as_py().replace(_STAR, "%")
        rows.append(np.flatnonzero(np.asarray(pc.match_like(words.words, pattern))))
        columns.append(np.full(len(rows[-1]), column))
    places = np.concatenate(rows), np.concatenate(columns)
    return csr_array((np.ones(len(places[0]), bool), places), same.shape)
