"""From `weights` to the exact nearest neighbours of every distinct row.

`distinct` plans either `search`, for short rows, or `floors`, `sweep` and `merge`. Both end in `graph/b`.
"""

import numpy as np

from textcomb_workers.engine import partition
from textcomb_workers.engine.stage import Blob, Stage, Unit, planned, rows_label, single
from textcomb_workers.pairs import methods, triangle
from textcomb_workers.pairs.best import ranked
from textcomb_workers.pairs.block import BLOCK_ROWS
from textcomb_workers.pairs.copies import collapse
from textcomb_workers.pairs.index import Index
from textcomb_workers.pairs.vectors import Vectors, arrange, order_terms

MAP_NEIGHBOURS = 15  # what the map needs, however few the user asks for
UNIT_COST = 1e9  # about a second
UNIT_KEYS = 1 << 20  # neighbours in a block of the graph


def load_graph(unit: Unit) -> tuple[np.ndarray, np.ndarray]:
    """Neighbours (int32[D, K], -1 pads) and scores (float32[D, K]) of the distinct vectors."""
    blocks: list[Blob] = []
    missing = len(unit.load("distinct")["first"])
    while missing or not blocks:
        blocks.append(unit.load(f"graph/{len(blocks)}"))
        missing -= len(blocks[-1]["scores"])
    neighbours, scores = (np.concatenate([b[name] for b in blocks]) for name in ("neighbours", "scores"))
    return neighbours, scores


def _neighbours(unit: Unit) -> int:
    return max(unit.settings.neighbours, MAP_NEIGHBOURS)


def _save_graph(unit: Unit, best: np.ndarray) -> None:
    neighbours, scores = ranked(best, unit.settings.measure)
    unit.save(f"graph/{unit.index}", neighbours=neighbours, scores=scores)


def prepare(unit: Unit) -> None:
    weights = unit.load("weights")
    distinct = collapse(weights)
    vectors = arrange(weights, distinct["first"], order_terms(weights), unit.settings.measure)
    unit.save("distinct", **distinct)
    unit.save("vectors", **vectors._asdict())
    if not vectors.rows:
        _save_graph(unit, np.zeros((0, _neighbours(unit)), np.uint64))
        return
    index, row_cost = methods.choose(vectors, vectors, _neighbours(unit))
    if index is None:
        blocks = _blocks(unit, vectors, row_cost * triangle.SAMPLE_SHARE)
        ranges = partition.ranges(vectors.rows, unit.job.cores, unit.settings.partition)
        plan = {"floors": blocks, "sweep": partition.pieces(ranges, BLOCK_ROWS), "merge": blocks}
    else:
        unit.save("pair_index", **index._asdict())
        plan = {"search": _blocks(unit, vectors, row_cost)}
    unit.save("pair_plan", **plan)
    edges = np.concatenate([[0], distinct["first"][1:], [unit.job.rows]])
    for stage, pieces in plan.items():
        unit.plan(stage, [rows_label(edges[start], edges[stop]) for start, stop in pieces])


def _blocks(unit: Unit, vectors: Vectors, row_cost: float) -> list[partition.Range]:
    """Units for work that is done once per row."""
    ranges = partition.linear_ranges(vectors.rows, unit.job.cores, unit.settings.partition, vectors.starts)
    most = min(int(UNIT_COST / (row_cost + 1)), UNIT_KEYS // _neighbours(unit))
    return partition.pieces(ranges, max(most, BLOCK_ROWS))


def _piece(unit: Unit) -> tuple[Vectors, int, int]:
    start, stop = unit.load("pair_plan")[unit.stage.name][unit.index]
    return Vectors.of(unit.load("vectors")), start, stop


def _load_floors(unit: Unit) -> np.ndarray:
    blocks = len(unit.load("pair_plan")["floors"])
    return np.concatenate([unit.load(f"floors/{block}")["keys"] for block in range(blocks)])


def search(unit: Unit) -> None:
    (vectors, start, stop), index = _piece(unit), Index.of(unit.load("pair_index"))
    rows = np.arange(start, stop)
    _save_graph(unit, methods.best_of_all(vectors, rows, vectors, index, _neighbours(unit), unit.check))


def guess_floors(unit: Unit) -> None:
    keys = triangle.guess_floors(*_piece(unit), _neighbours(unit), unit.check)
    unit.save(f"floors/{unit.index}", keys=keys)


def sweep(unit: Unit) -> None:
    best, (rows, keys) = triangle.meet_later(*_piece(unit), _load_floors(unit), _neighbours(unit), unit.check)
    unit.save(f"swept/{unit.index}", best=best, rows=rows, keys=keys)


def merge(unit: Unit) -> None:
    vectors, start, stop = _piece(unit)
    heaps, offers = [], []
    for index, (first, _) in enumerate(unit.load("pair_plan")["sweep"]):
        if first < stop:
            swept = unit.load(f"swept/{index}")
            heaps.append(swept["best"][max(start - first, 0) : stop - first])
            offers.append((swept["rows"], swept["keys"]))
    best = np.concatenate(heaps)
    triangle.settle(vectors, start, best, _load_floors(unit), offers, unit.check)
    _save_graph(unit, best)


STAGES = (
    Stage("distinct", "pairs", prepare, single, reads=("weights",)),
    Stage("search", "pairs", search, planned, reads=("pair_plan", "vectors", "pair_index")),
    Stage("floors", "pairs", guess_floors, planned, reads=("pair_plan", "vectors")),
    Stage("sweep", "pairs", sweep, planned, reads=("pair_plan", "vectors", "floors")),
    Stage("merge", "pairs", merge, planned, reads=("pair_plan", "vectors", "floors", "swept")),
)
