"""Places new texts on a finished map, whose blobs were uploaded as `model/NAME`."""

from itertools import pairwise

import numpy as np

from textcomb_workers.embeddings import stages as embed
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Stage, Unit, rows_label
from textcomb_workers.map import place as map_place
from textcomb_workers.pairs.nearest import nearest
from textcomb_workers.text.rows import shard_texts
from textcomb_workers.weights import new_texts
from textcomb_workers.weights.stages import as_blob

MODEL_BLOBS = tuple(dict.fromkeys(("weights", "distinct", *new_texts.MODEL_BLOBS, *map_place.MODEL_BLOBS)))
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
    settings, model = unit.settings, {name: unit.load(f"model/{name}") for name in MODEL_BLOBS}
    texts, stored = shard_texts(unit, shard)[start:stop], model["weights"]
    weights = new_texts.weigh_new(texts, model, settings)
    rows, scores = nearest(
        as_blob(weights), stored, map_place.NEIGHBOURS, settings.measure, model["distinct"], False, unit.check
    )
    vectors = embed.embeddings_of(unit, unit.job.shard_starts[shard] + np.arange(start, stop))
    cell, fit, novel = map_place.place(model, weights, rows, scores, vectors)

    # A stored text in other capitals or spacing has its weights, and goes where it went.
    same, placement = scores[:, 0] >= SAME, model["placement"]
    cell, fit = (
        np.where(same, placement[key][rows[:, 0]], new) for key, new in (("cell", cell), ("fit", fit))
    )
    has_terms = np.diff(weights.indptr) > 0
    unit.save(f"assigned/{unit.index}", cell=cell, fit=fit, novel=novel & ~same & has_terms)


STAGES = (Stage("assign", "assign", assign, _labels, reads=("input", "model", *embed.FAMILIES)),)
