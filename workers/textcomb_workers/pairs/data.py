"""The neighbour graph, and the pairs of `--all-pairs`."""

from typing import NamedTuple

import numpy as np

from textcomb_workers.engine.blobs import Key
from textcomb_workers.engine.partition import Range

MAP_NEIGHBOURS = 15  # what the map needs, however few the user asks for
MOST_PAIRS = 50_000_000  # of --all-pairs: 600 MB as arrays


class Distinct(NamedTuple):
    """Rows with identical weights are one distinct vector."""

    of_row: np.ndarray  # int32[rows]: each row's vector, or -1 without terms
    first: np.ndarray  # int32[vectors], ascending: each vector's first row


class Graph(NamedTuple):
    """The nearest distinct vectors of a block of distinct vectors, best first."""

    neighbours: np.ndarray  # int32[vectors, k]; -1 pads
    scores: np.ndarray  # float32[vectors, k]


class Listed(NamedTuple):
    """Pairs of input rows, in order, each with `row` < `other`."""

    row: np.ndarray  # int32[pairs]
    other: np.ndarray  # int32[pairs]
    score: np.ndarray  # float32[pairs]


DISTINCT = Key("distinct", Distinct)
FIRST = Key("first_rows", np.ndarray)  # as in `Distinct`, for units that need no more of it
GRAPH = Key("graph", Graph)
GRAPH_BLOCKS = Key("graph_blocks", list[Range])  # the distinct vectors of each block
LISTED = Key("listed", Listed)
