"""What the duplicate rule compares of a shard's texts: the writers' own words."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.engine.stage import Unit
from textcomb_workers.numerics.arrays import tally
from textcomb_workers.text.data import INPUT, OWN_WORDS, SHARD_WORDS, TOKENS, ShardTokens, ShardWords
from textcomb_workers.text.rows import shard_texts
from textcomb_workers.text.stages import as_blobs
from textcomb_workers.text.tokens import BACKGROUND, tokenise

READS = (INPUT, OWN_WORDS, TOKENS, SHARD_WORDS)


def own_texts(unit: Unit, shard: int) -> tuple[pa.Array, np.ndarray]:
    """The texts, and a hash (uint64) of the logs and addresses that each had."""
    texts = shard_texts(unit, shard)
    details = np.zeros(len(texts), np.uint64)
    if unit.settings.clean and len((own := unit.load(OWN_WORDS[shard])).texts):
        texts, details[own.changed] = pc.replace_with_mask(texts, own.changed, own.texts), own.details
    return texts, details


def own_tokens(unit: Unit, shard: int) -> tuple[ShardWords, ShardTokens]:
    if unit.settings.tokeniser != "words":  # the recipes' tokens have no numbers
        return as_blobs(tokenise(own_texts(unit, shard)[0]))
    words, (ids, flags, indptr) = unit.load(SHARD_WORDS[shard]), unit.load(TOKENS[shard])
    is_own = flags & BACKGROUND == 0
    if is_own.all():
        return words, ShardTokens(ids, flags, indptr)
    own = ShardTokens(ids[is_own], flags[is_own], indptr - np.searchsorted(np.flatnonzero(~is_own), indptr))
    return ShardWords(words.words, tally(own.ids, len(words.words))), own
