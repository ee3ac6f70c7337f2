"""Correct each range of documents, and record every change."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textcomb_workers.engine.blobs import Key
from textcomb_workers.engine.partition import Range
from textcomb_workers.engine.stage import Stage, Unit, per_shard, planned, single
from textcomb_workers.spelling.apply import corrected_texts, recorded
from textcomb_workers.spelling.data import CORRECTED, CORRECTIONS, EDITS, SPELLING
from textcomb_workers.spelling.rules import replaced
from textcomb_workers.spelling.sites import Sites
from textcomb_workers.text.cleaning.data import TEMPLATES, templates_of
from textcomb_workers.text.data import INPUT, TOKENS, WORD_IDS
from textcomb_workers.text.rows import shard_texts
from textcomb_workers.text.tokens import TokenArrays, by_token


class FixWords(NamedTuple):
    """Fix f puts the words `ids[indptr[f]:indptr[f + 1]]` in a token's place."""

    ids: np.ndarray
    indptr: np.ndarray
    keys: np.ndarray  # uint64[words]: see `word_keys`
    any_watched: bool  # if not, there are no sites


SITES = Key("sites", Sites)  # of a shard
FIX_WORDS = Key("fix_words", FixWords)
RANGES = Key("ranges", list[Range])  # the rows of each unit of the stage `correct`
CHANGES = Key("changes", np.ndarray)  # int32[4, changes]: row, token, word and fix


def _shard_parts(unit: Unit) -> Iterator[tuple[int, int, int]]:
    """Each shard that this unit's range meets, and the range's rows within it."""
    start, stop = unit.load(RANGES)[unit.index]
    for shard, (first, end) in enumerate(pairwise(unit.job.shard_starts)):
        if first < stop and start < end:
            yield shard, max(start, first) - first, min(stop, end) - first


def correct(unit: Unit) -> TokenArrays:
    """Save the changes to this unit's texts. Returns their corrected tokens."""
    rules, fix_words = unit.load(SPELLING).rules, unit.load(FIX_WORDS)
    all_ids, all_flags, lengths, changes = [], [], [], [np.zeros((4, 0), np.int32)]
    for shard, start, stop in _shard_parts(unit):
        tokens = unit.load(TOKENS[shard])
        indptr = tokens.indptr[start : stop + 1]
        ids = by_token(unit.load(WORD_IDS[shard]), tokens.ids[indptr[0] : indptr[-1]])
        flags = tokens.flags[indptr[0] : indptr[-1]]
        if fix_words.any_watched:
            sites = unit.load(SITES[shard])
            sites = sites.take(slice(*np.searchsorted(sites.token, indptr[[0, -1]])))
            sites = sites.take(np.flatnonzero(sites.level <= rules.max_level.take(sites.word)))
            fix = rules.choose(sites, sites.keys(fix_words.keys))
            token, word, fix = sites.token[fix >= 0], sites.word[fix >= 0], fix[fix >= 0]
            row = np.searchsorted(indptr, token, "right") - 1
            first_row = unit.job.shard_starts[shard] + start
            changes.append(np.array([first_row + row, token - indptr[row], word, fix], np.int32))
            texts = ids, flags, indptr - indptr[0]
            ids, flags, indptr = replaced(texts, token - indptr[0], fix, fix_words.ids, fix_words.indptr)
        all_ids.append(ids)
        all_flags.append(flags)
        lengths.append(np.diff(indptr))
    unit.save(CHANGES[unit.index], np.concatenate(changes, axis=1))
    return np.concatenate(all_ids), np.concatenate(all_flags), np.cumsum(np.concatenate([[0], *lengths]))


def record(unit: Unit) -> None:
    """Save `edits`, which has each change in its place, and `corrections`, which counts them."""
    spelling = unit.load(SPELLING)
    row, token, word, fix = np.concatenate(unit.load_all(CHANGES, len(unit.load(RANGES))), axis=1)
    edits, corrections = recorded(row, token, spelling.words.take(word), spelling.rules.fixes.take(fix))
    unit.save(EDITS, edits)
    unit.save(CORRECTIONS, corrections)


def write_texts(unit: Unit) -> None:
    texts, first_row = shard_texts(unit, unit.index), unit.job.shard_starts[unit.index]
    edits, templates = unit.load(EDITS), templates_of(unit, unit.settings)
    unit.save(CORRECTED[unit.index], corrected_texts(texts, edits, unit.settings, templates, first_row))


CORRECTING = (SPELLING, RANGES, FIX_WORDS, TOKENS, WORD_IDS, SITES)  # what `correct` reads
RECORD = Stage("corrections", "correct", record, single, reads=(SPELLING, RANGES, CHANGES))
TEXT_STAGES = (
    Stage("correct", "correct", correct, planned, reads=CORRECTING),
    RECORD,
    Stage("rewrite", "correct", write_texts, per_shard, reads=(INPUT, EDITS, TEMPLATES)),
)
