"""From `weights` to the exact nearest neighbours of every distinct row.

`distinct` plans either `search`, for short rows, or `floors`, `sweep` and `merge`. Both end in `graph/b`.
"""

from typing import NamedTuple

import numpy as np

from textcomb_workers.engine import partition
from textcomb_workers.engine.blobs import Key
from textcomb_workers.engine.stage import Stage, Unit, planned, rows_label, single
from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.pairs import methods, triangle
from textcomb_workers.pairs.best import ranked
from textcomb_workers.pairs.block import BLOCK_ROWS
from textcomb_workers.pairs.copies import collapse
from textcomb_workers.pairs.data import DISTINCT, GRAPH, MAP_NEIGHBOURS, Graph
from textcomb_workers.pairs.index import Index
from textcomb_workers.pairs.vectors import Vectors, arrange, order_terms
from textcomb_workers.weights.data import WEIGHTS

UNIT_COST = 1e9  # about a second
UNIT_KEYS = 1 << 20  # neighbours in a block of the graph


class Swept(NamedTuple):
    best: np.ndarray  # uint64[the unit's rows, k]: their heaps
    rows: np.ndarray  # the later rows that it has candidates for
    keys: np.ndarray  # uint64: those candidates


VECTORS = Key("vectors", Vectors)
INDEX = Key("pair_index", Index)
PLAN = Key("pair_plan", dict[str, list[partition.Range]])  # each stage's units, as ranges of the vectors
FLOORS = Key("floors", np.ndarray)  # uint64[a unit's rows]
SWEPT = Key("swept", Swept)


def _neighbours(unit: Unit) -> int:
    return max(unit.settings.neighbours, MAP_NEIGHBOURS)


def _save_graph(unit: Unit, best: np.ndarray) -> None:
    unit.save(GRAPH[unit.index], Graph(*ranked(best, unit.settings.measure)))


def prepare(unit: Unit) -> None:
    weights = unit.load(WEIGHTS)
    distinct = collapse(weights)
    vectors = arrange(weights, distinct.first, order_terms(weights), unit.settings.measure)
    unit.save(DISTINCT, distinct)
    unit.save(VECTORS, vectors)
    if not vectors.rows:
        _save_graph(unit, np.zeros((0, _neighbours(unit)), np.uint64))
        return
    index, row_cost = methods.choose(vectors, vectors, _neighbours(unit))
    if index is None:
        blocks = _blocks(unit, vectors, row_cost * triangle.SAMPLE_SHARE)
        ranges = partition.ranges(vectors.rows, unit.job.cores, unit.settings.partition)
        plan = {"floors": blocks, "sweep": partition.pieces(ranges, BLOCK_ROWS), "merge": blocks}
    else:
        unit.save(INDEX, index)
        plan = {"search": _blocks(unit, vectors, row_cost)}
    unit.save(PLAN, plan)
    edges = np.concatenate([[0], distinct.first[1:], [unit.job.rows]])
    for stage, pieces in plan.items():
        unit.plan(stage, [rows_label(edges[start], edges[stop]) for start, stop in pieces])


def _blocks(unit: Unit, vectors: Vectors, row_cost: float) -> list[partition.Range]:
    """Units for work that is done once per row."""
    ranges = partition.linear_ranges(vectors.rows, unit.job.cores, unit.settings.partition, vectors.starts)
    most = min(int(UNIT_COST / (row_cost + 1)), UNIT_KEYS // _neighbours(unit))
    return partition.pieces(ranges, max(most, BLOCK_ROWS))


def _piece(unit: Unit) -> tuple[Vectors, int, int]:
    start, stop = unit.load(PLAN)[unit.stage.name][unit.index]
    return Vectors(*map(frozen, unit.load(VECTORS))), start, stop


def _load_floors(unit: Unit) -> np.ndarray:
    return np.concatenate(unit.load_all(FLOORS, len(unit.load(PLAN)["floors"])))


def search(unit: Unit) -> None:
    (vectors, start, stop), index = _piece(unit), Index(*map(frozen, unit.load(INDEX)))
    rows = np.arange(start, stop)
    _save_graph(unit, methods.best_of_all(vectors, rows, vectors, index, _neighbours(unit), unit.check))


def guess_floors(unit: Unit) -> None:
    keys = triangle.guess_floors(*_piece(unit), _neighbours(unit), unit.check)
    unit.save(FLOORS[unit.index], keys)


def sweep(unit: Unit) -> None:
    best, (rows, keys) = triangle.meet_later(*_piece(unit), _load_floors(unit), _neighbours(unit), unit.check)
    unit.save(SWEPT[unit.index], Swept(best, rows, keys))


def merge(unit: Unit) -> None:
    vectors, start, stop = _piece(unit)
    heaps, offers = [], []
    for index, (first, _) in enumerate(unit.load(PLAN)["sweep"]):
        if first < stop:
            swept = unit.load(SWEPT[index])
            heaps.append(swept.best[max(start - first, 0) : stop - first])
            offers.append((swept.rows, swept.keys))
    best = np.concatenate(heaps)
    triangle.settle(vectors, start, best, _load_floors(unit), offers, unit.check)
    _save_graph(unit, best)


STAGES = (
    Stage("distinct", "pairs", prepare, single, reads=(WEIGHTS,)),
    Stage("search", "pairs", search, planned, reads=(PLAN, VECTORS, INDEX)),
    Stage("floors", "pairs", guess_floors, planned, reads=(PLAN, VECTORS)),
    Stage("sweep", "pairs", sweep, planned, reads=(PLAN, VECTORS, FLOORS)),
    Stage("merge", "pairs", merge, planned, reads=(PLAN, VECTORS, FLOORS, SWEPT)),
)
