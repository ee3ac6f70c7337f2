"""Clean and tokenise each shard, then merge the shards' words into one vocabulary and settle the language."""

import numpy as np
import pyarrow as pa

from textcomb_workers.engine.stage import Stage, Unit, per_shard, single
from textcomb_workers.languages.detect import detect
from textcomb_workers.languages.names import language_code
from textcomb_workers.numerics.arrays import tally
from textcomb_workers.text.cleaning import stages as cleaning
from textcomb_workers.text.cleaning.cleaner import clean
from textcomb_workers.text.cleaning.data import SET_ASIDE, TEMPLATES
from textcomb_workers.text.data import (
    INPUT,
    OWN_WORDS,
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


def as_blobs(tokens: Tokens) -> tuple[ShardWords, ShardTokens]:
    counts = tally(tokens.ids, len(tokens.words))
    return ShardWords(tokens.words, counts), ShardTokens(tokens.ids, tokens.flags, tokens.indptr)


def count(unit: Unit) -> None:
    texts = shard_texts(unit, unit.index)
    if unit.settings.clean:
        ruled = unit.load(cleaning.RULED[unit.index]) if cleaning.learns(unit.job) else None
        cleaned = clean(texts, unit.load(TEMPLATES), ruled)
        changed = cleaned.found > 0
        own = OwnWords(changed, cleaned.own_words().filter(changed), cleaned.details[changed])
        unit.save(OWN_WORDS[unit.index], own)
        unit.save(SET_ASIDE[unit.index], cleaned.set_aside)
        words, tokens = as_blobs(cleaned_tokens(cleaned, unit.settings))
    else:
        words, tokens = as_blobs(tokens_of(texts, unit.settings))
    unit.save(SHARD_WORDS[unit.index], words)
    unit.save(TOKENS[unit.index], tokens)


def merged_words(shards: list[ShardWords]) -> tuple[pa.Array, list[np.ndarray]]:
    """All the words, and for each shard where its own words are among them."""
    merged = pa.concat_arrays([shard.words for shard in shards]).dictionary_encode()
    ends = np.cumsum([len(shard.words) for shard in shards])
    return merged.dictionary, np.split(merged.indices.to_numpy().copy(), ends[:-1])


def vocabulary(unit: Unit) -> None:
    shards = unit.load_all(SHARD_WORDS, unit.job.shards)
    words, word_ids = merged_words(shards)
    for shard, ids in enumerate(word_ids):
        unit.save(WORD_IDS[shard], ids)
    counts = np.bincount(np.concatenate(word_ids), np.concatenate([s.counts for s in shards]), len(words))
    chosen = unit.settings.language
    language = language_code(chosen) if chosen else detect(words, counts)
    unit.save(VOCABULARY, Vocabulary(words, counts.astype(np.int64), language))


STAGES = (
    *cleaning.STAGES,
    Stage("count", "count", count, per_shard, reads=(INPUT, cleaning.RULED, TEMPLATES)),
    Stage("vocabulary", "count", vocabulary, single, reads=(SHARD_WORDS,)),
)
