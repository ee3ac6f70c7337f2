"""Places new texts on a finished map, whose blobs were uploaded beside them."""

from itertools import pairwise

import numpy as np

from textcomb_workers.embeddings.data import EMBEDDINGS, embeddings_of
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Stage, Unit, rows_label
from textcomb_workers.map.data import ASSIGNED, CLASSIFIER, MAP, NORMS, ONLINE, PLACEMENT, Assigned
from textcomb_workers.map.online.place import place_online
from textcomb_workers.map.place import place
from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.pairs.data import DISTINCT, MAP_NEIGHBOURS
from textcomb_workers.pairs.nearest import nearest
from textcomb_workers.text.data import INPUT
from textcomb_workers.text.rows import shard_texts
from textcomb_workers.weights import new_texts
from textcomb_workers.weights.data import WEIGHTS

UNIT_ROWS = 10_000
SAME = 1 - 1e-6  # the score of two rows with the same weights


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
    settings, stored = unit.settings, unit.load(WEIGHTS)
    weights = new_texts.weigh_new(shard_texts(unit, shard)[start:stop], unit, settings)
    queries, distinct = SparseRows.of(weights), unit.load(DISTINCT)
    rows, scores = nearest(queries, stored, MAP_NEIGHBOURS, settings.measure, distinct, False, unit.check)
    if settings.trainer == "online":
        cell, fit, novel = place_online(unit, weights, settings)
    else:
        vectors = embeddings_of(unit, unit.job.shard_starts[shard] + np.arange(start, stop), weights)
        cell, fit, novel = place(unit, weights, rows, scores, vectors)

    # A stored text in other capitals or spacing has its weights, and goes where it went.
    same, placement = scores[:, 0] >= SAME, unit.load(PLACEMENT)
    cell, fit = (
        np.where(same, old[rows[:, 0]], new) for old, new in zip(placement, (cell, fit), strict=True)
    )
    has_terms = np.diff(weights.indptr) > 0
    unit.save(ASSIGNED[unit.index], Assigned(cell, fit, novel & ~same & has_terms))


_MODEL = (WEIGHTS, DISTINCT, *new_texts.READS, MAP, CLASSIFIER, NORMS, ONLINE, PLACEMENT)
STAGES = (Stage("assign", "assign", assign, _labels, reads=(INPUT, *EMBEDDINGS, *_MODEL)),)
