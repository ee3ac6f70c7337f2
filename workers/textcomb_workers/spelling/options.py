"""What each doubted word might have been meant to be, and how well it does as it stands.

Scores are Zipf values. An option's score is its prior less the cost of the mistake. A word's `stay` is how
often a name or a term that no list has would be spelt just so.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.spelling import parts
from textcomb_workers.spelling.dictionary.candidates import search
from textcomb_workers.spelling.dictionary.letters import Spelt, spell
from textcomb_workers.spelling.dictionary.lexicon import Entries, Lexicon
from textcomb_workers.spelling.dictionary.mistakes import HABITS, channel, even_channel
from textcomb_workers.spelling.dictionary.shapes import shape_zipf
from textcomb_workers.spelling.dictionary.word_index import build_index
from textcomb_workers.spelling.survey import Usage

# Kinds of option. From ACCENT on, repeating the word does not make it right.
EDIT, LEARNT, SPLIT, ACCENT, STRETCH, JOINED = range(6)

MOST = 4  # candidates for a word
WINDOW = 2.0  # the neighbours cannot lift a candidate that is further behind the best
UNLISTED = {
    "en": -2.0,
    "es": -1.0,
    "pl": -0.5,
}  # log10 of a weight for the tokens that are rightly in no list
LOWEST_SCORE = -2.5  # no margin could come of less
SPACE_COST = 2.0
LEARNT_COST = 0.7


def options_for(words: pa.Array, lexicon: Lexicon, usage: Usage) -> pa.Table:
    """A row for each option: `word` (its place in `words`, ascending), `kind`, `text`, `zipf` and `cost`.

    The other columns describe the word. A SPLIT's `zipf` is general: the corpus's share is not known yet.
    """
    spelt, entries = spell(words), lexicon.look_up(words)
    lengths = np.diff(spelt.offsets)
    initials = 6.5 - np.log10(26) * lengths  # any few letters may stand for something
    stay = np.maximum.reduce(
        [shape_zipf(spelt, lexicon.shapes) + UNLISTED[lexicon.language], initials, entries.foreign_zipf - 3]
    )
    floors = np.where(entries.accented >= 0, -9, np.maximum(stay - 0.5, LOWEST_SCORE))

    joined, first, second = parts.halves(words, lexicon)
    together = lexicon.target_zipf[first] + lexicon.target_zipf[second] - 9
    phrase = lexicon.is_stop_word[first] | lexicon.is_stop_word[second]
    affixed = parts.is_affixed(words, lexicon, usage)
    derived = affixed.copy()
    derived[joined] |= ~phrase & (together > -2)

    space = pa.scalar(" ", words.type)
    split = pc.binary_join_element_wise(lexicon.targets.take(first), lexicon.targets.take(second), space)
    notorious, apart = parts.notorious(words, lexicon.language)
    stretched, short = parts.unstretched(words, entries.zipf, lexicon)
    options = pa.concat_tables(
        [
            _listed(spelt, entries, floors, affixed, lexicon, usage),
            _learnt(spelt, floors, lexicon, usage),
            _table(joined, SPLIT, split, together - 3 * ~phrase, SPACE_COST),
            _table(notorious, JOINED, apart, 0, 0),
            _table(stretched, STRETCH, lexicon.targets.take(short), lexicon.target_zipf[short], 0),
        ]
    ).sort_by("word")
    word, kind = options["word"].to_numpy(), options["kind"].to_numpy()
    about = {
        "stay": stay,
        "listed": entries.zipf,
        "abroad": entries.abroad,
        "length": lengths,
        "known": entries.known,
    }
    for name, column in about.items():
        options = options.append_column(name, [column[word]])
    options = options.append_column("derived", [derived[word] | _has_extra_letter(words.take(word), options)])

    settled = np.zeros(len(words), np.int8)  # a stretch or a missing accent is the whole explanation
    np.maximum.at(settled, word, kind * (kind >= ACCENT))
    settled[entries.known & ~entries.shaky] = ACCENT
    kept = (kind >= settled[word]) & ~np.isin(word, word[_is_variant(words.take(word), options, lexicon)])
    return options.filter(kept)


def nearest_words(words: pa.Array, lexicon: Lexicon) -> pa.Table:
    """Norvig's rule: the commonest word one edit away, or else two. One option for each word, or none."""
    cost = 100.0  # more than any difference of priors
    floors = np.full(len(words), -2 * cost)
    found, _ = search(
        spell(words), floors, lexicon.index, lexicon.target_zipf, even_channel(lexicon.language, cost), 1, 0
    )
    word = np.flatnonzero(found[:, 0] >= 0)
    return _table(word, EDIT, lexicon.targets.take(found[word, 0]), 0, 0)


def _listed(
    spelt: Spelt, entries: Entries, floors: np.ndarray, derived: np.ndarray, lexicon: Lexicon, usage: Usage
) -> pa.Table:
    priors = usage.zipf(lexicon.target_zipf, usage.target_uses)
    found, scores = search(spelt, floors, lexicon.index, priors, channel(lexicon.language), MOST, WINDOW)
    other = (found >= 0) & (found != entries.target[:, None])
    word, target = np.nonzero(other)[0], found[other]
    text, cost = lexicon.targets.take(target), priors[target] - scores[other]

    meant = spell(text)
    accent = (meant.keys(accents=False) == spelt.keys(accents=False)[word]) & (
        meant.accents() > spelt.accents()[word]
    )
    # Where both spellings are in common use, the dictionary has missed a word.
    cost += 3 * (accent & (entries.zipf > 0)[word] & (entries.accented < 0)[word])
    accent &= lexicon.target_zipf[target] > entries.zipf[word] - 0.5
    restored = np.zeros(len(spelt), bool)
    restored[word[accent & (np.diff(word, prepend=-1) > 0)]] = True
    restored = (entries.accented >= 0) | (restored & ~derived & (entries.zipf == 0))
    return _table(word, np.where(accent & restored[word], ACCENT, EDIT), text, priors[target], cost)


def _learnt(spelt: Spelt, floors: np.ndarray, lexicon: Lexicon, usage: Usage) -> pa.Table:
    mistakes, priors = channel(lexicon.language), usage.zipf(0, usage.learnt_uses) - LEARNT_COST
    found, scores = search(
        spelt, floors, build_index(spell(usage.learnt), mistakes), priors, mistakes, 2, np.inf
    )
    other = (found >= 0) & (scores < np.append(priors, 0)[found] - 0.01)  # not the word itself
    word, target = np.nonzero(other)[0], found[other]
    return _table(word, LEARNT, usage.learnt.take(target), priors[target], priors[target] - scores[other])


def _has_extra_letter(words: pa.Array, options: pa.Table) -> np.ndarray:
    """Whether each word is its option and one more letter, as programs are named: systemd, cgroup."""
    head, tail = (pc.equal(pc.utf8_slice_codeunits(words, *cut), options["text"]) for cut in ((0, -1), (1,)))
    return pc.or_(head, tail).to_numpy(zero_copy_only=False)


def _is_variant(words: pa.Array, options: pa.Table, lexicon: Lexicon) -> np.ndarray:
    """Whether each option is only another accepted way to write its word: -ise for -ize, `dont`."""
    typed, meant = words, pc.replace_substring(options["text"], "'", "")
    for pattern, plain in HABITS[lexicon.language].variants:
        typed = pc.replace_substring_regex(typed, pattern, plain)
    return pc.or_(pc.equal(typed, meant), pc.equal(words, meant)).to_numpy(zero_copy_only=False)


def _table(
    word: np.ndarray,
    kind: np.ndarray | int,
    text: pa.Array,
    zipf: np.ndarray | float,
    cost: np.ndarray | float,
) -> pa.Table:
    count = len(word)
    return pa.table(
        {
            "word": word.astype(np.int32),
            "kind": np.full(count, kind, np.int8),
            "text": text,
            "zipf": np.full(count, zipf, np.float32),
            "cost": np.full(count, cost, np.float32),
        }
    )
