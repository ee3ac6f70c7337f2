"""Clean and tokenise each shard, then merge the shards' words into one vocabulary and settle the language."""

import numpy as np
import pyarrow as pa

from textcomb_workers.engine.blobs import Key
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.partition import root_runs
from textcomb_workers.engine.stage import Stage, Unit, per_shard, rows_label, single
from textcomb_workers.languages.detect import detect
from textcomb_workers.languages.names import language_code
from textcomb_workers.numerics.arrays import tally
from textcomb_workers.text.cleaning import stages as cleaning
from textcomb_workers.text.cleaning.cleaner import clean
from textcomb_workers.text.cleaning.data import SET_ASIDE, TEMPLATES
from textcomb_workers.text.cleaning.painting import ONLY_LINKS
from textcomb_workers.text.data import (
    INPUT,
    OWN_WORDS,
    RUN_SIZES,
    SHARD_WORDS,
    TOKENS,
    VOCABULARY,
    WORD_IDS,
    OwnWords,
    ShardTokens,
    ShardWords,
    Vocabulary,
)
from textcomb_workers.text.rows import shard_texts
from textcomb_workers.text.tokenisers import cleaned_tokens, tokens_of
from textcomb_workers.text.tokens import Tokens

RUNS = 1000  # in a shard, for cutting ranges of equal work

GROUP_WORDS = Key("group_words", ShardWords)  # of a group of shards
IDS_IN_GROUP = Key("ids_in_group", np.ndarray)  # int32[a shard's words]: their places among its group's
GROUP_IDS = Key("group_ids", np.ndarray)  # int32[a group's words]: their places in the vocabulary


def as_blobs(tokens: Tokens) -> tuple[ShardWords, ShardTokens]:
    counts = tally(tokens.ids, len(tokens.words))
    return ShardWords(tokens.words, counts), ShardTokens(tokens.ids, tokens.flags, tokens.indptr)


def count(unit: Unit) -> None:
    texts = shard_texts(unit, unit.index)
    if unit.settings.clean:
        surveyed = unit.load(cleaning.SURVEYED[unit.index]) if cleaning.learns(unit.job) else None
        cleaned = clean(texts, unit.load(TEMPLATES), surveyed)
        changed = (cleaned.found > 0) & (cleaned.found & ONLY_LINKS == 0)  # a link is a copy of the same link
        own = OwnWords(changed, cleaned.own_words().filter(changed), cleaned.details[changed])
        unit.save(OWN_WORDS[unit.index], own)
        unit.save(SET_ASIDE[unit.index], cleaned.set_aside)
        words, tokens = as_blobs(cleaned_tokens(cleaned, unit.settings))
    else:
        words, tokens = as_blobs(tokens_of(texts, unit.settings))
    unit.save(SHARD_WORDS[unit.index], words)
    unit.save(TOKENS[unit.index], tokens)
    rows = np.unique(np.linspace(0, len(texts), RUNS + 1).astype(np.int64))
    unit.save(RUN_SIZES[unit.index], np.column_stack([np.diff(rows), np.diff(tokens.indptr[rows])]))


def merged_words(shards: list[ShardWords]) -> tuple[pa.Array, list[np.ndarray]]:
    """All the words, and for each shard where its own words are among them."""
    merged = pa.concat_arrays([shard.words for shard in shards]).dictionary_encode()
    ends = np.cumsum([len(shard.words) for shard in shards])
    return merged.dictionary, np.split(merged.indices.to_numpy().copy(), ends[:-1])


def _merged(lists: list[ShardWords]) -> tuple[ShardWords, list[np.ndarray]]:
    words, word_ids = merged_words(lists)
    counts = np.bincount(np.concatenate(word_ids), np.concatenate([one.counts for one in lists]), len(words))
    return ShardWords(words, counts.astype(np.int64)), word_ids


def _per_group(job: Job) -> list[str]:
    return [
        rows_label(job.shard_starts[start], job.shard_starts[stop]) for start, stop in root_runs(job.shards)
    ]


def merge_group(unit: Unit) -> None:
    shards = range(*root_runs(unit.job.shards)[unit.index])
    words, word_ids = _merged(list(unit.each([SHARD_WORDS[shard] for shard in shards])))
    unit.save(GROUP_WORDS[unit.index], words)
    for shard, ids in zip(shards, word_ids, strict=True):
        unit.save(IDS_IN_GROUP[shard], ids)


def vocabulary(unit: Unit) -> None:
    groups = len(root_runs(unit.job.shards))
    lists, ids_key = (GROUP_WORDS, GROUP_IDS) if groups else (SHARD_WORDS, WORD_IDS)
    (words, counts), word_ids = _merged(unit.load_all(lists, groups or unit.job.shards))
    for part, ids in enumerate(word_ids):
        unit.save(ids_key[part], ids)
    chosen = unit.settings.language
    unit.save(
        VOCABULARY, Vocabulary(words, counts, language_code(chosen) if chosen else detect(words, counts))
    )


def number_words(unit: Unit) -> None:
    for shard in range(*root_runs(unit.job.shards)[unit.index]):
        unit.save(WORD_IDS[shard], unit.load(GROUP_IDS[unit.index]).take(unit.load(IDS_IN_GROUP[shard])))


STAGES = (
    *cleaning.STAGES,
    Stage("count", "count", count, per_shard, reads=(INPUT, cleaning.SURVEYED, TEMPLATES)),
    Stage("join words", "count", merge_group, _per_group, reads=(SHARD_WORDS,), work=0.05),
    Stage("vocabulary", "count", vocabulary, single, reads=(SHARD_WORDS, GROUP_WORDS), work=0.05),
    Stage("number words", "count", number_words, _per_group, reads=(GROUP_IDS, IDS_IN_GROUP), work=0.01),
)
