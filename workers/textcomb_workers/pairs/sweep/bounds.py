"""Upper bounds on the cosines of streamed rows with all the lanes of a block, in 16-bit integers.

A streamed row's weights are scaled and rounded up to *factors*, as a lane's are to codes, and every product
of the two is rounded up. So the sum is over the row's `unit` times the cosine, provided that nothing
overflows. `_scale_of` sees to that.
"""

from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics import lanes as simd
from textcomb_workers.numerics.jit import inline
from textcomb_workers.numerics.lanes import CACHE_LINE, aligned_zeros, load, prefetch, store
from textcomb_workers.pairs.sweep.block import COMMON_SCALE, RUN, STRIP, Block
from textcomb_workers.pairs.vectors import Vectors

BATCH = 256  # streamed rows that share a strip of the table while it is in the cache
SPILL = 1024  # rare products that are listed before they are added
FULL = 0xFFFF  # the greatest sum
GREATEST_FACTOR = 64  # of a common term: `add_codes` holds two products with 255 in 15 bits
ONE, TWO, STEP = np.uint64(1), np.uint64(2), np.uint64(3)  # unsigned: not checked for counting from the end
AHEAD = np.uint64(6 * STEP)  # how far on in the steps a rarer term's codes are fetched


class Bounds(NamedTuple):
    """A *slot* is a streamed row's place in its batch."""

    units: np.ndarray  # float32[BATCH]: the sum that a cosine of 1 exceeds; 0 if the row's sums mean nothing
    commons: np.ndarray  # uint64[BATCH]: each row's first common entry
    steps: np.ndarray  # uint32: for every two common entries, their offsets in a strip, and their factors
    first_steps: np.ndarray  # uint64[BATCH + 1]
    common: np.ndarray  # uint16[BATCH, lanes of the table]: the common terms' sums
    rare: np.ndarray  # uint16[lanes]: the rare terms' sums, for one row
    listed_lanes: np.ndarray  # uint16, with listed_products
    listed_products: np.ndarray

    @classmethod
    def of(cls, block: Block) -> "Bounds":
        """Room for an unfolded block."""
        strips, common, _ = block.table.shape
        spare = CACHE_LINE // 2  # spreads the rows over the cache's sets
        return cls(
            np.empty(BATCH, np.float32),
            np.empty(BATCH, np.uint64),
            np.zeros(int(BATCH * STEP * (common // 2 + 1) + AHEAD), np.uint32),
            np.zeros(BATCH + 1, np.uint64),
            aligned_zeros(BATCH, strips * STRIP + spare, dtype=np.uint16),
            aligned_zeros(strips * STRIP, dtype=np.uint16),
            np.empty(SPILL + strips * STRIP + RUN, np.uint16),
            np.empty(SPILL + strips * STRIP + RUN, np.uint16),
        )


@inline
def _scale_of(block: Block, greatest: float, common: int, rare: int) -> float:
    """The factor of a weight of 1, in a row of length 1 with this greatest common weight, and these terms."""
    common_fits = FULL / block.longest - np.sqrt(common) - 1  # by Cauchy and Schwarz
    rare_fits = (FULL - 3 * (rare + 1)) / (COMMON_SCALE + 1)  # a product is rounded up three times
    return max(min(common_fits, rare_fits, (GREATEST_FACTOR - 1) / greatest), 0.0)


@inline
def _list_steps(block: Block, vectors: Vectors, batch: np.ndarray, bounds: Bounds) -> None:
    terms, weights, steps = vectors.terms, vectors.weights, bounds.steps
    rare, at = len(block.starts) - 2, np.uint64(0)
    for slot, row in enumerate(batch):
        first, stop = np.uint64(vectors.indptr[row]), np.uint64(vectors.indptr[row + 1])
        entry, greatest, length = stop, np.float32(0), np.sqrt(2 * vectors.sizes[row])
        while entry > first and terms[entry - ONE] >= rare:
            entry -= ONE
            greatest = max(greatest, weights[entry])
        scale = _scale_of(block, greatest / length, stop - entry, entry - first)
        bounds.units[slot], bounds.commons[slot] = scale * COMMON_SCALE, entry
        scale = np.float32(scale / length)
        while entry < stop:  # a rarer term goes with a commoner, which is likelier to be in the first cache
            stop -= ONE  # an odd entry comes twice, once with a factor of 0
            factors = np.int32(weights[entry] * scale) + 1
            factors += (np.int32(weights[stop] * scale) + 1) * (stop > entry) << 8
            steps[at], steps[at + ONE] = (terms[entry] - rare) * STRIP, (terms[stop] - rare) * STRIP
            steps[at + TWO] = factors * 0x10001
            entry, at = entry + ONE, at + STEP
        bounds.first_steps[slot + 1] = at


@inline
def bound_common(block: Block, strips: int, vectors: Vectors, batch: np.ndarray, bounds: Bounds) -> int:
    """Fill `bounds.common` for the block's first strips. Returns the steps taken."""
    _list_steps(block, vectors, batch, bounds)
    steps, size, strips = bounds.steps, block.table.shape[1] * STRIP, -(-strips // block.fold)
    share = size // (CACHE_LINE * BATCH) + 1
    for strip in range(strips):
        origin = strip * size
        for slot in range(len(batch)):
            for line in range(slot * share, (slot + 1) * share):  # each row fetches a share of the next strip
                prefetch(block.table, (strip + 1) % strips * size + line * CACHE_LINE)
            total, at, stop = simd.zero_sums(STRIP), bounds.first_steps[slot], bounds.first_steps[slot + 1]
            while at < stop:
                for line in range(0, STRIP, CACHE_LINE):
                    prefetch(block.table, origin + steps[at + AHEAD] + line)
                one, other = origin + steps[at], origin + steps[at + ONE]
                total = simd.add_codes(block.table, one, other, total, steps[at + TWO])
                at += STEP
            store(bounds.common, slot * bounds.common.shape[1] + strip * STRIP, simd.in_order(total))
    return strips * int(np.int64(bounds.first_steps[len(batch)] // STEP))


@inline
def bound_rare(block: Block, vectors: Vectors, row: int, slot: int, bounds: Bounds) -> None:
    """Add to `bounds.rare`. The products are first listed: a loop for each short run would mispredict."""
    lanes, products, listed = bounds.listed_lanes, bounds.listed_products, np.uint64(0)
    scale, common = bounds.units[slot] / np.sqrt(2 * vectors.sizes[row]), bounds.commons[slot]
    for entry in range(np.uint64(vectors.indptr[row]), common):
        term, at, factor = vectors.terms[entry], listed, np.int32(vectors.weights[entry] * scale) + 1
        posting, stop = np.uint64(block.starts[term]), np.uint64(block.starts[term + ONE])
        listed += stop - posting
        while True:
            store(lanes, at, load(block.lanes, posting, RUN))
            store(products, at, load(block.codes, posting, RUN) * factor + 1)
            at, posting = at + np.uint64(RUN), posting + np.uint64(RUN)
            if posting >= stop:
                break
        if listed >= SPILL or entry + ONE == common:
            for item in range(listed):
                bounds.rare[lanes[item]] += products[item]
            listed = np.uint64(0)
