"""Compares a block of rows with a stream of rows. For each streamed row:

1. Its common terms bound their part of every product, a strip of lanes at a time, in 16-bit integers.
2. Its rare terms add their exact products to the lanes that hold them.
3. Only where the two together may beat either row's k-th best do the common terms add their exact products.

The bound is safe. It counts in units of |a| |b| / UNITS, for rows a and b. Codes and factors are rounded up,
and a term's product of the two is rounded down by under one unit, so one unit for each term makes up for it.
The exact sum is in float32, where a term can add 2**-24 |a| |b| too much, or 0.002 units: TERM_MARGIN covers
both. The bound's own few float32 operations each err by 2**-24 of it, which BOUND_MARGIN covers.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from textcomb_workers.numerics import lanes as simd
from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.lanes import aligned_zeros, load, lowest_bit, minimum, prefetch, store
from textcomb_workers.pairs.sweep.block import BLOCK_ROWS, PART, RUN, STRIP, Block, make_block
from textcomb_workers.pairs.top_k import cutoff_of, key_of, pair_score, replace_least
from textcomb_workers.pairs.vectors import Vectors

BATCH = 64  # streamed rows that share a strip's codes while they are in the cache
GROUP = 4  # common terms in a turn of the innermost loop
SPILL = 1024  # rare products that are listed before they are added
UNITS = 1 << 15  # the bound of two rows that point the same way; half of 16 bits, to leave room
TERM_MARGIN, BOUND_MARGIN = 1.01, 1.001
STREAM_ENTRIES = 1 << 24  # about a second's work
ONE = np.uint64(1)  # unsigned indices are not checked for counting from the end
UNBEATABLE = np.uint64(0x7E000000 << 32)  # a key that no pair beats

Check = Callable[[], None]  # called about once a second; it may raise to stop the work


class Streamed(NamedTuple):
    number: int
    slot: int  # in its batch
    strips: int  # of the block, that it meets
    size: float
    threshold: np.uint64  # the key that its candidates must beat
    cutoff: float  # `cutoff_of` that
    itself: int  # the block's row that it skips, or -1
    last_partner: int  # the block's last row that it meets


class SweepBuffers(NamedTuple):
    commons: np.ndarray  # uint64[BATCH]: each row's first common entry
    steps: np.ndarray  # uint32: for each common entry, its offset in a strip's codes and its factor
    first_steps: np.ndarray  # uint64[BATCH]
    bounds: np.ndarray  # uint16[BATCH, lanes]
    rare_lanes: np.ndarray  # uint16, with rare_products
    rare_products: np.ndarray
    sums: np.ndarray  # float32[lanes]: one row's products so far
    cutoffs: np.ndarray  # float32[lanes]: `cutoff_of` each lane's least key
    candidate_rows: np.ndarray
    candidate_keys: np.ndarray


def sweep(
    block: Block, best: np.ndarray, vectors: Vectors, stream: np.ndarray, thresholds: np.ndarray, own: bool
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Bring the rows `stream` of `vectors` into `best`, the heaps of the block's rows.

    With `own`, the block is of these same vectors, and no row meets itself. With `thresholds`, a key
    for each vector, a lane meets only later rows, and the pairs that beat a streamed row's threshold are
    yielded as its candidates: rows and keys, about once a second.
    """
    width = len(block.sizes)
    room = 2 * BATCH * width if len(thresholds) else 1
    buffers = SweepBuffers(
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
    thresholds, stream = frozen(thresholds, np.uint64), frozen(stream, np.int32)
    most = STREAM_ENTRIES * vectors.rows // (len(vectors.terms) + 1) + BATCH
    while len(stream):
        done, candidates = _sweep(block, best, vectors, stream[:most], thresholds, own, buffers)
        yield buffers.candidate_rows[:candidates].copy(), buffers.candidate_keys[:candidates].copy()
        stream = stream[done:]


def best_among(
    queries: Vectors, rows: np.ndarray, corpus: Vectors, stream: np.ndarray, best: np.ndarray, check: Check
) -> np.ndarray:
    """Bring the corpus rows `stream` into `best`, the heaps of these rows of the queries, and return it."""
    for at in range(0, len(rows) if len(stream) else 0, BLOCK_ROWS):
        block, heaps = make_block(queries, rows[at : at + BLOCK_ROWS]), best[at : at + BLOCK_ROWS]
        for _ in sweep(block, heaps, corpus, stream, np.empty(0), queries is corpus):
            check()
    return best


@inline
def _fetch_row(vectors: Vectors, row: int) -> None:
    for entry in range(vectors.indptr[row], vectors.indptr[row + 1], simd.CACHE_LINE // 4):
        prefetch(vectors.terms, entry)
        prefetch(vectors.weights, entry)


@inline
def _list_steps(block: Block, vectors: Vectors, batch: np.ndarray, buffers: SweepBuffers) -> None:
    """Each row's steps are padded with zeros to whole groups, and end in a group of zeros."""
    steps, rare, at = buffers.steps, len(block.starts) - 2, 0
    for slot, row in enumerate(batch):
        scale = np.float32(UNITS * 256 / 255 / np.sqrt(2 * vectors.sizes[row]))
        entry, first = np.uint64(vectors.indptr[row + 1]), np.uint64(vectors.indptr[row])
        buffers.first_steps[slot] = at
        while entry > first and vectors.terms[entry - ONE] >= rare:
            entry -= ONE
            steps[at] = (vectors.terms[entry] - rare) * STRIP
            steps[at + 1] = (np.uint32(vectors.weights[entry] * scale) + 1) * 0x10001  # in both halves
            at += 2
        buffers.commons[slot] = entry
        for spare in range(4 * GROUP):
            steps[at + spare] = 0
        at += -at % (2 * GROUP) + 2 * GROUP


@inline
def _bound_common(block: Block, strips: int, batch: int, buffers: SweepBuffers) -> None:
    steps, bounds, common = buffers.steps, buffers.bounds, block.codes.shape[1]
    for strip in range(strips):
        origin = strip * STRIP * common
        for slot in range(batch):
            for share in range(common // BATCH):  # each row fetches a share of the next strip's codes
                prefetch(block.codes, origin + (common + share * BATCH + slot) * STRIP)
            total, at = simd.zero_sums(), buffers.first_steps[slot]
            while steps[at + ONE]:
                for _ in range(GROUP):
                    total = simd.add_codes(block.codes, origin + steps[at], total, steps[at + ONE])
                    at += ONE + ONE
            store(bounds, slot * bounds.shape[1] + strip * STRIP, total)


@inline
def _add_rare(block: Block, vectors: Vectors, row: int, common: np.uint64, buffers: SweepBuffers) -> None:
    """The products are first copied into one list: a loop for each short run would mispredict its end."""
    lanes, products, listed = buffers.rare_lanes, buffers.rare_products, np.uint64(0)
    for entry in range(np.uint64(vectors.indptr[row]), common):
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
                buffers.sums[lanes[item]] += products[item]
            listed = np.uint64(0)


@inline
def _add_common(
    block: Block, vectors: Vectors, row: int, common: np.uint64, sums: np.ndarray, at: int
) -> Any:
    """Complete the part of `sums` that starts at lane `at`, and return it."""
    products, origin = load(sums, at, PART), at * block.table.shape[1] - (len(block.starts) - 2) * PART
    for entry in range(common, np.uint64(vectors.indptr[row + 1])):
        column = load(block.table, origin + vectors.terms[entry] * PART, PART)
        products = products + column * vectors.weights[entry]
    store(sums, at, products)
    return products


@inline
def _keep(block: Block, best: np.ndarray, lane: int, row: Streamed, buffers: SweepBuffers, found: int) -> int:
    """Give a pair to the lane's heap and the row's candidates. Returns the candidates `found`, with it."""
    score = pair_score(buffers.sums[lane], block.sizes[lane] + row.size)
    if not score or block.rows[lane] == row.itself or block.rows[lane] > row.last_partner:
        return found
    if key_of(score, row.number) > best[lane, 0]:
        replace_least(best, lane, key_of(score, row.number))
        buffers.cutoffs[lane] = cutoff_of(best[lane, 0])
    buffers.candidate_rows[found], buffers.candidate_keys[found] = row.number, key_of(score, block.rows[lane])
    return found + (buffers.candidate_keys[found] > row.threshold)


@inline
def _score_row(
    block: Block, best: np.ndarray, vectors: Vectors, row: Streamed, buffers: SweepBuffers, found: int
) -> int:
    """Step 3, for one row. Returns the candidates `found`, with its own."""
    sums, cutoffs, common = buffers.sums, buffers.cutoffs, buffers.commons[row.slot]
    margin = np.float32(TERM_MARGIN * (vectors.indptr[row.number + 1] - np.int64(common)))
    unit = np.float32(BOUND_MARGIN / UNITS * np.sqrt(2 * row.size))
    for left in range(0, row.strips * STRIP, STRIP):
        units = simd.as_floats(load(buffers.bounds, row.slot * buffers.bounds.shape[1] + left, STRIP))
        bounds = (units + margin) * unit * load(block.lengths, left, STRIP) + load(sums, left, STRIP)
        sizes = load(block.sizes, left, STRIP) + row.size
        possible = bounds >= minimum(load(cutoffs, left, STRIP), row.cutoff) * sizes
        while possible:
            at = left + lowest_bit(possible) // PART * PART
            possible &= ~np.uint64((1 << PART) - 1 << at - left)
            products = _add_common(block, vectors, row.number, common, sums, at)
            needed = minimum(load(cutoffs, at, PART), row.cutoff) * (load(block.sizes, at, PART) + row.size)
            passed = products >= needed
            while passed:
                found = _keep(block, best, at + lowest_bit(passed), row, buffers, found)
                passed &= passed - ONE
    for left in range(0, len(sums), STRIP):
        store(sums, left, simd.zeros(STRIP))
    return found


@kernel
def _sweep(
    block: Block,
    best: np.ndarray,
    vectors: Vectors,
    stream: np.ndarray,
    thresholds: np.ndarray,
    own: bool,
    buffers: SweepBuffers,
) -> tuple[int, int]:
    """Returns the streamed rows done and the candidates found, when the stream or the room runs out."""
    triangular, found = len(thresholds) > 0, 0
    for lane in range(len(buffers.cutoffs)):
        buffers.cutoffs[lane] = cutoff_of(best[lane, 0] if lane < len(block.rows) else UNBEATABLE)
    for first in range(0, len(stream), BATCH):
        if triangular and found + BATCH * len(block.rows) >= len(buffers.candidate_rows):
            return first, found
        batch, strips = stream[first : first + BATCH], len(block.codes)
        while triangular and strips and block.rows[(strips - 1) * STRIP] >= batch[-1]:
            strips -= 1
        _list_steps(block, vectors, batch, buffers)
        _bound_common(block, strips, len(batch), buffers)
        for slot, number in enumerate(batch):
            _fetch_row(vectors, stream[min(first + slot + BATCH, len(stream) - 1)])
            _add_rare(block, vectors, number, buffers.commons[slot], buffers)
            key, size = thresholds[number] if triangular else UNBEATABLE, vectors.sizes[number]
            itself, last = number if own else -1, number if triangular else 2**31 - 1
            row = Streamed(number, slot, strips, size, key, cutoff_of(key), itself, last)
            found = _score_row(block, best, vectors, row, buffers, found)
    return len(stream), found
