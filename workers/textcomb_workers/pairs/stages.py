"""From `weights` to the exact nearest neighbours of every distinct row.

`distinct` plans either `search`, for short rows, or `thresholds`, `sweep` and `merge`. Both end in `graph/b`.
"""

import numpy as np

from textcomb_workers.engine import partition
from textcomb_workers.engine.blobs import Key
from textcomb_workers.engine.stage import Stage, Unit, planned, rows_label, single
from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.pairs import methods
from textcomb_workers.pairs.copies import collapse
from textcomb_workers.pairs.data import DISTINCT, GRAPH, MAP_NEIGHBOURS, Graph
from textcomb_workers.pairs.search.index import InvertedIndex
from textcomb_workers.pairs.sweep import triangle
from textcomb_workers.pairs.sweep.block import BLOCK_ROWS
from textcomb_workers.pairs.top_k import ranked
from textcomb_workers.pairs.vectors import Vectors, arrange, order_terms
from textcomb_workers.weights.data import WEIGHTS

UNIT_COST = 1e9  # about a second
UNIT_KEYS = 1 << 20  # neighbours in a block of the graph


VECTORS = Key("vectors", Vectors)
INDEX = Key("pair_index", InvertedIndex)
PLAN = Key("pair_plan", dict[str, list[partition.Range]])  # each stage's units, as ranges of the vectors
THRESHOLDS = Key("thresholds", np.ndarray)  # uint64[a unit's rows]
SWEPT = Key("swept", triangle.Swept)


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
        plan = {"thresholds": blocks, "sweep": partition.pieces(ranges, BLOCK_ROWS), "merge": blocks}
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


def _load_thresholds(unit: Unit) -> np.ndarray:
    return np.concatenate(unit.load_all(THRESHOLDS, len(unit.load(PLAN)["thresholds"])))


def search(unit: Unit) -> None:
    (vectors, start, stop), index = _piece(unit), InvertedIndex(*map(frozen, unit.load(INDEX)))
    rows = np.arange(start, stop)
    _save_graph(unit, methods.best_of_all(vectors, rows, vectors, index, _neighbours(unit), unit.check))


def guess_thresholds(unit: Unit) -> None:
    keys = triangle.guess_thresholds(*_piece(unit), _neighbours(unit), unit.check)
    unit.save(THRESHOLDS[unit.index], keys)


def sweep(unit: Unit) -> None:
    swept = triangle.sweep_later(*_piece(unit), _load_thresholds(unit), _neighbours(unit), unit.check)
    unit.save(SWEPT[unit.index], swept)


def merge(unit: Unit) -> None:
    vectors, start, stop = _piece(unit)
    firsts = [first for first, _ in unit.load(PLAN)["sweep"] if first < stop]
    swept = unit.load_all(SWEPT, len(firsts))
    best = np.concatenate([swept[s].best[max(start - at, 0) : stop - at] for s, at in enumerate(firsts)])
    triangle.merge(vectors, start, best, _load_thresholds(unit), swept, unit.check)
    _save_graph(unit, best)


STAGES = (
    Stage("distinct", "pairs", prepare, single, reads=(WEIGHTS,)),
    Stage("search", "pairs", search, planned, reads=(PLAN, VECTORS, INDEX)),
    Stage("thresholds", "pairs", guess_thresholds, planned, reads=(PLAN, VECTORS)),
    Stage("sweep", "pairs", sweep, planned, reads=(PLAN, VECTORS, THRESHOLDS)),
    Stage("merge", "pairs", merge, planned, reads=(PLAN, VECTORS, THRESHOLDS, SWEPT)),
)
