import numpy as np

from benchmarks.corpora import run_part
from textcomb.execution import request
from textcomb_workers.engine import partition
from textcomb_workers.text import stages
from textcomb_workers.text.data import TOKENS, VOCABULARY, WORD_IDS


def test_shards_that_are_merged_in_groups_give_the_vocabulary_of_one_shard(monkeypatch):
    generator = np.random.default_rng(0)
    texts = [
        " ".join(f"w{'abcdefg'[n % 7] * (1 + n // 7)}" for n in generator.zipf(1.5, 5) % 99)
        for _ in range(200)
    ]

    def counted():
        blobs = run_part(stages.STAGES, [VOCABULARY, TOKENS, WORD_IDS], texts, threads=2).blobs
        pairs = zip(blobs.load_all(WORD_IDS), blobs.load_all(TOKENS), strict=True)
        words, counts, _ = blobs.load(VOCABULARY)
        return words, counts.tolist(), [id_ for ids, tokens in pairs for id_ in ids[tokens.ids]]

    whole = counted()
    monkeypatch.setattr(request, "SHARD_ROWS", 200 // (2 * partition.MERGED_AT_ONCE))
    assert counted() == whole
