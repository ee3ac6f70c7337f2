"""A block of rows, laid out so that another row's cosines with all of them can be bounded at once.

Each row is a *lane*. Its weights, over its length, are rounded up to integers, its *codes*: two bytes in
postings for the rare terms, and one byte in a dense table for the common ones.
"""

from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.jit import kernel
from textcomb_workers.numerics.lanes import aligned_zeros
from textcomb_workers.pairs.parts import Picked
from textcomb_workers.pairs.vectors import Vectors

BLOCK_ROWS = 4096
STRIP = 128  # lanes whose sums are in registers at once
RUN = 32  # postings that are copied at once; their arrays are padded for it
COMMON_SHARE = 0.02  # a term in more of the rows than this is cheaper in the table
MOST_COMMON = 8192
COMMON_SCALE, RARE_SCALE = 254, 1 << 16  # the code of a weight of 1, before it is rounded up


class Block(NamedTuple):
    vectors: Vectors
    rows: np.ndarray  # int32[lanes]: of `vectors`
    numbers: np.ndarray  # int32[lanes]: see `Picked`
    starts: np.ndarray  # uint32[rare terms + 2]: term t's postings are starts[t]:starts[t + 1]
    lanes: np.ndarray  # uint16[postings]
    codes: np.ndarray  # uint16[postings]
    table: np.ndarray  # uint8[strips / fold, common terms, STRIP]
    fold: int  # strips that share a strip of the table, which holds the greatest of their codes
    longest: float  # at least the Euclidean length of any lane of the table

    def folded(self) -> "Block":
        """With half the table, and so half the work, for a looser bound."""
        table = aligned_zeros(-(-len(self.table) // 2), *self.table.shape[1:], dtype=np.uint8)
        table[:], pairs = self.table[::2], len(self.table) // 2
        np.maximum(table[:pairs], self.table[1::2], out=table[:pairs])
        squares = np.einsum("stl,stl->sl", table, table, dtype=np.uint32)
        return self._replace(table=table, fold=2 * self.fold, longest=float(np.sqrt(squares.max() + 1)))


def rare_terms(vectors: Vectors) -> int:
    """How many terms go in postings. It never changes a score."""
    rare = int(np.searchsorted(vectors.shares, np.float32(COMMON_SHARE)))
    return max(rare, len(vectors.shares) - MOST_COMMON)


def make_block(picked: Picked) -> Block:
    vectors, rows, numbers = picked.vectors, frozen(picked.rows, np.int32), frozen(picked.numbers, np.int32)
    rare, entries = rare_terms(vectors), (vectors.indptr[rows + 1] - vectors.indptr[rows]).sum()
    starts, (lanes, codes) = np.zeros(rare + 2, np.uint32), np.zeros((2, entries + RUN), np.uint16)
    table = aligned_zeros(-(-len(rows) // STRIP), len(vectors.shares) - rare, STRIP, dtype=np.uint8)
    block = Block(vectors, rows, numbers, starts, lanes, codes, table, 1, 0.0)
    return block._replace(longest=_fill(block))


@kernel
def _fill(block: Block) -> float:
    """Returns `longest`."""
    vectors, starts, rare, greatest = block.vectors, block.starts, len(block.starts) - 2, 1
    for lane, row in enumerate(block.rows):
        scale, square = COMMON_SCALE / np.sqrt(2 * vectors.sizes[row]), 0
        for at in range(np.uint64(vectors.indptr[row]), np.uint64(vectors.indptr[row + 1])):
            term = vectors.terms[at]
            if term < rare:
                starts[term + 2] += 1
            else:
                code = int(vectors.weights[at] * scale) + 1
                block.table[lane // STRIP, np.uint64(term - rare), lane % STRIP] = code
                square += code * code
        greatest = max(greatest, square)
    for term in range(rare):
        starts[term + 2] += starts[term + 1]
    for lane, row in enumerate(block.rows):
        scale = RARE_SCALE / np.sqrt(2 * vectors.sizes[row])
        for at in range(np.uint64(vectors.indptr[row]), np.uint64(vectors.indptr[row + 1])):
            term = vectors.terms[at]
            if term >= rare:
                break
            posting = starts[term + 1]
            block.lanes[posting], starts[term + 1] = lane, posting + 1
            block.codes[posting] = min(int(vectors.weights[at] * scale) + 1, RARE_SCALE - 1)
    return float(np.sqrt(greatest))
