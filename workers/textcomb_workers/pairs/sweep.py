"""Meets every pair between a block of rows and a stream of rows.

For each streamed row:

1. Its common terms bound their part of every product, a strip of lanes at a time, in 16-bit integers.
2. Its rare terms add their exact products to the lanes that hold them.
3. Only where the two together reach what either row needs do the common terms add their exact products.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.lanes import (
    CACHE_LINE,
    add_codes,
    aligned_zeros,
    as_floats,
    empty_tally,
    least,
    load,
    lowest_bit,
    prefetch,
    store,
    zeros,
)
from textcomb_workers.pairs.best import bar_of, key_of, pair_score, replace_least
from textcomb_workers.pairs.block import PART, RUN, STRIP, Block
from textcomb_workers.pairs.vectors import Vectors

BATCH = 64  # streamed rows that share a strip's codes while they are in the cache
GROUP = 4  # common terms in a turn of the innermost loop
SPILL = 1024  # rare products that are listed before they are added
WHOLE = 1 << 15  # the tally of two rows that point the same way
STREAM_ENTRIES = 1 << 24  # about a second's work
ONE = np.uint64(1)  # unsigned indices are not checked for counting from the end
CLOSED = np.uint64(0x7E000000 << 32)  # a key that no pair beats

Offers = tuple[np.ndarray, np.ndarray]  # rows (int32), and a key for each


class Scratch(NamedTuple):
    commons: np.ndarray  # uint64[BATCH]: each row's first common entry
    steps: np.ndarray  # uint32: for each common entry, its offset in a strip's codes and its factor
    first_steps: np.ndarray  # uint64[BATCH]
    tallies: np.ndarray  # uint16[BATCH, lanes]
    rare_lanes: np.ndarray  # uint16, with rare_products
    rare_products: np.ndarray
    sums: np.ndarray  # float32[lanes]: one row's products so far
    bars: np.ndarray  # float32[lanes]: `bar_of` each lane's least key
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
        np.empty(BATCH, np.uint64),
        np.empty(2 * BATCH * (block.codes.shape[1] + 2 * GROUP), np.uint32),
        np.empty(BATCH, np.uint64),
        aligned_zeros(BATCH, width + STRIP, dtype=np.uint16),  # the spare spreads rows over the cache's sets
        np.empty(SPILL + width + RUN, np.uint16),
        np.empty(SPILL + width + RUN, np.float32),
        aligned_zeros(width),
        aligned_zeros(width),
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
def _fetch_row(vectors: Vectors, row: int) -> None:
    for entry in range(vectors.starts[row], vectors.starts[row + 1], CACHE_LINE // 4):
        prefetch(vectors.terms, entry)
        prefetch(vectors.weights, entry)


@inline
def _list_steps(block: Block, vectors: Vectors, batch: np.ndarray, scratch: Scratch) -> None:
    """Each row's steps are padded with zeros to whole groups, and end in a group of zeros."""
    steps, rare, at = scratch.steps, len(block.starts) - 2, 0
    for slot, row in enumerate(batch):
        scale = np.float32(WHOLE * 256 / 255 / np.sqrt(2 * vectors.sizes[row]))
        entry, first = np.uint64(vectors.starts[row + 1]), np.uint64(vectors.starts[row])
        scratch.first_steps[slot] = at
        while entry > first and vectors.terms[entry - ONE] >= rare:
            entry -= ONE
            steps[at] = (vectors.terms[entry] - rare) * STRIP
            steps[at + 1] = (np.uint32(vectors.weights[entry] * scale) + 1) * 0x10001
            at += 2
        scratch.commons[slot] = entry
        for spare in range(4 * GROUP):
            steps[at + spare] = 0
        at += -at % (2 * GROUP) + 2 * GROUP


@inline
def _tally_common(block: Block, strips: int, batch: int, scratch: Scratch) -> None:
    steps, tallies, common = scratch.steps, scratch.tallies, block.codes.shape[1]
    for strip in range(strips):
        origin = strip * STRIP * common
        for slot in range(batch):
            for share in range(common // BATCH):  # each row fetches a share of the next strip's codes
                prefetch(block.codes, origin + (common + share * BATCH + slot) * STRIP)
            tally, at = empty_tally(), scratch.first_steps[slot]
            while steps[at + ONE]:
                for _ in range(GROUP):
                    tally = add_codes(block.codes, origin + steps[at], tally, steps[at + ONE])
                    at += ONE + ONE
            store(tallies, slot * tallies.shape[1] + strip * STRIP, tally)


@inline
def _add_rare(block: Block, vectors: Vectors, row: int, common: np.uint64, scratch: Scratch) -> None:
    """The products are first copied into one list: a loop for each short run would mispredict its end."""
    lanes, products, listed = scratch.rare_lanes, scratch.rare_products, np.uint64(0)
    for entry in range(np.uint64(vectors.starts[row]), common):
        term, at = vectors.terms[entry], listed
        posting, stop = np.uint64(block.starts[term]), np.uint64(block.starts[term + ONE])
        listed += stop - posting
        while True:
            store(lanes, at, load(block.lanes, posting, RUN))
            store(products, at, load(block.weights, posting, RUN) * vectors.weights[entry])
            at, posting = at + np.uint64(RUN), posting + np.uint64(RUN)
            if posting >= stop:
                break
        if listed >= SPILL or entry + ONE == common:
            for item in range(listed):
                scratch.sums[lanes[item]] += products[item]
            listed = np.uint64(0)


@inline
def _add_common(
    block: Block, vectors: Vectors, row: int, common: np.uint64, sums: np.ndarray, at: int
) -> Any:
    """Complete the part of `sums` that starts at lane `at`, and return it."""
    products, origin = load(sums, at, PART), at * block.table.shape[1] - (len(block.starts) - 2) * PART
    for entry in range(common, np.uint64(vectors.starts[row + 1])):
        column = load(block.table, origin + vectors.terms[entry] * PART, PART)
        products = products + column * vectors.weights[entry]
    store(sums, at, products)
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
    rows, sizes, sums, bars = block.rows, block.sizes, scratch.sums, scratch.bars
    halved, offers = len(floors) > 0, 0
    for lane in range(len(bars)):
        bars[lane] = bar_of(best[lane, 0] if lane < len(rows) else CLOSED)
    for first in range(0, len(stream), BATCH):
        if halved and offers + BATCH * len(rows) >= len(scratch.offer_rows):
            return first, offers
        batch, strips = stream[first : first + BATCH], len(block.codes)
        while halved and strips and rows[(strips - 1) * STRIP] >= batch[-1]:
            strips -= 1
        _list_steps(block, vectors, batch, scratch)
        _tally_common(block, strips, len(batch), scratch)

        for slot, row in enumerate(batch):
            common, size, floor = scratch.commons[slot], vectors.sizes[row], floors[row] if halved else CLOSED
            _fetch_row(vectors, stream[min(first + slot + BATCH, len(stream) - 1)])
            _add_rare(block, vectors, row, common, scratch)
            # Each step drops under one unit. The two margins cover float32 rounding, here and in the sum.
            dropped = np.float32(1.01 * (vectors.starts[row + 1] - np.int64(common)))
            scale, bar = np.float32(1.001 / WHOLE * np.sqrt(2 * size)), bar_of(floor)
            for left in range(0, strips * STRIP, STRIP):
                tally = as_floats(load(scratch.tallies, slot * scratch.tallies.shape[1] + left, STRIP))
                bounds = (tally + dropped) * scale * load(block.lengths, left, STRIP) + load(
                    sums, left, STRIP
                )
                hopeful = bounds >= least(load(bars, left, STRIP), bar) * (load(sizes, left, STRIP) + size)
                while hopeful:
                    at = left + lowest_bit(hopeful) // PART * PART
                    hopeful &= ~np.uint64((1 << PART) - 1 << at - left)
                    products = _add_common(block, vectors, row, common, sums, at)
                    passed = products >= least(load(bars, at, PART), bar) * (load(sizes, at, PART) + size)
                    while passed:
                        lane = at + lowest_bit(passed)
                        passed &= passed - ONE
                        score = pair_score(sums[lane], sizes[lane] + size)
                        if not score or (own and rows[lane] == row) or (halved and rows[lane] > row):
                            continue
                        if key_of(score, row) > best[lane, 0]:
                            replace_least(best, lane, key_of(score, row))
                            bars[lane] = bar_of(best[lane, 0])
                        scratch.offer_rows[offers], scratch.offer_keys[offers] = (
                            row,
                            key_of(score, rows[lane]),
                        )
                        offers += scratch.offer_keys[offers] > floor
            for left in range(0, len(sums), STRIP):
                store(sums, left, zeros(STRIP))
    return len(stream), offers
