"""Find duplicates: hash each shard's texts, then score the pairs that share a hash.

Only the texts' own words and the threshold decide. Stop words, corrections and recipes have no say.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.duplicates.data import DUPLICATES, Duplicates
from textcomb_workers.duplicates.groups import buckets_of, first_copies, group
from textcomb_workers.duplicates.keys import Keys, keys_of, letters_of
from textcomb_workers.duplicates.own_words import READS, own_texts, own_tokens
from textcomb_workers.duplicates.score import KNOWN, NEGATION, NUMBER, STOP_WORD, Compared
from textcomb_workers.engine.blobs import Key, concatenated
from textcomb_workers.engine.stage import Stage, Unit, per_shard, single
from textcomb_workers.languages.detect import detect
from textcomb_workers.languages.negations import is_negation
from textcomb_workers.languages.stop_words import stop_words
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.spelling.dictionary.lexicon import is_word
from textcomb_workers.text.data import (
    VOCABULARY,
    WORD_IDS,
    ShardWords,
)
from textcomb_workers.text.stages import merged_words

KEYS = Key("duplicate_keys", Keys)


def _vocabulary(unit: Unit, shards: list[ShardWords]) -> tuple[pa.Array, list[np.ndarray]]:
    if unit.settings.tokeniser == "words":
        return unit.load(VOCABULARY).words, unit.load_all(WORD_IDS, len(shards))
    return merged_words(shards)


def hash_shard(unit: Unit) -> None:
    own, tokens = own_tokens(unit, unit.index)
    unit.save(
        KEYS[unit.index], keys_of(*own_texts(unit, unit.index), own.words, tokens, unit.settings.threshold)
    )


def find_duplicates(unit: Unit) -> None:
    keys = concatenated(unit.load_all(KEYS, unit.job.shards))
    original = first_copies(keys.fingerprints)
    distinct = original == np.arange(len(original))
    buckets = buckets_of(keys.keys, keys.counts, distinct)
    first, score = np.full(len(original), -1, np.int32), np.zeros(len(original), np.float32)
    if len(buckets.of_row):
        texts = _compared(unit, keys, np.diff(buckets.indptr) > 0, ~distinct)
        first, score = group(texts, buckets, unit.settings.threshold, unit.check)
    # A copy goes where its original went, or else to its original.
    first, score = first[original], score[original]
    alone = ~distinct & (first < 0)
    first[alone], score[alone] = original[alone], 1
    unit.save(DUPLICATES, Duplicates(first, score))


def _compared(unit: Unit, keys: Keys, compared: np.ndarray, copies: np.ndarray) -> Compared:
    """The tokens of the rows that will be compared, and what the rule must know of their words."""
    shards = unit.spread(lambda shard: own_tokens(unit, shard), range(unit.job.shards))
    words, word_ids = _vocabulary(unit, [own for own, _ in shards])
    lengths = np.concatenate([np.diff(tokens.indptr) for _, tokens in shards])
    indptr = np.append(0, np.cumsum(lengths * compared))
    ids, is_used = np.empty(indptr[-1], np.int32), np.zeros(len(words), bool)

    def gather(shard: int) -> np.ndarray:
        """Fill in a shard's part of `ids`, and count its words outside copies."""
        (own, tokens), (start, stop) = shards[shard], unit.job.shard_starts[shard : shard + 2]
        kept = tokens.ids[np.repeat(compared[start:stop], lengths[start:stop])]
        copied = tokens.ids[np.repeat(copies[start:stop], lengths[start:stop])]
        part = ids[indptr[start] : indptr[stop]] = word_ids[shard][kept]
        is_used[part] = True
        return own.counts - np.bincount(copied, minlength=len(own.counts))

    counts = np.concatenate(unit.spread(gather, range(len(shards))))
    uses = np.bincount(np.concatenate(word_ids), counts).astype(np.int64)
    kinds = np.zeros(len(words), np.uint8)
    kinds[is_used] = _kinds(words.filter(is_used), detect(words, uses))
    return Compared(ids, indptr, keys.letters, keys.signs, keys.sketches, *letters_of(words), kinds, uses)


def _kinds(words: pa.Array, language: str) -> np.ndarray:
    kinds = is_word(words, language) * np.uint8(KNOWN)
    for kind, holds in (
        (KNOWN | NUMBER, pc.match_substring_regex(words, r"\pN|[+#]|^[ivx]{2,}$")),
        (KNOWN | NEGATION, is_negation(words)),
        (STOP_WORD, pc.is_in(words, from_list(stop_words(language)))),
    ):
        kinds[holds.to_numpy(zero_copy_only=False)] |= kind
    return kinds


STAGES = (
    Stage("hash texts", "duplicates", hash_shard, per_shard, reads=READS),
    Stage("duplicates", "duplicates", find_duplicates, single, reads=(*READS, VOCABULARY, WORD_IDS, KEYS)),
)
