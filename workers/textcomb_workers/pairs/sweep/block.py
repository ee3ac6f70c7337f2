"""A block of rows, laid out so that `sweep` can compare another row with all of them at once.

Each row is a *lane*. Rare terms lie in postings. Common terms lie in two dense tables: one of the weights,
and one of one-byte *codes*, small enough for the first cache, which give an upper bound.
"""

from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.jit import kernel
from textcomb_workers.numerics.lanes import CODES, aligned_zeros
from textcomb_workers.pairs.vectors import Vectors

BLOCK_ROWS = 2048
STRIP = CODES  # lanes that are bounded at once
PART = 16  # lanes that are scored at once
RUN = 32  # postings that are copied at once; their arrays are padded for it
COMMON_SHARE = 0.04  # a term in more of the rows than this is cheaper in the tables
MOST_COMMON = 8192  # with more, the rounding up of codes could overflow a 16-bit sum


class Block(NamedTuple):
    rows: np.ndarray  # int32[lanes]
    sizes: np.ndarray  # float32[lanes, padded to whole strips]
    lengths: np.ndarray  # float32, alike: sqrt(2 * size), or 0 without common terms
    table: np.ndarray  # float32[parts, common terms, PART]
    codes: np.ndarray  # uint8[strips, common terms, STRIP]: weight / length, in 255ths, rounded up
    starts: np.ndarray  # uint32[rare terms + 2]: term t's postings are starts[t]:starts[t + 1]
    lanes: np.ndarray  # uint16[postings]
    weights: np.ndarray  # float32[postings]


def rare_terms(vectors: Vectors) -> int:
    """How many terms go in postings. It never changes a score."""
    rare = int(np.searchsorted(vectors.shares, np.float32(COMMON_SHARE)))
    return max(rare, len(vectors.shares) - MOST_COMMON)


def make_block(vectors: Vectors, rows: np.ndarray) -> Block:
    """A block of at most BLOCK_ROWS rows."""
    rare, strips = rare_terms(vectors), -(-len(rows) // STRIP)
    common, entries = len(vectors.shares) - rare, (vectors.indptr[rows + 1] - vectors.indptr[rows]).sum()
    sizes, lengths = aligned_zeros(2, strips * STRIP)
    sizes[: len(rows)], sizes[len(rows) :] = vectors.sizes[rows], 1
    block = Block(
        frozen(rows, np.int32),
        sizes,
        lengths,
        aligned_zeros(strips * STRIP // PART, common, PART),
        aligned_zeros(strips, common, STRIP, dtype=np.uint8),
        np.zeros(rare + 2, np.uint32),
        np.zeros(entries + RUN, np.uint16),
        np.zeros(entries + RUN, np.float32),
    )
    _fill(vectors, block)
    return block


@kernel
def _fill(vectors: Vectors, block: Block) -> None:
    starts, rare = block.starts, len(block.starts) - 2
    for lane, row in enumerate(block.rows):
        length = np.sqrt(2 * vectors.sizes[row])
        byte = lane % (STRIP // 2) * 2 + lane % STRIP // (STRIP // 2)  # as `add_codes` reads them
        for at in range(vectors.indptr[row], vectors.indptr[row + 1]):
            term, weight = vectors.terms[at], vectors.weights[at]
            if term < rare:
                starts[term + 2] += 1
            else:
                block.lengths[lane] = length
                block.table[lane // PART, term - rare, lane % PART] = weight
                block.codes[lane // STRIP, term - rare, byte] = min(int(weight * (255 / length)) + 1, 255)
    for term in range(rare):
        starts[term + 2] += starts[term + 1]
    for lane, row in enumerate(block.rows):
        for at in range(vectors.indptr[row], vectors.indptr[row + 1]):
            term = vectors.terms[at]
            if term >= rare:
                break
            block.lanes[starts[term + 1]], block.weights[starts[term + 1]] = lane, vectors.weights[at]
            starts[term + 1] += 1
