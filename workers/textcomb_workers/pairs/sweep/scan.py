"""Compares a block of rows with a stream of rows.

Every pair's cosine is bounded in integers, and only a pair that may beat either row's k-th best is scored.
Dice is at most the cosine, so the same bound serves.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.lanes import aligned_zeros, load, lowest_bit, minimum, store, zero_sums
from textcomb_workers.pairs.parts import Picked
from textcomb_workers.pairs.sweep.block import BLOCK_ROWS, STRIP, Block, make_block
from textcomb_workers.pairs.sweep.bounds import BATCH, FULL, ONE, Bounds, bound_common, bound_rare
from textcomb_workers.pairs.top_k import TERM_ROUNDING, cutoff_of, key_of, pair_score, replace_least
from textcomb_workers.pairs.vectors import Vectors, fetch_row, multiply_rows

TESTED = 64  # lanes that are tested at once: the bits of a word
UNIT_MARGIN = 1 - 1e-4  # covers the float32 rounding of scales, and a rare code that is cut to 16 bits
UNBEATABLE = np.uint64(0x7E000000 << 32)  # a key that no pair beats
PIECE = 8 * BATCH  # streamed rows in one call of the kernel
STEP_COST, SCORE_COST, ENTRY_COST = 3.5, 40, 0.7  # rough nanoseconds: a step of the bound; a pair; its terms
FOLD_BELOW = 1 / 4  # the cost of scoring over that of bounding, under which a fold is tried
FOLD_EVERY = 8  # pieces before a fold that failed is tried again

Check = Callable[[], None]  # called at least once a second; it may raise to stop the work


class Stream(NamedTuple):
    """`Picked` rows, with what each must do."""

    vectors: Vectors
    rows: np.ndarray  # int32
    numbers: np.ndarray  # int32
    partners: np.ndarray  # int32, never falling: how many of the block's first lanes each row meets, at most
    thresholds: np.ndarray  # uint64: the key that a pair must beat to be that row's candidate


class Streamed(NamedTuple):
    row: int  # in its stream's vectors
    number: int  # in the corpus
    slot: int  # in its batch
    threshold: np.uint64  # the key that its candidates must beat
    partners: int  # how many of the first lanes it meets


class SweepBuffers(NamedTuple):
    needs: np.ndarray  # uint16[lanes]: `_need_of` each lane's least key
    passed_lanes: np.ndarray  # uint32[lanes]: those that one row must be scored with
    passed_rows: np.ndarray  # uint32, alike
    products: np.ndarray  # float32, alike
    dense: np.ndarray  # float32[terms]: that row's weights
    candidate_rows: np.ndarray
    candidate_keys: np.ndarray


def sweep(
    block: Block, best: np.ndarray, streams: Sequence[Stream]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Bring the streamed rows into `best`, the heaps of the block's rows. No row meets itself.

    Yields the streamed rows' own candidates, a piece of a stream at a time: numbers and keys.

    The more rows a corpus has, the closer their neighbours, and the looser a bound will do. So the block is
    folded while scoring costs far less than bounding, and unfolded, for a while, when it costs more.
    """
    bounds, folds, level, wait = Bounds.of(block), [block], 0, 0
    width = len(bounds.rare)
    room = 2 * BATCH * width if any((stream.thresholds < UNBEATABLE).any() for stream in streams) else 0
    buffers = SweepBuffers(
        aligned_zeros(width, dtype=np.uint16),
        np.empty(width, np.uint32),
        np.empty(width, np.uint32),
        np.empty(width, np.float32),
        np.zeros(len(block.vectors.shares), np.float32),
        np.empty(room + 1, np.int32),
        np.empty(room + 1, np.uint64),
    )
    for vectors, *given in streams:
        columns, at = list(map(frozen, given, (np.int32, np.int32, np.int32, np.uint64))), 0
        while at < len(columns[0]):
            if level == len(folds):
                folds.append(folds[-1].folded())
            piece = Stream(vectors, *(column[at : at + PIECE] for column in columns))
            done, found, bounding, scoring = _sweep(folds[level], best, piece, bounds, buffers)
            yield buffers.candidate_rows[:found].copy(), buffers.candidate_keys[:found].copy()
            at, wait = at + done, wait - 1
            if scoring > bounding and level:
                level, wait = level - 1, FOLD_EVERY
            elif scoring < FOLD_BELOW * bounding and wait < 0 and len(folds[level].table) > 1:
                level += 1


def best_among(queries: Picked, offered: Sequence[Picked], best: np.ndarray, check: Check) -> np.ndarray:
    """Bring the `offered` rows into `best`, the heaps of the queries, and return it."""
    streams = [
        Stream(*some, np.full(count, BLOCK_ROWS, np.int32), np.full(count, UNBEATABLE))
        for some in offered
        if (count := len(some.rows))
    ]
    for at in range(0, len(best) if streams else 0, BLOCK_ROWS):
        lanes = slice(at, at + BLOCK_ROWS)
        block = make_block(Picked(queries.vectors, queries.rows[lanes], queries.numbers[lanes]))
        for _ in sweep(block, best[lanes], streams):
            check()
    return best


@inline
def _need_of(key: np.uint64) -> np.uint16:
    """A cosine that a pair needs to beat the key, in fixed point."""
    return np.uint16(min(cutoff_of(key), 1) * FULL)


@inline
def _test_lanes(
    block: Block, strips: int, vectors: Vectors, row: Streamed, bounds: Bounds, buffers: SweepBuffers
) -> int:
    """List the lanes whose bounds reach either row's need, and clear the rare sums. Returns their number."""
    terms, need, count = vectors.indptr[row.row + 1] - vectors.indptr[row.row], _need_of(row.threshold), 0
    unit = np.uint16(bounds.units[row.slot] * (UNIT_MARGIN - TERM_ROUNDING * terms))
    above = np.uint16(unit > 0)  # a bound is over the truth, so rows that share no term need not pass
    origin, folds = row.slot * bounds.common.shape[1], lowest_bit(np.uint64(block.fold))
    for left in range(0, strips * STRIP, TESTED):
        common = load(bounds.common, origin + (left // STRIP >> folds) * STRIP + left % STRIP, TESTED)
        needed = minimum(load(buffers.needs, left, TESTED), need) * unit + above
        passed = common + load(bounds.rare, left, TESTED) >= needed
        store(bounds.rare, left, zero_sums(TESTED))
        while passed:
            lane = left + lowest_bit(passed)
            passed &= passed - ONE
            if lane < row.partners and block.numbers[lane] != row.number:
                fetch_row(block.vectors, block.rows[lane])
                buffers.passed_lanes[count], buffers.passed_rows[count] = lane, block.rows[lane]
                count += 1
    for left in range(strips * STRIP, len(bounds.rare), TESTED):
        store(bounds.rare, left, zero_sums(TESTED))
    return count


@inline
def _score_lanes(
    block: Block,
    best: np.ndarray,
    count: int,
    vectors: Vectors,
    row: Streamed,
    buffers: SweepBuffers,
    found: int,
) -> tuple[int, int]:
    """Give the pairs that passed to their lanes' heaps and the row's candidates.

    Returns the candidates `found`, with these, and the entries read.
    """
    first, stop = np.uint64(vectors.indptr[row.row]), np.uint64(vectors.indptr[row.row + 1])
    for at in range(first, stop):
        buffers.dense[vectors.terms[at]] = vectors.weights[at]
    entries = multiply_rows(buffers.dense, block.vectors, buffers.passed_rows, count, buffers.products)
    for place in range(count):
        lane, size = buffers.passed_lanes[place], block.vectors.sizes[buffers.passed_rows[place]]
        other, score = block.numbers[lane], pair_score(buffers.products[place], size + vectors.sizes[row.row])
        if score and key_of(score, row.number) > best[lane, 0]:
            replace_least(best, lane, key_of(score, row.number))
            buffers.needs[lane] = _need_of(best[lane, 0])
        buffers.candidate_rows[found], buffers.candidate_keys[found] = row.number, key_of(score, other)
        found += (score > 0) & (key_of(score, other) > row.threshold)
    for at in range(first, stop):
        buffers.dense[vectors.terms[at]] = 0
    return found, entries


@kernel
def _sweep(
    block: Block, best: np.ndarray, stream: Stream, bounds: Bounds, buffers: SweepBuffers
) -> tuple[int, int, float, float]:
    """Returns the rows done, the candidates found, and the two kinds of cost.

    It stops early when the room for candidates runs out, or a fold proves far too loose.
    """
    vectors, rows, found, bounding, scoring = stream.vectors, stream.rows, 0, 0.0, 0.0
    for lane in range(len(buffers.needs)):
        buffers.needs[lane] = _need_of(best[lane, 0] if lane < len(block.rows) else UNBEATABLE)
    for first in range(0, len(rows), BATCH):
        if found > len(buffers.candidate_rows) // 2:  # the other half holds a batch's
            return first, found, bounding, scoring
        batch = rows[first : first + BATCH]
        strips = -(-min(stream.partners[first + len(batch) - 1], len(block.rows)) // STRIP)
        bounding += STEP_COST * bound_common(block, strips, vectors, batch, bounds)
        for slot in range(len(batch)):
            at, partners = first + slot, min(stream.partners[first + slot], len(block.rows))
            fetch_row(vectors, rows[min(at + BATCH, len(rows) - 1)])
            bound_rare(block, vectors, rows[at], slot, bounds)
            row = Streamed(rows[at], stream.numbers[at], slot, stream.thresholds[at], partners)
            count = _test_lanes(block, strips, vectors, row, bounds, buffers)
            if count:
                found, entries = _score_lanes(block, best, count, vectors, row, buffers, found)
                scoring += SCORE_COST * count + ENTRY_COST * entries
                if block.fold > 1 and scoring > 2 * bounding:
                    return at + 1, found, bounding, scoring
    return len(rows), found, bounding, scoring
