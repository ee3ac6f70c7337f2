"""`--all-pairs T`: the blobs `listed/u`, which join to every pair of input rows that scores at least T."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from textcomb_workers.engine import partition
from textcomb_workers.engine.blobs import Key, concatenated
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Stage, Unit, planned, rows_label, single
from textcomb_workers.errors import InputError
from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.pairs.data import DISTINCT, GRAPH, GRAPH_BLOCKS, LISTED, MOST_PAIRS, Listed
from textcomb_workers.pairs.parts import Picked
from textcomb_workers.pairs.sweep.block import BLOCK_ROWS, make_block
from textcomb_workers.pairs.sweep.scan import UNBEATABLE, Stream, sweep
from textcomb_workers.pairs.top_k import as_dice, decode, encode, in_measure
from textcomb_workers.pairs.vector_stages import ROW_VECTORS
from textcomb_workers.pairs.vectors import Vectors

PROBES = 512


class Listing(NamedTuple):
    rows: np.ndarray  # the input rows that are in any pair
    pieces: list[partition.Range]  # of `rows`, one for each unit


LISTING = Key("listing", Listing)


def pairs_above(
    vectors: Vectors, of_row: np.ndarray, lanes: np.ndarray, stream: np.ndarray, least: float, measure: str
) -> Iterator[Listed]:
    """Pairs of a row in `lanes` (one block) and a later row in `stream`, scoring `least` or more but not 0.

    Both hold input rows, ascending, and `vectors` has one for every input row. Copies score 1.
    """
    # The sweep aims a little low: Jaccard is rounded again, and a long row's product with its copy is not 1.
    aim = 0.999 * as_dice(np.array([least], np.float32), measure)
    thresholds = np.full(len(stream), encode(aim, np.array([-1]))[0])
    block, no_heaps = make_block(Picked(vectors, lanes, lanes)), np.full((len(lanes), 1), UNBEATABLE)
    later = Stream(vectors, stream, stream, np.searchsorted(lanes, stream), thresholds)
    for others, keys in sweep(block, no_heaps, [later]):
        rows, scores = decode(keys)
        scores = np.where(of_row[rows] == of_row[others], np.float32(1), in_measure(scores, measure))
        kept = scores >= np.float32(least)
        yield Listed(rows[kept], others[kept], scores[kept])


def with_zeros(pairs: Listed, start: int, stop: int, rows: int) -> Listed:
    """All pairs of rows start:stop with later rows, in order; those not given score 0."""
    later = rows - 1 - np.arange(start, stop)
    row = np.repeat(np.arange(start, stop, dtype=np.int32), later)
    offsets = np.cumsum(later) - rows  # a pair's place is its row's offset plus its other row
    scores = np.zeros(len(row), np.float32)
    scores[offsets[pairs.row - start] + pairs.other] = pairs.score
    return Listed(row, (np.arange(len(row)) - offsets[row - start]).astype(np.int32), scores)


def _refuse_over_limit(pairs: int, job: Job, amount: str = "{:,}") -> None:
    if pairs > MOST_PAIRS:
        raise InputError(
            f"--all-pairs {job.settings.all_pairs:g} would list {amount.format(pairs)} pairs, and the limit "
            f"is {MOST_PAIRS:,}. Raise the threshold, drop repeated rows first with `textcomb duplicates`, "
            "or use --neighbours for the closest few of each row."
        )


def _if_asked(job: Job) -> list[str]:
    """A full matrix that is too large is refused here, when the job is laid out and before any work."""
    if job.settings.all_pairs == 0:
        _refuse_over_limit(partition.pairs_in(0, job.rows, job.rows), job)
    return [] if job.settings.all_pairs is None else single(job)


def plan_listing(unit: Unit) -> None:
    """Find the rows that are in any such pair, and estimate the pairs from a sample of them."""
    job, least, measure = unit.job, unit.settings.all_pairs or 0, unit.settings.measure
    of_row, blocks = unit.load(DISTINCT).of_row, range(len(unit.load(GRAPH_BLOCKS)))
    copies = np.bincount(of_row[of_row >= 0])
    closest = np.concatenate([unit.load(GRAPH[block]).scores[:, 0].copy() for block in blocks])
    _refuse_over_limit(int((copies * (copies - 1) // 2).sum()), job, "at least {:,}")
    paired = np.append((copies > 1) | (closest >= np.float32(least)), False)
    rows = np.arange(job.rows) if least == 0 else np.flatnonzero(paired[of_row])
    if partition.pairs_in(0, len(rows), len(rows)) > MOST_PAIRS:
        probes = np.sort(np.random.default_rng(0).choice(rows, min(PROBES, len(rows)), replace=False))
        vectors, found = Vectors(*map(frozen, unit.load(ROW_VECTORS))), 0
        for _, _, scores in pairs_above(vectors, of_row, probes, rows, least, measure):
            found += len(scores)
            _refuse_over_limit(found * len(rows) // len(probes), job, "an estimated {:,} or more")
            unit.check()
    pieces = partition.pieces(partition.ranges(len(rows), job.cores, unit.settings.partition), BLOCK_ROWS)
    unit.save(LISTING, Listing(rows, pieces))
    unit.plan("list", [rows_label(rows[start], rows[stop - 1] + 1) for start, stop in pieces])
    if not pieces:
        unit.save(LISTED[0], Listed(of_row[:0], of_row[:0], closest[:0]))


def list_pairs(unit: Unit) -> None:
    listing, of_row = unit.load(LISTING), unit.load(DISTINCT).of_row
    (start, stop), rows = listing.pieces[unit.index], listing.rows
    vectors = Vectors(*map(frozen, unit.load(ROW_VECTORS)))
    least, measure, parts = unit.settings.all_pairs or 0, unit.settings.measure, []
    for part in pairs_above(vectors, of_row, rows[start:stop], rows[start:], least, measure):
        parts.append(part)
        unit.check()
    pairs = concatenated(parts)
    if least == 0:
        unit.save(LISTED[unit.index], with_zeros(pairs, start, stop, len(rows)))
    else:
        # Each lane met the later rows in order, so a stable sort by lane leaves both ascending.
        order = np.argsort(np.searchsorted(rows[start:stop], pairs.row).astype(np.uint16), kind="stable")
        unit.save(LISTED[unit.index], Listed(*(column[order] for column in pairs)))


STAGES = (
    Stage("plan_list", "pairs", plan_listing, _if_asked, reads=(ROW_VECTORS, DISTINCT, GRAPH, GRAPH_BLOCKS)),
    Stage(
        "list", "pairs", list_pairs, planned, reads=(LISTING, ROW_VECTORS, DISTINCT), work=500, falling=True
    ),
)
