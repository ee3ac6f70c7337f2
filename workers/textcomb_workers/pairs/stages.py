"""From `weights` to the exact nearest neighbours of every distinct row.

`choose method` plans either `index` and `search`, for short rows, or `thresholds`, `sweep` and `merge`. Both
end in `graph/b`. A sweep maps the vectors' parts where they lie. A search reads them at random, so for it
each machine joins them, as it does parts that are too small to be worth a load each.
"""

from itertools import pairwise

import numpy as np

from textcomb_workers.engine import partition
from textcomb_workers.engine.blobs import Key
from textcomb_workers.engine.partition import Range
from textcomb_workers.engine.stage import Stage, Unit, planned, rows_label, single
from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.pairs import methods, vector_stages
from textcomb_workers.pairs.data import GRAPH, GRAPH_BLOCKS, MAP_NEIGHBOURS, Graph
from textcomb_workers.pairs.parts import Parts
from textcomb_workers.pairs.search.index import InvertedIndex, TermRange, index_of_parts, longest_indexed
from textcomb_workers.pairs.sweep import triangle
from textcomb_workers.pairs.sweep.block import BLOCK_ROWS
from textcomb_workers.pairs.top_k import ranked
from textcomb_workers.pairs.vector_stages import FIRST, ORDER, SAMPLE, VECTORS, is_sampled
from textcomb_workers.pairs.vectors import TermOrder, Vectors
from textcomb_workers.spelling.correcting_stages import RANGES

UNIT_COST = 1e9  # about a second
UNIT_KEYS = 1 << 20  # neighbours in a block of the graph
# Each unit of the index reads all the vectors, so it must have enough to do; but it holds each posting's row.
FEWEST_POSTINGS, MOST_POSTINGS = 1_000_000, 6_000_000
# Each sweep sends a blob to each merge, so there are few merges unless the rows call for more.
FEWEST_MERGES, SPARE_MERGE_ROWS, MERGE_ROWS = 8, 1 << 13, 1 << 15
LEAST_PART_ENTRIES = 1 << 18  # 2 MB, of a mean part that a sweep takes by itself

IS_JOINED = Key("vectors_joined", bool)
INDEX = Key("pair_index", InvertedIndex)
INDEX_TERMS = Key("index_terms", list[TermRange])
PLAN = Key("pair_plan", dict[str, list[Range]])  # each stage's units, as ranges of the vectors
THRESHOLDS = Key("thresholds", np.ndarray)  # uint64[vectors]
CANDIDATES = Key("pair_candidates", triangle.Candidates)


def _neighbours(unit: Unit) -> int:
    return max(unit.settings.neighbours, MAP_NEIGHBOURS)


def _vectors(unit: Unit, key: Key[Vectors]) -> Vectors:
    return Vectors(*map(frozen, unit.load(key)))


def _save_graph(unit: Unit, best: np.ndarray) -> None:
    unit.save(GRAPH[unit.index], Graph(*ranked(best, unit.settings.measure)))


def choose_method(unit: Unit) -> None:
    first, order, k, cores = unit.load(FIRST), unit.load(ORDER), _neighbours(unit), unit.job.cores
    if not len(first):
        unit.save(GRAPH_BLOCKS, [(0, 0)])
        _save_graph(unit, np.zeros((0, k), np.uint64))
        return
    sample = _vectors(unit, SAMPLE)
    indexes, row_cost = methods.choose(sample, sample, k, len(first) / sample.rows)
    # Work that is done once for each row keeps the cores' ranges of the input.
    ends = np.searchsorted(first, np.array(unit.load(RANGES), np.int32)[:, 1])
    ranges = list(pairwise([0, *ends.tolist()]))
    if not indexes:
        merges = max(FEWEST_MERGES, len(first) // SPARE_MERGE_ROWS)
        merged = partition.linear_ranges(len(first), min(cores, merges), "balanced")
        blocks = partition.pieces(merged, min(MERGE_ROWS, max(UNIT_KEYS // k, BLOCK_ROWS)))
        plan = {
            "thresholds": partition.pieces(ranges, BLOCK_ROWS),
            "sweep": partition.pieces(
                partition.ranges(len(first), cores, unit.settings.partition), BLOCK_ROWS
            ),
            "merge": blocks,
        }
        unit.join(THRESHOLDS, len(plan["thresholds"]))
    else:
        plan = {"search": (blocks := partition.pieces(ranges, _unit_rows(row_cost, k)))}
        if is_sampled(order):
            _plan_index(unit, order)
        else:
            unit.save(INDEX[0], indexes[0])
            unit.save(INDEX_TERMS, [TermRange.whole(sample)])
    part_entries = order.counts.sum() * len(first) / order.rows / len(ranges)
    unit.save(IS_JOINED, is_joined := bool(indexes or part_entries < LEAST_PART_ENTRIES))
    if is_joined:
        unit.join(VECTORS, len(ranges))
    unit.save(PLAN, plan)
    unit.save(GRAPH_BLOCKS, blocks)
    for stage, pieces in plan.items():
        edges = [0, *first[[start for start, _ in pieces[1:]]].tolist(), unit.job.rows]
        note = ", longest first" * (stage == "sweep")
        unit.plan(stage, [rows_label(*rows) + note for rows in pairwise(edges)])


def _unit_rows(row_cost: float, k: int) -> int:
    return max(min(int(UNIT_COST / (row_cost + 1)), UNIT_KEYS // k), BLOCK_ROWS)


def _plan_index(unit: Unit, order: TermOrder) -> None:
    counts, work = order.counts, np.append(0, np.cumsum(order.counts))
    units = max(min(unit.job.cores, work[-1] // FEWEST_POSTINGS), -(-work[-1] // MOST_POSTINGS))
    ranges = partition.pieces(partition.linear_ranges(len(counts), units, "balanced", work), len(counts))
    longest = longest_indexed(work[-1] / order.rows)
    unit.save(
        INDEX_TERMS, [TermRange(low, high, int(work[high] - work[low]), longest) for low, high in ranges]
    )
    unit.plan("index", [f"terms {start + 1}-{stop}" for start, stop in ranges])


def index_terms(unit: Unit) -> None:
    terms = TermRange(*unit.load(INDEX_TERMS)[unit.index])
    parts = unit.each([VECTORS[part] for part in range(len(unit.load(RANGES)))])
    unit.save(INDEX[unit.index], index_of_parts(parts, _neighbours(unit), terms))


def _piece(unit: Unit) -> tuple[Parts, int, int]:
    start, stop = unit.load(PLAN)[unit.stage.name][unit.index]
    parts = [unit.load(VECTORS)] if unit.load(IS_JOINED) else unit.load_all(VECTORS, len(unit.load(RANGES)))
    return Parts(parts), start, stop


def search(unit: Unit) -> None:
    vectors, (start, stop) = _vectors(unit, VECTORS), unit.load(PLAN)["search"][unit.index]
    indexes = unit.load_all(INDEX, len(unit.load(INDEX_TERMS)))
    best = np.zeros((stop - start, _neighbours(unit)), np.uint64)
    methods.best_of_all(vectors, np.arange(start, stop), vectors, indexes, best, unit.check)
    _save_graph(unit, best)


def guess_thresholds(unit: Unit) -> None:
    unit.save(THRESHOLDS[unit.index], triangle.guess_thresholds(*_piece(unit), _neighbours(unit), unit.check))


def sweep(unit: Unit) -> None:
    (vectors, start, stop), ends = _piece(unit), np.array(unit.load(PLAN)["merge"], np.int32)[:, 1]
    found = triangle.sweep_later(vectors, start, stop, unit.load(THRESHOLDS), _neighbours(unit), unit.check)
    unit.send(CANDIDATES, found, np.searchsorted(ends, found.rows, "right"), len(ends))


def merge(unit: Unit) -> None:
    vectors, start, stop = _piece(unit)
    received = unit.receive(CANDIDATES, len(unit.load(PLAN)["sweep"]))
    thresholds = unit.load(THRESHOLDS)[start:stop]
    _save_graph(unit, triangle.merge(vectors, start, thresholds, received, _neighbours(unit), unit.check))


_SWEPT = PLAN, VECTORS, IS_JOINED, RANGES
STAGES = (
    *vector_stages.STAGES,
    Stage("choose method", "pairs", choose_method, single, reads=(FIRST, ORDER, SAMPLE, RANGES)),
    Stage("index", "pairs", index_terms, planned, reads=(INDEX_TERMS, VECTORS, RANGES), work=20),
    Stage("search", "pairs", search, planned, reads=(PLAN, VECTORS, INDEX, INDEX_TERMS), work=500),
    Stage("thresholds", "pairs", guess_thresholds, planned, reads=_SWEPT, work=85),
    Stage("sweep", "pairs", sweep, planned, reads=(*_SWEPT, THRESHOLDS), work=500, falling=True),
    Stage("merge", "pairs", merge, planned, reads=(*_SWEPT, THRESHOLDS, CANDIDATES), work=40),
)
