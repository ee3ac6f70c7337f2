"""Places new texts on a finished map, whose blobs were uploaded beside them."""

from functools import partial
from itertools import pairwise

import numpy as np

from textcomb_workers.embeddings.data import EMBEDDINGS, embeddings_of
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Stage, Unit, rows_label
from textcomb_workers.map.data import ASSIGNED
from textcomb_workers.map.keeping import placing
from textcomb_workers.map.keeping.placing import UNIT_ROWS
from textcomb_workers.text.data import INPUT
from textcomb_workers.text.rows import shard_texts
from textcomb_workers.weights import new_texts
from textcomb_workers.weights.data import WEIGHTS


def _pieces(job: Job) -> list[tuple[int, int, int]]:
    """Each unit's shard, and its rows within that shard.

    Each unit prepares the stored rows for its search, which only pays for many texts, so units are large.
    """
    size = max(UNIT_ROWS, -(-job.rows // job.cores))
    return [
        (shard, start, min(start + size, stop - first))
        for shard, (first, stop) in enumerate(pairwise(job.shard_starts))
        for start in range(0, stop - first, size)
    ]


def _labels(job: Job) -> list[str]:
    starts = job.shard_starts
    return [rows_label(starts[shard] + start, starts[shard] + stop) for shard, start, stop in _pieces(job)]


def assign(unit: Unit) -> None:
    shard, start, stop = _pieces(unit.job)[unit.index]
    texts = shard_texts(unit, shard)[start:stop]
    embed = partial(embeddings_of, unit, unit.job.shard_starts[shard] + np.arange(start, stop))
    unit.save(ASSIGNED[unit.index], placing.place_texts(texts, unit, unit.settings, embed, unit.check))


_MODEL = (WEIGHTS, *new_texts.READS, *placing.READS)
STAGES = (Stage("assign", "assign", assign, _labels, reads=(INPUT, *EMBEDDINGS, *_MODEL)),)
