"""From the ranges of `weights` to the distinct vectors, a range to a unit."""

import numpy as np

from textcomb_workers.duplicates.copies import CopyFinder
from textcomb_workers.engine.blobs import Key
from textcomb_workers.engine.stage import Stage, Unit, planned, rows_label, single
from textcomb_workers.pairs.copies import hash_rows
from textcomb_workers.pairs.data import DISTINCT, FIRST, Distinct
from textcomb_workers.pairs.vectors import TermOrder, Vectors, arrange
from textcomb_workers.spelling.correcting_stages import RANGES
from textcomb_workers.weights.data import TERMS, WEIGHTS

WHOLE_ENTRIES = 1_000_000  # with more weights, the method is chosen on a sample...
SAMPLE_ENTRIES = 250_000  # ...of about this many

ORDER = Key("term_order", TermOrder)
VECTORS = Key("vectors", Vectors)
SAMPLE = Key("vector_sample", Vectors)  # of a small corpus, all
ROW_VECTORS = Key("row_vectors", Vectors)  # of every input row; only for --all-pairs
ORIGINALS = Key("originals", np.ndarray)  # int32[a range's rows]: the first with the same weights, or -1
COPIES = CopyFinder("weights", "pairs", lambda unit: len(unit.load(RANGES)), RANGES)


def is_sampled(order: TermOrder) -> bool:
    return bool(order.counts.sum() > WHOLE_ENTRIES)


def rank_terms(unit: Unit) -> None:
    terms, ranges = unit.load(TERMS), unit.load(RANGES)
    counts = terms.df * (terms.idf > 0)  # weights of 0 are not stored
    unit.save(ORDER, TermOrder.of(counts, counts > 1, unit.job.rows))
    for key in (SAMPLE, ROW_VECTORS, FIRST, DISTINCT):
        unit.join(key, len(ranges))
    for stage in ("hash weights", "vectors", "distinct"):
        unit.plan(stage, [rows_label(*rows) for rows in ranges])


def hash_weights(unit: Unit) -> None:
    rows, hashes = hash_rows(unit.load(WEIGHTS[unit.index]))
    COPIES.send(unit, rows + unit.load(RANGES)[unit.index][0], hashes)


def make_vectors(unit: Unit) -> None:
    weights, order, copies = unit.load(WEIGHTS[unit.index]), unit.load(ORDER), COPIES.receive(unit)
    start, stop = unit.load(RANGES)[unit.index]
    rows = np.arange(start, stop, dtype=np.int32)
    originals = np.where(np.diff(weights.indptr), rows, np.int32(-1))
    originals[copies.rows - start] = copies.originals
    first = np.flatnonzero(originals == rows)
    unit.save(ORIGINALS[unit.index], originals)
    unit.save(FIRST[unit.index], rows[first])

    def arranged(chosen: np.ndarray) -> Vectors:
        """Parts may be joined end to end, so only the first has the terms' shares."""
        vectors = arrange(weights, chosen, order, unit.settings.measure)
        return vectors._replace(shares=vectors.shares[: 0 if unit.index else None])

    unit.save(VECTORS[unit.index], vectors := arranged(first))
    sample = arranged(first[:: order.counts.sum() // SAMPLE_ENTRIES]) if is_sampled(order) else vectors
    unit.save(SAMPLE[unit.index], sample)
    if unit.settings.all_pairs is not None:
        unit.save(ROW_VECTORS[unit.index], arranged(np.arange(stop - start)))


def number_rows(unit: Unit) -> None:
    originals = unit.load(ORIGINALS[unit.index])
    of_row = np.where(originals < 0, -1, np.searchsorted(unit.load(FIRST), originals)).astype(np.int32)
    unit.save(DISTINCT[unit.index], Distinct(of_row, unit.load(FIRST[unit.index])))


STAGES = (
    Stage("rank terms", "pairs", rank_terms, single, reads=(TERMS, RANGES)),
    Stage("hash weights", "pairs", hash_weights, planned, reads=(WEIGHTS, RANGES)),
    COPIES.stage,
    Stage("vectors", "pairs", make_vectors, planned, reads=(WEIGHTS, RANGES, ORDER, COPIES.copies), work=5),
    Stage("distinct", "pairs", number_rows, planned, reads=(ORIGINALS, FIRST)),
)
