"""A result's model, with an update's rows, words and subjects in it."""

import numpy as np
import pyarrow as pa

from textcomb.results.data import ResultData
from textcomb_workers.embeddings.data import ROW_EMBEDDINGS
from textcomb_workers.engine.blobs import Blobs, concatenated
from textcomb_workers.map.data import MAP, PLACEMENT, REGIONS, Placement, Regions
from textcomb_workers.map.keeping.data import (
    FOUND,
    LEARNED,
    LINKED,
    NEW_WEIGHTS,
    PINNED,
    SUBJECTS,
    Learned,
    Subjects,
    stacked,
    with_defaults,
)
from textcomb_workers.map.keeping.growing import grow
from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.pairs.copies import collapse
from textcomb_workers.pairs.data import DISTINCT
from textcomb_workers.spelling.data import CORRECTIONS, EDITS, SPELLING, Edits
from textcomb_workers.weights.data import TERMS, WEIGHTS


def merged(result: ResultData, job: Blobs) -> Blobs:
    """`job` holds the results of the update's job."""
    model, learned, weights = with_defaults(result.model), job.load(LEARNED), job.load(NEW_WEIGHTS)
    model.save(SPELLING, learned.spelling)
    model.save(TERMS, learned.terms)
    _add_corrections(model, learned, len(result.documents))
    model.save(WEIGHTS, stacked(model.load(WEIGHTS), weights))
    model.save(DISTINCT, collapse(model.load(WEIGHTS)))
    if ROW_EMBEDDINGS.name in model:
        model.save(ROW_EMBEDDINGS, np.concatenate([blobs.load(ROW_EMBEDDINGS) for blobs in (model, job)]))

    linked = job.load_all(LINKED)
    cell, fit, _ = concatenated([part.placed for part in linked])
    if (job.load(FOUND).subject >= 0).any():
        _add_subjects(model, job, Placement(cell, fit), result)
    _place_the_rest(cell, np.concatenate([part.graph.neighbours[:, 0] for part in linked]), weights, result)
    placement = concatenated([model.load(PLACEMENT), Placement(cell, fit)])
    model.save(PLACEMENT, placement)
    grid = model.load(MAP)
    model.save(MAP, grid._replace(hits=np.bincount(placement.cell + 1, minlength=len(grid.hits) + 1)[1:]))
    return model


def _add_corrections(model: Blobs, learned: Learned, old_rows: int) -> None:
    old, new = model.load(EDITS), learned.edits
    later = new.row + old_rows, new.token, new.correction + len(old.corrections)
    fixes = pa.concat_arrays([old.corrections, new.corrections.cast(old.corrections.type)])
    row, token, correction = map(np.append, old[:3], later)
    model.save(EDITS, Edits(row, token, correction, fixes))
    table = model.load(CORRECTIONS)
    both = pa.concat_tables([table, learned.corrections.cast(table.schema)])
    summed = both.group_by(["word", "correction"], use_threads=False).aggregate([("count", "sum")])
    order = [("count", "descending"), ("word", "ascending"), ("correction", "ascending")]
    model.save(CORRECTIONS, summed.rename_columns({"count_sum": "count"}).sort_by(order))


def _add_subjects(model: Blobs, job: Blobs, placement: Placement, result: ResultData) -> None:
    """Each becomes a cluster, a broad group and a fine one. Its rows of `placement` move to its cells."""
    (subject, profiles), earlier = job.load(FOUND), model.load(SUBJECTS)
    rows = np.flatnonzero(subject >= 0)
    grid, of_cell, placed = grow(
        model.load(MAP), job.load(NEW_WEIGHTS).take(rows), subject[rows], placement.cell[rows]
    )
    placement.cell[rows], placement.fit[rows] = placed
    cluster, broad, fine = model.load(REGIONS)
    firsts = (cluster, result.next_number), (broad, broad.max() + 1), (fine, fine.max() + 1)
    model.save(MAP, grid)
    model.save(REGIONS, Regions(*(np.append(groups, first + of_cell) for groups, first in firsts)))
    model.save(PINNED, np.append(result.pinned, (rows + len(result.documents)).astype(np.int32)))
    of_cell = np.append(earlier.of_cell, len(earlier.profiles.indptr) - 1 + of_cell)
    model.save(SUBJECTS, Subjects(stacked(earlier.profiles, profiles), of_cell))


def _place_the_rest(cell: np.ndarray, closest: np.ndarray, weights: SparseRows, result: ResultData) -> None:
    """A row of new terms only goes with its closest new row, or else with the least typical stored one."""
    rest = np.flatnonzero((cell < 0) & (np.diff(weights.indptr) > 0))
    if len(rest):
        stored, old_rows = result.model.load(PLACEMENT), len(result.documents)
        is_counted = (stored.cell >= 0) & ~np.isin(result.groups(), result.ignored)
        last_resort = stored.cell[np.where(is_counted, stored.fit, 3 - (stored.cell >= 0)).argmin()]
        followed = np.where(closest[rest] >= old_rows, cell[np.maximum(closest[rest] - old_rows, 0)], -1)
        cell[rest] = np.where(followed >= 0, followed, last_resort)
