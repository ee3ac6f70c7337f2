"""The blobs of the input and of its tokens."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textcomb_workers.engine.blobs import Key


class Shard(NamedTuple):
    rows: pa.Table  # as read, with all their columns


class ShardTokens(NamedTuple):
    """Text i of a shard has tokens `indptr[i]:indptr[i + 1]`."""

    ids: np.ndarray  # int32[tokens], into the shard's words
    flags: np.ndarray  # uint8[tokens]: see `tokens.py`
    indptr: np.ndarray  # int64[rows + 1]


class ShardWords(NamedTuple):
    words: pa.Array
    counts: np.ndarray  # int64[words]


class OwnWords(NamedTuple):
    """The texts of a shard that cleaning changed, without their background."""

    changed: np.ndarray  # bool[rows]
    texts: pa.Array  # [changed rows]
    details: np.ndarray  # uint64[changed rows]: see `Cleaned`


class Vocabulary(NamedTuple):
    words: pa.Array  # of all shards, in order of first appearance
    counts: np.ndarray  # int64[words]
    language: str


INPUT = Key("input", Shard)
TOKENS = Key("tokens", ShardTokens)
OWN_WORDS = Key("own_words", OwnWords)
RUN_SIZES = Key("run_sizes", np.ndarray)  # int64[runs, 2]: the rows and tokens of each short run of a shard
SHARD_WORDS = Key("shard_words", ShardWords)
WORD_IDS = Key("word_ids", np.ndarray)  # int32[a shard's words]: their places in the vocabulary
VOCABULARY = Key("vocabulary", Vocabulary)
