"""The blocks of distinct texts that the map's units work on.

Sums of floats depend on where they are cut, so the blocks follow the corpus alone, never the cores.
"""

from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.embeddings.data import EMBEDDINGS, embeddings_of
from textcomb_workers.engine.blobs import Blob, Key, concatenated
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.partition import Range, root_runs
from textcomb_workers.engine.stage import Stage, Unit, planned, rows_label, single
from textcomb_workers.map.clustering import vectors
from textcomb_workers.map.clustering.learning import Clustered
from textcomb_workers.map.data import CLASSIFIER
from textcomb_workers.map.place import own_vectors
from textcomb_workers.pairs.data import FIRST, GRAPH, GRAPH_BLOCKS, MAP_NEIGHBOURS, Graph
from textcomb_workers.weights import ranges

BLOCK_WORK = 1_500_000  # weights
TEXT_WORK = 20  # what a text costs, besides its weights
ENOUGH_BLOCKS, MOST_GROWTH = 64, 4  # past so many, blocks first grow this many times, as each has fixed costs


class Blocks(NamedTuple):
    starts: list[int]  # each block's first distinct text, then their number
    labels: list[str]  # of their units
    drawn: np.ndarray  # ascending: the distinct texts that the clusters are learned from
    terms: np.ndarray  # int32[t]: the columns of the weights that the fine groups are learned from

    @property
    def size(self) -> int:
        return len(self.labels)


BLOCKS = Key("map_blocks", Blocks)
CLUSTERED = Key("clustered", Clustered)
TEXTS = (FIRST, *ranges.READS, *EMBEDDINGS, CLUSTERED, CLASSIFIER)  # what `Block.of` reads
GRAPH_READS = (GRAPH, GRAPH_BLOCKS)  # and `graph_of`


class Block(NamedTuple):
    weights: csr_array
    own: vectors.TextVectors
    free: np.ndarray  # bool[n]: the texts that the clusters were not learned from
    plain: csr_array | None  # the weights of the classifier's terms; None if no text is free
    drawn: slice  # the rows of CLUSTERED that are in this block

    @classmethod
    def of(cls, unit: Unit) -> "Block":
        (start, stop), space, clustered = range_of(unit), unit.load(CLASSIFIER).space, unit.load(CLUSTERED)
        rows, all_drawn = unit.load(FIRST)[start:stop], unit.load(BLOCKS).drawn
        weights, drawn = ranges.weights_of(unit, rows), slice(*np.searchsorted(all_drawn, (start, stop)))
        free = np.ones(len(rows), bool)
        free[all_drawn[drawn] - start] = False
        meaning = vectors.meanings(embeddings_of(unit, rows, weights), space.projection)
        if not free.any():
            own = vectors.TextVectors(
                clustered.own[drawn].astype(np.float32), clustered.strength[drawn], meaning
            )
            return cls(weights, own, free, None, drawn)
        plain = vectors.narrowed(weights, space.terms)
        own = own_vectors(space, plain, meaning)
        own.vectors[~free], own.strength[~free] = clustered.own[drawn], clustered.strength[drawn]
        return cls(weights, own, free, plain, drawn)


def block_starts(texts: int, weights_per_text: float) -> list[int]:
    count = 1 + int(texts * (weights_per_text + TEXT_WORK) / BLOCK_WORK)
    count = min(count, max(ENOUGH_BLOCKS, count // MOST_GROWTH), texts)
    return [texts * block // count for block in range(count + 1)]


def range_of(unit: Unit) -> tuple[int, int]:
    start, stop = unit.load(BLOCKS).starts[unit.index : unit.index + 2]
    return start, stop


def graph_of(unit: Unit, start: int, stop: int) -> Graph:
    """The neighbours that the map uses, of a range of distinct texts."""
    parts = []
    for block, (first, end) in enumerate(unit.load(GRAPH_BLOCKS)):
        if first < stop and start < end:
            rows = slice(max(start - first, 0), stop - first)
            parts.append(Graph(*(table[rows, :MAP_NEIGHBOURS] for table in unit.load(GRAPH[block]))))
    return concatenated(parts)


def labels_of(first_rows: np.ndarray, job: Job) -> list[str]:
    edges = [0, *first_rows[1:].tolist(), job.rows]
    return list(map(rows_label, edges, edges[1:]))


def single_stage(name: str, run: Callable[[Unit], None], *reads: Key, work: float = 1) -> Stage:
    return Stage(name, "map", run, _if_batch, (BLOCKS, *reads), work)


def planned_stage(name: str, run: Callable[[Unit], None], *reads: Key, work: float = 4) -> Stage:
    return Stage(name, "map", run, planned, (BLOCKS, *reads), work)


class Sum(Generic[Blob]):
    """Totals that each block saves, and that one unit needs for all of them.

    Where there are many blocks, a stage in between adds up runs of about the root of their number.
    """

    def __init__(self, name: str, kind: type[Blob], add: Callable[[Iterator[Blob]], Blob]) -> None:
        self._blocks, self._runs, self._add = Key(name, kind), Key(f"{name}_runs", kind), add
        self.reads = self._blocks, self._runs
        self.stage = planned_stage(f"add {name}".replace("_", " "), self._add_run, self._blocks, work=0.5)

    def save(self, unit: Unit, totals: Blob) -> None:
        unit.save(self._blocks[unit.index], totals)
        if not unit.index:
            unit.plan(self.stage.name, [f"blocks {start + 1}-{stop}" for start, stop in _runs(unit)])

    def parts(self, unit: Unit) -> Iterator[Blob]:
        """What is left to add up."""
        key, count = (
            (self._runs, len(runs)) if (runs := _runs(unit)) else (self._blocks, unit.load(BLOCKS).size)
        )
        return unit.each([key[part] for part in range(count)])

    def _add_run(self, unit: Unit) -> None:
        blocks = unit.each([self._blocks[block] for block in range(*_runs(unit)[unit.index])])
        unit.save(self._runs[unit.index], self._add(blocks))


def _runs(unit: Unit) -> list[Range]:
    return root_runs(unit.load(BLOCKS).size)


def _if_batch(job: Job) -> list[str]:
    return single(job) if job.settings.trainer == "batch" else []
