"""What each doubted word might have been meant to be, and how well it does as it stands.

Scores are Zipf values: log10 of uses in a billion words. A candidate's score is its prior less the cost of
the mistake. A word's `name_zipf` is how often a name or a term that no list has would be spelt just so.
"""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from textcomb_workers.numerics.kept import kept
from textcomb_workers.spelling import parts
from textcomb_workers.spelling.dictionary.abbreviations import expansion_zipf
from textcomb_workers.spelling.dictionary.letters import EncodedWords, encode
from textcomb_workers.spelling.dictionary.lexicon import Entries, Lexicon
from textcomb_workers.spelling.dictionary.mistakes import errors_of, uniform_errors
from textcomb_workers.spelling.dictionary.orthography import orthography
from textcomb_workers.spelling.dictionary.search import search
from textcomb_workers.spelling.dictionary.shapes import shape_zipf
from textcomb_workers.spelling.dictionary.word_index import WordIndex, build_index
from textcomb_workers.spelling.survey import Usage

# Kinds of candidate. From ACCENT on, repeating the word does not make it right.
EDIT, LEARNT, SPLIT, ACCENT, STRETCH, JOINED = range(6)

MOST = 4  # candidates for a word
WINDOW = 2.0  # the neighbours cannot lift a candidate that is further behind the best
# log10 of a weight for the tokens that are rightly in no list
UNLISTED = {"en": -2.0, "es": -1.0, "pl": -0.5}
INITIALS_ZIPF = 6.5  # of all initials of one length together: any few letters may stand for something
BORROWING_COST = 3  # of a word from another language
NAME_SLACK, LOWEST_SCORE = 0.5, -2.5  # no candidate wins that is further below `name_zipf`, or lower
SPACE_COST, LEARNT_COST, ABBREVIATION_COST = 2.0, 0.7, 1.0
COMPOUND_ZIPF, COMPOUND_COST = -2, 3  # two words that meet this often by chance may well be written as one
BARE_WORD_COST, ACCENTED_SLACK = 3, 0.5  # see `_listed`


def candidates_for(words: pa.Array, lexicon: Lexicon, usage: Usage) -> pa.Table:
    """A row for each candidate: `word` (its place in `words`, ascending), `kind`, `text`, `zipf` and `cost`.

    A SPLIT's `zipf` is general: the corpus's share is not known yet. The other columns describe the word:
    `listed` is its own Zipf value, and `derived` says that it is another word with an affix, or a compound.
    """
    encoded, entries = encode(words), lexicon.look_up(words)
    lengths, priors = np.diff(encoded.offsets), _priors(lexicon, *usage)
    initials = INITIALS_ZIPF - np.log10(26) * lengths
    made_up = shape_zipf(encoded, lexicon.shapes) + UNLISTED[lexicon.language]
    name_zipf = np.maximum.reduce([made_up, initials, entries.foreign_zipf - BORROWING_COST])
    abbreviation = expansion_zipf(encoded, lexicon.index, priors) - ABBREVIATION_COST
    floors = np.maximum(np.maximum(name_zipf - NAME_SLACK, abbreviation), LOWEST_SCORE)
    floors[entries.accented >= 0] = -9

    joined, first, second = parts.halves(words, lexicon)
    together = lexicon.target_zipf[first] + lexicon.target_zipf[second] - 9
    phrase = lexicon.is_stop_word[first] | lexicon.is_stop_word[second]
    affixed = parts.is_affixed(words, lexicon, usage)
    derived = affixed.copy()
    derived[joined] |= ~phrase & (together > COMPOUND_ZIPF)

    space = pa.scalar(" ", words.type)
    split = pc.binary_join_element_wise(lexicon.targets.take(first), lexicon.targets.take(second), space)
    run_together, apart = parts.run_together(words, lexicon.language)
    stretched, short = parts.unstretched(words, entries.zipf, lexicon)
    candidates = pa.concat_tables(
        [
            _listed(encoded, entries, floors, affixed, lexicon, priors),
            _learnt(encoded, floors, lexicon, usage),
            _table(joined, SPLIT, split, together - COMPOUND_COST * ~phrase, SPACE_COST),
            _table(run_together, JOINED, apart, 0, 0),
            _table(stretched, STRETCH, lexicon.targets.take(short), lexicon.target_zipf[short], 0),
        ]
    ).sort_by("word")
    word, kind = candidates["word"].to_numpy(), candidates["kind"].to_numpy()
    about = {"length": lengths, "listed": entries.zipf, "name_zipf": name_zipf, "derived": derived}
    about |= {"known": entries.known, "disputed": entries.disputed, "international": entries.international}
    typed, meant = words.take(word), candidates["text"].combine_chunks()
    columns = {name: column[word] for name, column in about.items()} | _likeness(typed, meant)
    # Three letters that people write stand for something (`sso`), unless they are a word's, swapped (`teh`).
    initials = ((lengths == 3) & (entries.zipf > 0))[word]
    pairs = zip(typed.filter(initials).to_pylist(), meant.filter(initials).to_pylist(), strict=True)
    initials[initials] = [sorted(one) != sorted(other) for one, other in pairs]
    for name, column in (columns | {"initials": initials}).items():
        candidates = candidates.append_column(name, [column])

    settled = np.zeros(len(words), np.int8)  # a stretch or a missing accent is the whole explanation
    np.maximum.at(settled, word, kind * (kind >= ACCENT))
    settled[entries.known & ~entries.dubious] = ACCENT
    stands = (kind >= settled[word]) & ~np.isin(word, word[_is_variant(typed, meant, lexicon)])
    return candidates.filter(stands)


def nearest_words(words: pa.Array, lexicon: Lexicon) -> pa.Table:
    """Norvig's rule: the commonest word one edit away, or else two. One candidate for each word, or none."""
    cost = 100.0  # more than any difference of priors
    floors, errors = np.full(len(words), -2 * cost), uniform_errors(lexicon.language, cost)
    found, _ = search(encode(words), floors, lexicon.index, lexicon.target_zipf, errors, 1, 0)
    word = np.flatnonzero(found[:, 0] >= 0)
    return _table(word, EDIT, lexicon.targets.take(found[word, 0]), 0, 0)


@kept
def _priors(lexicon: Lexicon, *usage: Any) -> np.ndarray:
    """Of each target."""
    return (used := Usage(*usage)).zipf(lexicon.target_zipf, used.target_uses)


@kept
def _index_of(learnt: pa.Array, language: str) -> WordIndex:
    return build_index(encode(learnt), errors_of(language))


def _listed(
    encoded: EncodedWords,
    entries: Entries,
    floors: np.ndarray,
    derived: np.ndarray,
    lexicon: Lexicon,
    priors: np.ndarray,
) -> pa.Table:
    found, scores = search(encoded, floors, lexicon.index, priors, errors_of(lexicon.language), MOST, WINDOW)
    other = (found >= 0) & (found != entries.target[:, None])
    word, target = np.nonzero(other)[0], found[other]
    text, cost = lexicon.targets.take(target), priors[target] - scores[other]

    meant = encode(text)
    accent = meant.keys(accents=False) == encoded.keys(accents=False)[word]
    accent &= meant.accents() > encoded.accents()[word]
    # Where both spellings are in common use, the dictionary has missed a word.
    cost += BARE_WORD_COST * (accent & (entries.zipf > 0)[word] & (entries.accented < 0)[word])
    accent &= lexicon.target_zipf[target] > entries.zipf[word] - ACCENTED_SLACK
    restored = np.zeros(len(encoded), bool)
    restored[word[accent & (np.diff(word, prepend=-1) > 0)]] = True
    restored = (entries.accented >= 0) | (restored & ~derived & (entries.zipf == 0))
    return _table(word, np.where(accent & restored[word], ACCENT, EDIT), text, priors[target], cost)


def _learnt(encoded: EncodedWords, floors: np.ndarray, lexicon: Lexicon, usage: Usage) -> pa.Table:
    errors, priors = errors_of(lexicon.language), usage.zipf(0, usage.learnt_uses) - LEARNT_COST
    index = _index_of(usage.learnt, lexicon.language)
    found, scores = search(encoded, floors, index, priors, errors, 2, np.inf)
    other = (found >= 0) & (scores < np.append(priors, 0)[found] - 0.01)  # not the word itself
    word, target = np.nonzero(other)[0], found[other]
    return _table(word, LEARNT, usage.learnt.take(target), priors[target], priors[target] - scores[other])


def _likeness(typed: pa.Array, meant: pa.Array) -> dict[str, pa.Array]:
    """A typo mostly keeps its word's two ends. Programs are named by one extra letter: systemd, cgroup."""
    cut = pc.utf8_slice_codeunits
    ends = {"same_start": (0, 2), "same_end": (-2,), "same_last": (-1,)}
    same = {name: pc.equal(cut(typed, *part), cut(meant, *part)) for name, part in ends.items()}
    return same | {"extra_letter": pc.or_(pc.equal(cut(typed, 0, -1), meant), pc.equal(cut(typed, 1), meant))}


def _is_variant(words: pa.Array, candidates: pa.Array, lexicon: Lexicon) -> np.ndarray:
    """Whether each candidate is only another accepted way to write its word: -ise for -ize, `dont`."""
    typed, meant = words, pc.replace_substring(candidates, "'", "")
    for pattern, plain in orthography(lexicon.language).variants:
        typed = pc.replace_substring_regex(typed, pattern, plain)
    return pc.or_(pc.equal(typed, meant), pc.equal(words, meant)).to_numpy(zero_copy_only=False)


def _table(word: np.ndarray, kind: ArrayLike, text: pa.Array, zipf: ArrayLike, cost: ArrayLike) -> pa.Table:
    full = partial(np.full, len(word))
    columns = full(word, np.int32), full(kind, np.int8), text, full(zipf, np.float32), full(cost, np.float32)
    return pa.table(list(columns), names=["word", "kind", "text", "zipf", "cost"])
