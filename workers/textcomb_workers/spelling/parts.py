"""Words that are made from others: by an affix, by joining two, or by holding a key down."""

import re
from functools import cache
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.numerics.lookup import places_in
from textcomb_workers.numerics.strings import from_list, utf8
from textcomb_workers.spelling.dictionary.letters import STRETCHED, span_keys, word_keys
from textcomb_workers.spelling.dictionary.lexicon import Lexicon, matches
from textcomb_workers.spelling.dictionary.orthography import orthography
from textcomb_workers.spelling.survey import Usage
from textcomb_workers.text.cleaning.spans import Spans

SHORTEST_STEM = 3
MOST_RUNS = 4  # of repeated letters in a stretched word
COMMON_HALF, COMMON_STRETCHED, COMMON_DOUBLED = 4, 3, 3.3  # the least Zipf values of such words
DOUBLE_BONUS = 1.6  # `tooo` is `too`, although `to` is far commoner
STRETCH_GAP = 1.5  # Zipf from a word down to a stretch of it. `ieee` is no stretch of `ie`.


def best_of_each(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The place of the first highest score in each run of the ascending `groups`."""
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    highest = np.repeat(np.maximum.reduceat(scores, starts), np.diff(starts, append=len(scores)))
    top = np.flatnonzero(scores == highest)
    return top[np.searchsorted(top, starts)]


def is_affixed(words: pa.Array, lexicon: Lexicon, usage: Usage) -> np.ndarray:
    """Which of these are a word of the language or of the corpus, with a prefix or a suffix."""
    written = orthography(lexicon.language)
    owners, stems = zip(
        _stripped(words, written.prefixes, True), _stripped(words, written.suffixes, False), strict=True
    )
    owner, stem = np.concatenate(owners), pa.concat_arrays(stems)
    entries = lexicon.look_up(stem)
    real = entries.known & ~entries.dubious & (entries.accented < 0)
    real |= places_in(usage.learnt, stem) >= 0
    real &= pc.utf8_length(stem).to_numpy() >= SHORTEST_STEM
    real &= (entries.target < 0) | ~lexicon.is_stop_word[entries.target]
    return np.isin(np.arange(len(words)), owner[real])


def _stripped(words: pa.Array, rules: str, are_prefixes: bool) -> tuple[np.ndarray, pa.Array]:
    """Each word once for every affix that it has, and its stem. `Orthography` explains the rules."""
    (keys, sizes, endings), (data, offsets) = _affixes(rules), utf8(words)
    starts, stops, tried = offsets[:-1], offsets[1:], np.arange(sizes.max() + 1)[:, None]
    if are_prefixes:
        ends = np.broadcast_arrays(starts, np.minimum(starts + tried, stops))
    else:
        ends = np.broadcast_arrays(np.maximum(stops - tried, starts), stops)
    typed = span_keys(data, ends[0].ravel(), ends[1].ravel()).reshape(len(tried), len(words))
    rule, owner = np.divmod(np.flatnonzero(typed[sizes] == keys[:, None]), len(words))
    (data, offsets), size = utf8(words.take(owner)), sizes[rule]
    stems = Spans(offsets[:-1] + size * are_prefixes, offsets[1:] - size * (not are_prefixes)).strings(data)
    return owner, pc.binary_join_element_wise(stems, endings.take(rule), pa.scalar("", stems.type))


@cache
def _affixes(rules: str) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    """The key of each, its length in bytes, and the ending that takes its place."""
    affixes, _, endings = map(from_list, zip(*(rule.partition(">") for rule in rules.split()), strict=True))
    return word_keys(affixes), np.diff(utf8(affixes)[1]), endings


def halves(words: pa.Array, lexicon: Lexicon) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The words that are two targets run together, and the likeliest two for each."""
    data, offsets = utf8(words)
    owner = np.repeat(np.arange(len(words)), np.diff(offsets))
    cut = np.arange(offsets[0], offsets[-1])
    first = lexicon.target_of(span_keys(data, offsets[owner], cut))
    owner, cut, first = (column[first >= 0] for column in (owner, cut, first))
    second = lexicon.target_of(span_keys(data, cut, offsets[owner + 1]))

    kept = (second >= 0) & _is_half(first, 1, lexicon) & _is_half(second, 2, lexicon)
    owner, first, second = owner[kept], first[kept], second[kept]
    best = best_of_each(owner, lexicon.target_zipf[first] + lexicon.target_zipf[second])
    return owner[best], first[best], second[best]


def _is_half(targets: np.ndarray, shortest: int, lexicon: Lexicon) -> np.ndarray:
    """Nearly any two letters are in the dictionary, so a short half must be a function word."""
    lengths = lexicon.index.offsets[targets + 1] - lexicon.index.offsets[targets]
    common = (lengths == 3) & (lexicon.target_zipf[targets] >= COMMON_HALF)
    return ((lengths > 3) | common | lexicon.is_stop_word[targets]) & (lengths >= shortest)


def run_together(words: pa.Array, language: str) -> tuple[np.ndarray, pa.Array]:
    """The words like `alot`, and each one written apart."""
    listed = from_list(orthography(language).joined.split())
    found = pc.index_in(words, pc.replace_substring(listed, "+", "")).fill_null(-1).to_numpy()
    return np.flatnonzero(found >= 0), pc.replace_substring(listed, "+", " ").take(found[found >= 0])


def unstretched(words: pa.Array, zipf: np.ndarray, lexicon: Lexicon) -> tuple[np.ndarray, np.ndarray]:
    """The words like `sooooo` and `goood`, and the target that each is a stretch of."""
    stretched = np.flatnonzero(matches(words, STRETCHED))
    tried = [
        (owner, *shorter)
        for owner, word in zip(stretched, words.take(stretched).to_pylist(), strict=True)
        for shorter in _shortenings(word)
    ]
    owner, doubles = (np.array([row[column] for row in tried], np.int64) for column in (0, 2))
    target = lexicon.look_up(from_list([row[1] for row in tried])).target
    common = lexicon.target_zipf[target]
    kept = (target >= 0) & (common >= COMMON_STRETCHED)
    kept &= (common - zipf[owner] >= STRETCH_GAP) | lexicon.is_stop_word[target]
    score = common + DOUBLE_BONUS * doubles * (common >= COMMON_DOUBLED)
    owner, target, score = owner[kept], target[kept], score[kept]
    best = best_of_each(owner, score)
    return owner[best], target[best]


def _shortenings(word: str) -> list[tuple[str, int]]:
    """The word with each run of a letter cut to one or two, and how many were cut to two."""
    parts = re.split(r"((.)\2+)", word)  # in turn: the letters between runs, a run, its letter
    between, runs = parts[::3], parts[1::3]
    if runs == [word] or (not between[0] and len(runs[0]) == 3) or len(runs) > MOST_RUNS:
        return []  # `www` and `pppd` are names
    form = "{}".join(between)
    cuts = product(*((run[0], run[:2]) for run in runs))
    return [(form.format(*cut), sum(map(len, cut)) - len(runs)) for cut in cuts]
