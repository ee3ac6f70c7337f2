"""Merge the shards' words into one list, in order of first appearance, and settle the language."""

import numpy as np
import pyarrow as pa

from textcomb_workers.engine.stage import Stage, Unit, single
from textcomb_workers.languages.detect import detect
from textcomb_workers.languages.names import language_code


def vocabulary(unit: Unit) -> None:
    shards = [unit.load(f"shard_words/{shard}") for shard in range(unit.job.shards)]
    merged = pa.concat_arrays([shard["words"] for shard in shards]).dictionary_encode()
    words, ids = merged.dictionary, merged.indices.to_numpy()
    ends = np.cumsum([len(shard["words"]) for shard in shards])
    for shard, word_ids in enumerate(np.split(ids, ends[:-1])):
        unit.save(f"word_ids/{shard}", ids=word_ids.copy())
    counts = np.bincount(ids, np.concatenate([shard["counts"] for shard in shards]), len(words))
    chosen = unit.settings.language
    language = language_code(chosen) if chosen else detect(words, counts)
    unit.save("words", words=words, counts=counts.astype(np.int64), language=language)


STAGES = (Stage("vocabulary", "count", vocabulary, single, reads=("shard_words",)),)
