"""Words that are made from others: by an affix, by joining two, or by holding a key down."""

import re
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.numerics.strings import from_list, utf8
from textcomb_workers.spelling.dictionary.letters import STRETCHED, span_keys
from textcomb_workers.spelling.dictionary.lexicon import Lexicon, matches
from textcomb_workers.spelling.dictionary.orthography import orthography
from textcomb_workers.spelling.survey import Usage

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
    written, owners, stems = orthography(lexicon.language), [], []
    for prefix in written.prefixes.split():
        owners.append(pc.indices_nonzero(pc.starts_with(words, prefix)))
        stems.append(pc.utf8_slice_codeunits(words.take(owners[-1]), len(prefix)))
    for suffix, _, ending in (rule.partition(">") for rule in written.suffixes.split()):
        owners.append(pc.indices_nonzero(pc.ends_with(words, suffix)))
        stems.append(pc.utf8_replace_slice(words.take(owners[-1]), -len(suffix), 1000, ending))
    owner, stem = pa.concat_arrays(owners).to_numpy(), pa.concat_arrays(stems)
    entries = lexicon.look_up(stem)
    real = entries.known & ~entries.dubious & (entries.accented < 0)
    real |= pc.is_in(stem, usage.learnt).to_numpy(zero_copy_only=False)
    real &= pc.utf8_length(stem).to_numpy() >= SHORTEST_STEM
    real &= (entries.target < 0) | ~lexicon.is_stop_word[entries.target]
    return np.isin(np.arange(len(words)), owner[real].astype(np.int64))


def halves(words: pa.Array, lexicon: Lexicon) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The words that are two targets run together, and the likeliest two for each."""
    data, offsets = utf8(words)
    owner = np.repeat(np.arange(len(words)), np.diff(offsets))
    cut = np.arange(offsets[0], offsets[-1])
    first = lexicon.target_of(span_keys(data, offsets[owner], cut))
    owner, cut, first = (column[first >= 0] for column in (owner, cut, first))
    second = lexicon.target_of(span_keys(data, cut, offsets[owner + 1]))

    # Nearly any two letters are in the dictionary, so a short half must be a function word.
    lengths = np.diff(lexicon.index.offsets)
    plausible = (lengths > 3) | ((lengths == 3) & (lexicon.target_zipf >= COMMON_HALF)) | lexicon.is_stop_word
    kept = (second >= 0) & plausible[first] & plausible[second] & (lengths[second] > 1)
    owner, first, second = owner[kept], first[kept], second[kept]
    best = best_of_each(owner, lexicon.target_zipf[first] + lexicon.target_zipf[second])
    return owner[best], first[best], second[best]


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
    runs = [match[0] for match in re.finditer(r"(.)\1*", word)]
    if len(runs) == 1 or len(runs[0]) == 3 or sum(len(run) > 1 for run in runs) > MOST_RUNS:
        return []  # `www` and `pppd` are names
    cuts = product(*((run[0], run[:2]) if len(run) > 1 else (run,) for run in runs))
    return [("".join(cut), sum(map(len, cut)) - len(runs)) for cut in cuts]
