"""Adds a batch of rows to a finished map, whose blobs were uploaded beside them.

No pair of stored rows is compared again. Each new row is searched for among all rows, and each stored row
among the new ones only, for those that beat the last of its neighbours.
"""

import numpy as np
import pyarrow as pa

from textcomb_workers.embeddings.data import EMBEDDINGS, embeddings_of
from textcomb_workers.engine import partition
from textcomb_workers.engine.blobs import Key, concatenated
from textcomb_workers.engine.stage import Stage, Unit, planned, rows_label, single
from textcomb_workers.map.data import PLACEMENT, REGIONS
from textcomb_workers.map.keeping import placing
from textcomb_workers.map.keeping.data import (
    CLOSER,
    FOUND,
    LAST_SCORES,
    LEARNED,
    LINKED,
    NEW_WEIGHTS,
    Linked,
    stacked,
)
from textcomb_workers.map.keeping.learning import learn
from textcomb_workers.map.keeping.placing import UNIT_ROWS
from textcomb_workers.map.keeping.subjects import find_subjects
from textcomb_workers.numerics.arrays import SparseRows, row_range
from textcomb_workers.pairs import listing_stages
from textcomb_workers.pairs.copies import Members, collapse
from textcomb_workers.pairs.data import DISTINCT, LISTED, MAP_NEIGHBOURS, Graph, Listed
from textcomb_workers.pairs.nearest import nearest, nearest_above
from textcomb_workers.pairs.sweep.block import BLOCK_ROWS
from textcomb_workers.pairs.vectors import arrange, order_terms
from textcomb_workers.text.cleaning.cleaner import clean
from textcomb_workers.text.cleaning.data import SET_ASIDE, TEMPLATES
from textcomb_workers.text.data import INPUT
from textcomb_workers.text.rows import shard_texts
from textcomb_workers.text.tokenisers import cleaned_tokens, tokens_of
from textcomb_workers.weights import new_texts
from textcomb_workers.weights.data import WEIGHTS

STORED_ENTRIES = 1 << 21  # of neighbours, that a unit may find for stored rows

RANGES = Key("link_ranges", list[partition.Range])  # of all rows, the new ones first as they take longest


def learn_batch(unit: Unit) -> None:
    job, old_rows = unit.job, len(unit.load(LAST_SCORES))
    texts = pa.concat_arrays([shard_texts(unit, shard) for shard in range(job.shards)])
    if unit.settings.clean:
        cleaned = clean(texts, unit.load(TEMPLATES))
        unit.save(SET_ASIDE[0], cleaned.set_aside)
        tokens = cleaned_tokens(cleaned, unit.settings)
    else:
        tokens = tokens_of(texts, unit.settings)
    learned, weights = learn(tokens, unit, unit.settings)
    unit.save(LEARNED, learned)
    unit.save(NEW_WEIGHTS, weights)
    # Each unit of new rows prepares the stored ones for its search, which only pays for many.
    ranges = partition.pieces([(old_rows, old_rows + job.rows)], max(UNIT_ROWS, -(-job.rows // job.cores)))
    ranges += partition.pieces([(0, old_rows)], STORED_ENTRIES // unit.settings.neighbours)
    unit.save(RANGES, ranges)
    unit.plan("link", [rows_label(*rows) for rows in ranges])
    if job.settings.all_pairs is not None:
        unit.plan("list", [rows_label(*rows) for rows in partition.pieces([(0, job.rows)], BLOCK_ROWS)])


def link(unit: Unit) -> None:
    ranges, old_rows = unit.load(RANGES), len(unit.load(LAST_SCORES))
    start, stop = ranges[unit.index]
    if start >= old_rows:
        unit.save(LINKED[unit.index], _link_new(unit, np.arange(start, stop) - old_rows))
    else:
        unit.save(CLOSER[unit.index - _new_units(unit)], _link_stored(unit, start, stop))


def find(unit: Unit) -> None:
    parts, new = unit.load_all(LINKED, _new_units(unit)), unit.load(NEW_WEIGHTS)
    graph = Graph(*(table[:, :MAP_NEIGHBOURS] for table in concatenated([part.graph for part in parts])))
    is_free = ~np.concatenate([part.is_copy for part in parts]) & (np.diff(new.indptr) > 0)
    clusters = np.append(unit.load(REGIONS).cluster, -1)[unit.load(PLACEMENT).cell]
    unit.save(FOUND, find_subjects(_stored(unit).matrix(), clusters, new.matrix(), graph, is_free))


def list_pairs(unit: Unit) -> None:
    """With the new rows put first, their pairs are those of the first rows of a whole listing."""
    settings, new, stored = unit.settings, unit.load(NEW_WEIGHTS), _stored(unit)
    weights, least = stacked(new, stored), settings.all_pairs or 0
    rows = np.arange(len(weights.indptr) - 1)
    start, stop = partition.pieces([(0, unit.job.rows)], BLOCK_ROWS)[unit.index]
    vectors = arrange(weights, rows, order_terms(weights), settings.measure)
    found = listing_stages.pairs_above(
        vectors, collapse(weights).of_row, rows[start:stop], rows[start:], least, settings.measure
    )
    pairs = concatenated(list(found))
    if least == 0:
        pairs = listing_stages.with_zeros(pairs, start, stop, len(rows))
    ends = np.roll(rows, unit.job.rows).astype(np.int32)[np.stack([pairs.row, pairs.other])]
    unit.save(LISTED[unit.index], Listed(ends.min(axis=0), ends.max(axis=0), pairs.score))


def _link_new(unit: Unit, rows: np.ndarray) -> Linked:
    settings, new, distinct = unit.settings, unit.load(NEW_WEIGHTS), unit.load(DISTINCT)
    queries, old_rows = SparseRows.of(new.take(rows)), len(distinct.of_row)
    k = max(settings.neighbours, MAP_NEIGHBOURS)
    firsts, scores = nearest(queries, _stored(unit), k, settings.measure, distinct, False, unit.check)
    closest = firsts[:, :MAP_NEIGHBOURS], scores[:, :MAP_NEIGHBOURS]
    vectors = embeddings_of(unit, rows, queries.matrix())
    placed = placing.place_new(unit, settings, queries.matrix(), *closest, vectors)

    stored = Members.of(distinct).expand(Graph(np.where(firsts >= 0, distinct.of_row[firsts], -1), scores), k)
    others, other_scores = nearest(queries, new, k + 1, settings.measure, check=unit.check)
    other_scores[others == rows[:, None]] = 0
    both = np.hstack([stored.neighbours, others + old_rows])
    both_scores = np.hstack([stored.scores, other_scores])
    both_scores[both_scores >= placing.SAME] = 1  # as copies score in a run
    best = np.argsort(-both_scores, axis=1, kind="stable")[:, :k]
    both, both_scores = (np.take_along_axis(table, best, axis=1) for table in (both, both_scores))
    return Linked(
        placed, Graph(np.where(both_scores > 0, both, -1), both_scores), scores[:, 0] >= placing.SAME
    )


def _link_stored(unit: Unit, start: int, stop: int) -> Listed:
    settings, last = unit.settings, unit.load(LAST_SCORES)
    queries = SparseRows.of(row_range(_stored(unit).matrix(), slice(start, stop)))
    above = last[start:stop] / np.float32(placing.SAME)
    row, other, score = nearest_above(
        queries, unit.load(NEW_WEIGHTS), settings.neighbours, settings.measure, above, unit.check
    )
    return Listed(row + start, other + len(last), np.where(score >= placing.SAME, np.float32(1), score))


def _stored(unit: Unit) -> SparseRows:
    return unit.load(WEIGHTS)._replace(columns=unit.load(NEW_WEIGHTS).columns)


def _new_units(unit: Unit) -> int:
    return sum(start >= len(unit.load(LAST_SCORES)) for start, _ in unit.load(RANGES))


_WEIGHTS = (WEIGHTS, NEW_WEIGHTS, LAST_SCORES, RANGES)
STAGES = (
    Stage("learn words", "weigh", learn_batch, single, reads=(INPUT, LAST_SCORES, *new_texts.READS)),
    Stage("link", "pairs", link, planned, reads=(*_WEIGHTS, *EMBEDDINGS, *placing.READS)),
    Stage("list", "pairs", list_pairs, planned, reads=_WEIGHTS),
    Stage("find subjects", "map", find, single, reads=(*_WEIGHTS, LINKED, PLACEMENT, REGIONS)),
)
