"""Lays the clusters and their fine groups out, trains the SOM that joins them, and places every text."""

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.engine.blobs import Key, concatenated
from textcomb_workers.engine.partition import by_piece
from textcomb_workers.engine.stage import Unit, rows_label
from textcomb_workers.map import fit, place
from textcomb_workers.map.clustering import groups
from textcomb_workers.map.clustering.vectors import narrowed
from textcomb_workers.map.cut import cut
from textcomb_workers.map.data import (
    CLASSIFIER,
    FINE_GROUPS,
    MAP,
    MAP_ERRORS,
    NORMS,
    PLACEMENT,
    REGIONS,
    Map,
    MapErrors,
    Placement,
    Space,
)
from textcomb_workers.map.grid import layout, patches, som
from textcomb_workers.map.stages import fine
from textcomb_workers.map.stages.blocks import (
    BLOCKS,
    CLUSTERED,
    GRAPH_READS,
    TEXTS,
    Block,
    graph_of,
    planned_stage,
    range_of,
    single_stage,
)
from textcomb_workers.numerics.arrays import SparseRows, ranks, tally
from textcomb_workers.numerics.products import group_sums
from textcomb_workers.pairs.data import DISTINCT
from textcomb_workers.spelling.correcting_stages import RANGES

SCORED_ROWS = 2_000

UNPLACED = Key("unplaced_map", Map)  # without hits
RENUMBERED = Key("renumbered", np.ndarray)  # int32[g + 1]: each voted group's number on the map, or -1
PLACED = Key("placed", fit.Places)
FAMILIARITY = Key("familiarity", np.ndarray)  # as in `Places`, of every so many texts
HITS = Key("hits", np.ndarray)  # as in `Map`, of a range of rows


def train_som(unit: Unit) -> None:
    blocks, classifier, clustered = unit.load(BLOCKS), unit.load(CLASSIFIER), unit.load(CLUSTERED)
    totals, cluster = fine.totals_after(fine.ROUNDS, unit)
    rank, centres = ranks(-totals.sizes, cluster), classifier.centres
    kept = np.flatnonzero((totals.sizes >= groups.FEWEST_TEXTS) | (rank == 0))
    shape = unit.settings.map or layout.map_shape(blocks.starts[-1], len(centres), len(kept))
    areas = layout.areas_of(totals.sizes[kept], shape[0] * shape[1])
    owner = layout.lay_out(centres, np.bincount(cluster[kept], areas), shape)
    has_room = rank[kept] < np.bincount(owner)[cluster[kept]]
    kept, areas = kept[has_room], areas[has_room]
    totals, renumbered = groups.Totals.of_all([totals], kept), np.full(len(cluster) + 1, -1, np.int32)
    cluster, renumbered[kept] = cluster[kept], np.arange(len(kept))

    # The SOM learns from the sample, and from each group's keywords, as a rare subject may not be in it.
    as_texts = place.own_vectors(classifier.space, _plain(totals.sums, blocks.terms, classifier.space), None)
    point_cluster = np.append(clustered.cluster, cluster)
    points = place.on_the_map(np.vstack([clustered.vectors, as_texts.vectors]), centres, point_cluster)
    group = renumbered[np.append(unit.load(fine.VOTED[-1])[blocks.drawn], kept)]
    means = group_sums(points, group + 1, len(kept) + 1)[1:] / tally(group + 1, len(kept) + 1)[1:, None]
    means = means.astype(np.float32)
    patch = patches.share_out(means, areas, cluster, owner, shape)
    choices, generator = (
        som.Choices.of(owner, patch, point_cluster, group),
        np.random.default_rng(unit.settings.seed),
    )
    codebook = som.train(points, choices, means, patch, shape, generator)

    scored = generator.permutation(len(blocks.drawn))[:SCORED_ROWS]
    cell = som.best_among(points, codebook, choices)[scored]
    unit.save(MAP_ERRORS, MapErrors(*som.map_errors(points[scored], cell, codebook, shape)))
    hits = np.zeros(len(owner), np.int64)
    unit.save(UNPLACED, Map(codebook.reshape(*shape, -1), hits, owner, clustered.chosen, patch))
    unit.save(FINE_GROUPS, fine.groups_from(unit, totals, cluster))
    unit.save(RENUMBERED, renumbered)
    unit.plan("place", blocks.labels)
    unit.join(FAMILIARITY, blocks.size)
    unit.plan("place rows", [rows_label(*rows) for rows in unit.load(RANGES)])
    unit.join(PLACEMENT, len(unit.load(RANGES)))


def place_block(unit: Unit) -> None:
    """The texts vote once more, as new texts will, and each takes a cell of its group."""
    block, members, trained = Block.of(unit), unit.load(fine.MEMBERS[unit.index]), unit.load(UNPLACED)
    (neighbours, scores), fine_groups = graph_of(unit, *range_of(unit)), unit.load(FINE_GROUPS)
    around = unit.load(RENUMBERED).take(
        np.where(neighbours >= 0, unit.load(fine.VOTED[-1]).take(neighbours), -1)
    )
    group, points = groups.vote(members, fine_groups, around, scores), block.own.vectors.copy()
    points[~block.free] = unit.load(CLUSTERED).vectors[block.drawn]
    cell = place.best_cells(
        trained, unit.load(CLASSIFIER).centres, fine_groups, points, members.cluster, group
    )
    places = fit.describe(block.own, scores, cell, trained.codebook.reshape(len(trained.hits), -1))
    step = 1 + unit.load(BLOCKS).starts[-1] // fit.NORM_ROWS
    unit.save(PLACED[unit.index], places)
    unit.save(FAMILIARITY[unit.index], places.familiarity[-range_of(unit)[0] % step :: step].copy())


def place_rows(unit: Unit) -> None:
    """Each row takes the place of its distinct text."""
    rows, starts = unit.load(DISTINCT[unit.index]).of_row, unit.load(BLOCKS).starts
    texts, of_row = np.unique(np.append(rows, 0).clip(0), return_inverse=True)  # so there is at least one
    parts = [fit.Places(*(c[held] for c in unit.load(PLACED[at]))) for at, held in by_piece(texts, starts)]
    own, usual = fit.Places(*(c[of_row[:-1]] for c in concatenated(parts))), fit.norms(unit.load(FAMILIARITY))
    if starts[-1] == 1:
        own.agreement[:] = 1  # it has nothing to be compared with but itself
    cell = np.where(rows < 0, np.int32(-1), own.cell)
    unit.save(PLACEMENT[unit.index], Placement(cell, fit.judge(own, usual)[0] * (rows >= 0)))
    unit.save(HITS[unit.index], tally(cell + 1, len(unit.load(UNPLACED).hits) + 1)[1:])
    if not unit.index:
        unit.save(NORMS, usual)


def finish(unit: Unit) -> None:
    hits = np.sum(unit.load_all(HITS, len(unit.load(RANGES))), axis=0)
    unit.save(MAP, trained := unit.load(UNPLACED)._replace(hits=hits))
    unit.save(REGIONS, cut(trained, int(trained.owner.max()) + 1))


def _plain(sums: SparseRows, terms: np.ndarray, space: Space) -> csr_array:
    """Sums over some `terms`, as rows of length 1 over those of the space."""
    shape = len(sums.indptr) - 1, max(terms.max(initial=0), space.terms.max(initial=0)) + 1
    return narrowed(csr_array((sums.data, terms[sums.indices], sums.indptr), shape), space.terms)


_VOTES = (fine.KEYWORDS, fine.VOTED[-1], *fine.TOTALS[-1].reads, fine.GROUPS[-1])
STAGES = (
    single_stage("train SOM", train_som, RANGES, CLASSIFIER, CLUSTERED, *_VOTES),
    planned_stage(
        "place",
        place_block,
        *TEXTS,
        *GRAPH_READS,
        fine.MEMBERS,
        fine.VOTED[-1],
        UNPLACED,
        RENUMBERED,
        FINE_GROUPS,
    ),
    planned_stage("place rows", place_rows, DISTINCT, PLACED, FAMILIARITY, UNPLACED, work=0.5),
    single_stage("cut map", finish, RANGES, HITS, UNPLACED),
)
