"""The blocks of distinct texts that the map's units work on.

Sums of floats depend on where they are cut, so the blocks follow the corpus alone, never the cores.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.embeddings.data import EMBEDDINGS, embeddings_of
from textcomb_workers.engine.blobs import Key, concatenated
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Stage, Unit, planned, rows_label, single
from textcomb_workers.map.clustering import vectors
from textcomb_workers.map.clustering.learning import Clustered
from textcomb_workers.map.data import CLASSIFIER
from textcomb_workers.map.place import own_vectors
from textcomb_workers.pairs.data import DISTINCT, GRAPH, GRAPH_BLOCKS, MAP_NEIGHBOURS, Graph
from textcomb_workers.weights import ranges

BLOCK_WORK = 1_500_000  # weights
TEXT_WORK = 20  # what a text costs, besides its weights
MOST_BLOCKS = 64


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
TEXTS = (DISTINCT, *ranges.READS, *EMBEDDINGS, CLUSTERED, CLASSIFIER)  # what `Block.of` reads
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
        rows, all_drawn = unit.load(DISTINCT).first[start:stop], unit.load(BLOCKS).drawn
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
    count = min(1 + int(texts * (weights_per_text + TEXT_WORK) / BLOCK_WORK), MOST_BLOCKS, texts)
    return [texts * block // count for block in range(count + 1)]


def range_of(unit: Unit) -> tuple[int, int]:
    start, stop = unit.load(BLOCKS).starts[unit.index : unit.index + 2]
    return start, stop


def graph_of(unit: Unit, start: int, stop: int) -> Graph:
    """The neighbours that the map uses, of a range of distinct texts."""
    return concatenated(
        [
            Graph(
                *(
                    table[max(start - first, 0) : stop - first, :MAP_NEIGHBOURS]
                    for table in unit.load(GRAPH[at])
                )
            )
            for at, (first, end) in enumerate(unit.load(GRAPH_BLOCKS))
            if first < stop and start < end
        ]
    )


def labels_of(first_rows: np.ndarray, job: Job) -> list[str]:
    edges = [0, *first_rows[1:].tolist(), job.rows]
    return list(map(rows_label, edges, edges[1:]))


def single_stage(name: str, run: Callable[[Unit], None], *reads: Key, work: float = 1) -> Stage:
    return Stage(name, "map", run, _if_batch, (BLOCKS, *reads), work)


def planned_stage(name: str, run: Callable[[Unit], None], *reads: Key, work: float = 4) -> Stage:
    return Stage(name, "map", run, planned, (BLOCKS, *reads), work)


def _if_batch(job: Job) -> list[str]:
    return single(job) if job.settings.trainer == "batch" else []
