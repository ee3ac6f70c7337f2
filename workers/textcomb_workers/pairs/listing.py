"""Every pair of rows that scores at least a threshold."""

from collections.abc import Iterator

import numpy as np

from textcomb_workers.pairs.sweep.block import make_block
from textcomb_workers.pairs.sweep.scan import UNBEATABLE, sweep
from textcomb_workers.pairs.top_k import decode, encode, in_measure
from textcomb_workers.pairs.vectors import Vectors

Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]  # row and other (int32), score (float32)


def pairs_above(
    vectors: Vectors, of_row: np.ndarray, lanes: np.ndarray, stream: np.ndarray, least: float, measure: str
) -> Iterator[Pairs]:
    """Pairs of a row in `lanes` (one block) and a later row in `stream`, scoring `least` or more but not 0.

    Both hold input rows, ascending, and `vectors` has one for every input row. Copies score 1.
    """
    # The sweep aims a little low: Jaccard is rounded again, and a long row's product with its copy is not 1.
    aim = 0.999 * (2 * least / (1 + least) if measure == "jaccard" else least)
    thresholds = np.full(vectors.rows, encode(np.array([aim], np.float32), np.array([-1]))[0])
    block, no_heaps = make_block(vectors, lanes), np.full((len(lanes), 1), UNBEATABLE)
    for others, keys in sweep(block, no_heaps, vectors, stream, thresholds, own=True):
        rows, scores = decode(keys)
        scores = np.where(of_row[rows] == of_row[others], np.float32(1), in_measure(scores, measure))
        kept = scores >= np.float32(least)
        yield rows[kept], others[kept], scores[kept]


def with_zeros(pairs: Pairs, start: int, stop: int, rows: int) -> Pairs:
    """All pairs of rows start:stop with later rows, in order; those not given score 0."""
    later = rows - 1 - np.arange(start, stop)
    row = np.repeat(np.arange(start, stop, dtype=np.int32), later)
    offsets = np.cumsum(later) - rows  # a pair's place is its row's offset plus its other row
    scores = np.zeros(len(row), np.float32)
    scores[offsets[pairs[0] - start] + pairs[1]] = pairs[2]
    return row, (np.arange(len(row)) - offsets[row - start]).astype(np.int32), scores
