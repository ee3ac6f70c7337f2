"""Scores every pair between a block of rows and a stream of rows.

The block's rows are the lanes of vector registers. Its common terms lie in a dense table, so a streamed row's
common term costs one multiply-add for many lanes; its rare terms lie in postings, and cost one for each lane
that holds them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from textcomb_workers.kernels.jit import kernel
from textcomb_workers.kernels.pairs.best import bar_of, key_of, pair_score, replace_least
from textcomb_workers.kernels.pairs.lanes import aligned_zeros, least, load, lowest_bit, store, zeros
from textcomb_workers.kernels.pairs.vectors import Vectors, frozen

STRIP = 64  # lanes that are summed in registers at once
BATCH = 32  # streamed rows that share a strip of the table while it is in the cache
BLOCK_ROWS = 2048
TABLE_BYTES = 32 << 20
COMMON_SHARE = 0.04  # a term in more of the rows than this is cheaper in the table
STREAM_ROWS = 1 << 17  # between returns to Python
CLOSED = np.uint64(0x7E000000 << 32)  # a key that no pair beats

Offers = tuple[np.ndarray, np.ndarray]  # rows (int32), and a key for each


class Block(NamedTuple):
    rows: np.ndarray  # int32[lanes]
    sizes: np.ndarray  # float32[lanes, padded to whole strips]
    table: np.ndarray  # float32[strips, common terms, STRIP]
    starts: np.ndarray  # uint32[rare terms + 2]: term t's postings are starts[t]:starts[t + 1]
    lanes: np.ndarray  # uint16[postings]
    weights: np.ndarray  # float32[postings]


def block_rows(vectors: Vectors) -> int:
    """The most rows that one block may hold."""
    return min(BLOCK_ROWS, TABLE_BYTES // (4 * max(common_terms(vectors), 1)))


def common_terms(vectors: Vectors) -> int:
    """How many terms go in the table. It never changes a score."""
    rare = int(np.searchsorted(vectors.shares, np.float32(COMMON_SHARE)))
    return min(len(vectors.shares) - rare, TABLE_BYTES // (4 * 4 * STRIP))


def make_block(vectors: Vectors, rows: np.ndarray) -> Block:
    common = common_terms(vectors)
    strips = -(-len(rows) // STRIP)
    sizes = aligned_zeros(strips * STRIP)
    sizes[:] = 1
    sizes[: len(rows)] = vectors.sizes[rows]
    entries = int((vectors.starts[rows + 1] - vectors.starts[rows]).sum())
    block = Block(
        frozen(rows, np.int32),
        sizes,
        aligned_zeros(strips, common, STRIP),
        np.zeros(len(vectors.shares) - common + 2, np.uint32),
        np.empty(entries, np.uint16),
        np.empty(entries, np.float32),
    )
    _fill(vectors, block)
    return block


def sweep(
    block: Block, best: np.ndarray, vectors: Vectors, stream: np.ndarray, floors: np.ndarray | None, own: bool
) -> Iterator[Offers]:
    """Bring the rows `stream` of `vectors` into `best`, the heaps of the block's rows.

    With `own`, the block is of these same vectors, and no row meets itself. With `floors`, a key for each
    vector, a row meets only later rows, and the pairs that beat a streamed row's floor are yielded as offers
    to it. Something is yielded at least once a second or so.
    """
    width = len(block.sizes)
    sums, bars = aligned_zeros(BATCH, width + 16), aligned_zeros(width)  # the 16 spreads rows over cache sets
    room = 1 if floors is None else 4 * BATCH * width
    floors = frozen(np.empty(0, np.uint64) if floors is None else floors)
    stream, scratch = frozen(stream, np.int32), np.empty(BATCH, np.uint64)
    rows, keys = np.empty(room, np.int32), np.empty(room, np.uint64)
    while len(stream):
        head = stream[:STREAM_ROWS]
        done, offers = _sweep(block, best, vectors, head, floors, own, sums, bars, scratch, rows, keys)
        yield rows[:offers].copy(), keys[:offers].copy()
        stream = stream[done:]


@kernel
def _fill(vectors: Vectors, block: Block) -> None:
    starts, rare = block.starts, len(block.starts) - 2
    for lane, row in enumerate(block.rows):
        for at in range(vectors.starts[row], vectors.starts[row + 1]):
            term = vectors.terms[at]
            if term < rare:
                starts[term + 2] += 1
            else:
                block.table[lane // STRIP, term - rare, lane % STRIP] = vectors.weights[at]
    for term in range(rare):
        starts[term + 2] += starts[term + 1]
    for lane, row in enumerate(block.rows):
        for at in range(vectors.starts[row], vectors.starts[row + 1]):
            term = vectors.terms[at]
            if term >= rare:
                break
            block.lanes[starts[term + 1]], block.weights[starts[term + 1]] = lane, vectors.weights[at]
            starts[term + 1] += 1


@kernel
def _sweep(
    block: Block,
    best: np.ndarray,
    vectors: Vectors,
    stream: np.ndarray,
    floors: np.ndarray,
    own: bool,
    sums: np.ndarray,
    bars: np.ndarray,
    commons: np.ndarray,
    offer_rows: np.ndarray,
    offer_keys: np.ndarray,
) -> tuple[int, int]:
    """Returns the streamed rows that are done and the offers made, when the stream or the room runs out."""
    rows, sizes, table, starts, lanes, lane_weights = block
    terms, weights = vectors.terms, vectors.weights
    rare, halved, one = len(starts) - 2, len(floors) > 0, np.uint64(1)
    for lane in range(len(bars)):
        bars[lane] = bar_of(best[lane, 0] if lane < len(rows) else CLOSED)
    offers = 0
    for first in range(0, len(stream), BATCH):
        if halved and offers + BATCH * len(rows) > len(offer_rows):
            return first, offers
        batch = min(BATCH, len(stream) - first)

        for slot in range(batch):
            row = stream[first + slot]
            at, stop = np.uint64(vectors.starts[row]), np.uint64(vectors.starts[row + 1])
            while at < stop and terms[at] < rare:
                weight = weights[at]
                for posting in range(np.uint64(starts[terms[at]]), np.uint64(starts[terms[at] + one])):
                    sums[slot, lanes[posting]] += lane_weights[posting] * weight
                at += one
            commons[slot] = at

        for strip in range(len(table)):
            left = strip * STRIP
            origin = (strip * table.shape[1] - rare) * STRIP
            for slot in range(batch):
                row, here = stream[first + slot], slot * sums.shape[1] + left
                products = load(sums, here, STRIP)
                store(sums, here, zeros(STRIP))
                if halved and rows[left] >= row:
                    continue
                for at in range(commons[slot], np.uint64(vectors.starts[row + 1])):
                    products = products + load(table, origin + terms[at] * STRIP, STRIP) * weights[at]

                floor, size = floors[row] if halved else CLOSED, vectors.sizes[row]
                bar = least(load(bars, left, STRIP), bar_of(floor))
                passed = products >= bar * (load(sizes, left, STRIP) + size)
                if not passed:
                    continue
                store(sums, here, products)
                while passed:
                    lane = left + lowest_bit(passed)
                    passed &= passed - one
                    if (own and rows[lane] == row) or (halved and rows[lane] > row) or not sums[slot, lane]:
                        continue
                    score = pair_score(sums[slot, lane], sizes[lane] + size)
                    if key_of(score, row) > best[lane, 0]:
                        replace_least(best, lane, key_of(score, row))
                        bars[lane] = bar_of(best[lane, 0])
                    offer_rows[offers], offer_keys[offers] = row, key_of(score, rows[lane])
                    offers += offer_keys[offers] > floor
                store(sums, here, zeros(STRIP))
    return len(stream), offers
