"""Meets every pair between a block of rows and a stream of rows.

For each streamed row:

1. Its rare terms add their exact products to the lanes that hold them.
2. Its common terms bound the rest of each product, a strip of lanes at a time, in 16-bit integers.
3. Only where the bound reaches what either row needs do the common terms add their exact products.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from textcomb_workers.kernels.jit import inline, kernel
from textcomb_workers.kernels.pairs.best import bar_of, key_of, pair_score, replace_least
from textcomb_workers.kernels.pairs.block import PART, STRIP, Block
from textcomb_workers.kernels.pairs.lanes import (
    add_codes,
    aligned_zeros,
    as_floats,
    empty_tally,
    least,
    load,
    lowest_bit,
    store,
    zeros,
)
from textcomb_workers.kernels.pairs.vectors import Vectors, frozen

BATCH = 128  # streamed rows that share a strip's codes while they are in the cache
GROUP = 4  # common terms in a turn of the innermost loop
WHOLE = 1 << 15  # the tally of two rows that point the same way
STREAM_ENTRIES = 1 << 24  # about a second's work
CLOSED = np.uint64(0x7E000000 << 32)  # a key that no pair beats

Offers = tuple[np.ndarray, np.ndarray]  # rows (int32), and a key for each


class Scratch(NamedTuple):
    bars: np.ndarray  # float32[lanes]: `bar_of` each lane's least key
    sums: np.ndarray  # float32[BATCH, lanes]: products so far
    commons: np.ndarray  # uint64[BATCH]: each row's first common entry
    steps: np.ndarray  # uint32: for each common entry, its offset in a strip's codes and its factor
    first_steps: np.ndarray  # uint64[BATCH]
    offer_rows: np.ndarray
    offer_keys: np.ndarray


def sweep(
    block: Block, best: np.ndarray, vectors: Vectors, stream: np.ndarray, floors: np.ndarray | None, own: bool
) -> Iterator[Offers]:
    """Bring the rows `stream` of `vectors` into `best`, the heaps of the block's rows.

    With `own`, the block is of these same vectors, and no row meets itself. With `floors`, a key for each
    vector, a lane meets only later rows, and the pairs that beat a streamed row's floor are yielded as offers
    to it. Something is yielded about once a second.
    """
    width = len(block.sizes)
    room = 1 if floors is None else 2 * BATCH * width
    scratch = Scratch(
        aligned_zeros(width),
        aligned_zeros(BATCH, width + PART),  # the spare part spreads the rows over the cache's sets
        np.empty(BATCH, np.uint64),
        np.empty(2 * BATCH * (block.codes.shape[1] + 2 * GROUP), np.uint32),
        np.empty(BATCH, np.uint64),
        np.empty(room, np.int32),
        np.empty(room, np.uint64),
    )
    floors, stream = frozen(np.empty(0, np.uint64) if floors is None else floors), frozen(stream, np.int32)
    most = STREAM_ENTRIES * vectors.rows // (len(vectors.terms) + 1) + BATCH
    while len(stream):
        done, offers = _sweep(block, best, vectors, stream[:most], floors, own, scratch)
        yield scratch.offer_rows[:offers].copy(), scratch.offer_keys[:offers].copy()
        stream = stream[done:]


@inline
def _add_rare(block: Block, vectors: Vectors, row: int, sums: np.ndarray, slot: int) -> np.uint64:
    """Returns the row's first common entry."""
    at, stop, one = np.uint64(vectors.starts[row]), np.uint64(vectors.starts[row + 1]), np.uint64(1)
    while at < stop and vectors.terms[at] < len(block.starts) - 2:
        term, weight = vectors.terms[at], vectors.weights[at]
        for posting in range(np.uint64(block.starts[term]), np.uint64(block.starts[term + one])):
            sums[slot, block.lanes[posting]] += block.weights[posting] * weight
        at += one
    return at


@inline
def _list_steps(vectors: Vectors, row: int, common: np.uint64, rare: int, steps: np.ndarray, at: int) -> int:
    """Write the row's steps from `at`, in whole groups and then a group of zeros. Returns where they end."""
    scale = np.float32(WHOLE * 256 / 255 / np.sqrt(2 * vectors.sizes[row]))
    for entry in range(common, np.uint64(vectors.starts[row + 1])):
        steps[at] = (vectors.terms[entry] - rare) * STRIP
        steps[at + 1] = (np.uint32(vectors.weights[entry] * scale) + 1) * 0x10001
        at += 2
    for spare in range(4 * GROUP):
        steps[at + spare] = 0
    return at + -at % (2 * GROUP) + 2 * GROUP


@inline
def _bound_common(block: Block, strip: int, steps: np.ndarray, first: np.uint64, size: np.float32) -> Any:
    """For each lane of a strip, at least the product of its common terms and a row's."""
    tally, at, one, origin = empty_tally(), first, np.uint64(1), strip * STRIP * block.codes.shape[1]
    while steps[at + one]:
        for _ in range(GROUP):
            tally = add_codes(block.codes, origin + steps[at], tally, steps[at + one])
            at += np.uint64(2)
    # Each step drops under one unit. The two margins cover float32 rounding, here and in the exact sum.
    dropped = np.float32(at - first) * np.float32(1.01 / 2)
    scale = np.sqrt(size + size) * np.float32(1.001 / WHOLE)
    return (as_floats(tally) + dropped) * scale * load(block.lengths, strip * STRIP, STRIP)


@inline
def _add_common(block: Block, part: int, vectors: Vectors, row: int, common: np.uint64, products: Any) -> Any:
    origin = (part * block.table.shape[1] - len(block.starts) + 2) * PART
    for at in range(common, np.uint64(vectors.starts[row + 1])):
        products = products + load(block.table, origin + vectors.terms[at] * PART, PART) * vectors.weights[at]
    return products


@kernel
def _sweep(
    block: Block,
    best: np.ndarray,
    vectors: Vectors,
    stream: np.ndarray,
    floors: np.ndarray,
    own: bool,
    scratch: Scratch,
) -> tuple[int, int]:
    """Returns the streamed rows that are done and the offers made, when the stream or the room runs out."""
    bars, sums, commons, steps, first_steps, offer_rows, offer_keys = scratch
    rows, sizes, halved, offers = block.rows, block.sizes, len(floors) > 0, 0
    for lane in range(len(bars)):
        bars[lane] = bar_of(best[lane, 0] if lane < len(rows) else CLOSED)
    for first in range(0, len(stream), BATCH):
        if halved and offers + BATCH * len(rows) >= len(offer_rows):
            return first, offers
        batch, listed = min(BATCH, len(stream) - first), 0
        for slot in range(batch):
            row = np.uint32(stream[first + slot])
            commons[slot], first_steps[slot] = _add_rare(block, vectors, row, sums, slot), listed
            listed = _list_steps(vectors, row, commons[slot], len(block.starts) - 2, steps, listed)

        for strip in range(len(block.codes)):
            left = strip * STRIP
            for slot in range(batch):
                row, origin, hopeful = np.uint32(stream[first + slot]), slot * sums.shape[1], np.uint64(0)
                floor, size = floors[row] if halved else CLOSED, vectors.sizes[row]
                if not halved or rows[left] < row:
                    bounds = _bound_common(block, strip, steps, first_steps[slot], size)
                    needs = least(load(bars, left, STRIP), bar_of(floor)) * (load(sizes, left, STRIP) + size)
                    hopeful = bounds + load(sums, origin + left, STRIP) >= needs

                while hopeful:
                    at = left + lowest_bit(hopeful) // PART * PART
                    hopeful &= ~np.uint64((1 << PART) - 1 << at - left)
                    products = _add_common(
                        block, at // PART, vectors, row, commons[slot], load(sums, origin + at, PART)
                    )
                    store(sums, origin + at, products)
                    passed = products >= least(load(bars, at, PART), bar_of(floor)) * (
                        load(sizes, at, PART) + size
                    )
                    while passed:
                        lane = at + lowest_bit(passed)
                        passed &= passed - np.uint64(1)
                        score = pair_score(sums[slot, lane], sizes[lane] + size)
                        if not score or (own and rows[lane] == row) or (halved and rows[lane] > row):
                            continue
                        if key_of(score, row) > best[lane, 0]:
                            replace_least(best, lane, key_of(score, row))
                            bars[lane] = bar_of(best[lane, 0])
                        offer_rows[offers], offer_keys[offers] = row, key_of(score, rows[lane])
                        offers += offer_keys[offers] > floor
                store(sums, origin + left, zeros(STRIP))
    return len(stream), offers
