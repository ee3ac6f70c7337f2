"""Merge the shards' words into one list, in order of first appearance."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from textcomb_workers.languages.detect import detect
from textcomb_workers.languages.names import language_code
from textcomb_workers.stage import Stage, Unit, rows_label, single


def vocabulary(unit: Unit) -> None:
    shards = [unit.load(f"shard_words/{shard}") for shard in range(unit.job.shards)]
    merged = pa.concat_arrays([shard["words"] for shard in shards]).dictionary_encode()
    ids = merged.indices.to_numpy()
    ends = np.cumsum([len(shard["words"]) for shard in shards])
    for shard, word_ids in enumerate(np.split(ids, ends[:-1])):
        unit.save(f"word_ids/{shard}", ids=word_ids.copy())
    counts = np.bincount(ids, np.concatenate([shard["counts"] for shard in shards]), len(merged.dictionary))
    chosen = unit.settings.language
    language = language_code(chosen) if chosen else detect(merged.dictionary, counts)
    unit.save("words", words=merged.dictionary, counts=counts.astype(np.int64), language=language)
    ranges = list(pairwise(unit.job.shard_starts))
    unit.save("spelling", words=merged.dictionary, language=language, ranges=ranges)
    unit.plan("correct", [rows_label(*rows) for rows in ranges])


STAGES = (Stage("vocabulary", "count", vocabulary, single, reads=("shard_words",)),)
