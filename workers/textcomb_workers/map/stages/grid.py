"""Lays the clusters and their fine groups out, trains the SOM that joins them, and places every text."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.engine.blobs import Key, concatenated
from textcomb_workers.engine.stage import Unit
from textcomb_workers.map import fit, place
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
)
from textcomb_workers.map.fine import groups, patches
from textcomb_workers.map.grid import layout, som
from textcomb_workers.map.stages import fine
from textcomb_workers.map.stages.blocks import (
    BLOCKS,
    CLUSTERED,
    NEIGHBOURS,
    TEXTS,
    Block,
    graph_of,
    planned_stage,
    range_of,
    single_stage,
)
from textcomb_workers.numerics.arrays import tally
from textcomb_workers.numerics.products import group_sums, unit_rows
from textcomb_workers.pairs.data import DISTINCT

SCORED_ROWS = 2_000


class Outline(NamedTuple):
    """The clusters' regions, and the g fine groups that are to share them."""

    shape: list[int]
    owner: np.ndarray  # int32[cells]
    cluster: np.ndarray  # int32[g]
    means: np.ndarray  # [g, d]
    areas: np.ndarray  # [g]; 0 for a group that is dropped


class Patches(NamedTuple):
    cells: np.ndarray  # of some clusters
    group: np.ndarray


OUTLINE = Key("outline", Outline)
LAST_TOTALS = Key("last_totals", groups.Totals)
PATCHES = Key("patches", Patches)
UNPLACED = Key("unplaced_map", Map)  # without hits
RENUMBERED = Key("renumbered", np.ndarray)  # int32[g + 1]: each voted group's number on the map, or -1
PLACED = Key("placed", fit.Places)


def lay_out_clusters(unit: Unit) -> None:
    blocks, classifier = unit.load(BLOCKS), unit.load(CLASSIFIER)
    totals, cluster = fine.totals_after(fine.ROUNDS, unit)
    kept = (totals.sizes >= groups.FEWEST_TEXTS) | (groups.ranks(totals.sizes, cluster) == 0)
    rows, cols = unit.settings.map or layout.map_shape(blocks.starts[-1], len(classifier.centres), kept.sum())
    areas = np.zeros(len(kept))
    areas[kept] = layout.areas_of(totals.sizes[kept], rows * cols)
    owner = layout.lay_out(
        classifier.centres, np.bincount(cluster, areas), (rows, cols), np.arange(rows * cols)
    )

    # A group's mean is that of its texts in the sample, and of its keywords, taken as one more text.
    sums, space = totals.sums, classifier.space
    shape = len(cluster), max(blocks.terms.max(initial=0), space.terms.max(initial=0)) + 1
    plain = narrowed(csr_array((sums.data, blocks.terms[sums.indices], sums.indptr), shape), space.terms)
    means = place.on_the_map(place.own_vectors(space, plain, None).vectors, classifier.centres, cluster)
    points, _, group = _sample(unit)
    means += group_sums(points, group + 1, len(cluster) + 1)[1:]
    means /= 1 + np.bincount(group + 1, minlength=len(cluster) + 1)[1:, None]
    unit.save(OUTLINE, Outline([rows, cols], owner, cluster, means, areas))
    unit.save(LAST_TOTALS, totals)
    unit.plan("lay out groups", [f"regions, part {part + 1}" for part in range(blocks.size)])


def lay_out_groups(unit: Unit) -> None:
    (rows, cols), owner, cluster, means, areas = unit.load(OUTLINE)
    parts, group = unit.load(BLOCKS).size, np.empty_like(owner)
    for number in range(unit.index, owner.max() + 1, parts):
        unit.check()
        cells, held = np.flatnonzero(owner == number), np.flatnonzero((cluster == number) & (areas > 0))
        centres = unit_rows(means[held] - means[held].mean(axis=0))
        group[cells] = held[patches.share_out(centres, areas[held], (rows, cols), cells)]
    cells = np.flatnonzero(owner % parts == unit.index)
    unit.save(PATCHES[unit.index], Patches(cells, group[cells]))


def train_som(unit: Unit) -> None:
    blocks, ((rows, cols), owner, cluster, means, _) = unit.load(BLOCKS), unit.load(OUTLINE)
    cells, voted = concatenated(unit.load_all(PATCHES, blocks.size))
    kept, patch = np.unique(voted[np.argsort(cells)], return_inverse=True)
    renumbered = np.full(len(cluster) + 1, -1, np.int32)
    renumbered[kept] = np.arange(len(kept))

    # Each group's mean is learned from too, as a rare subject may have no text in the sample.
    points, point_cluster, group = _sample(unit)
    vectors, point_cluster = np.vstack([points, means[kept]]), np.append(point_cluster, cluster[kept])
    choices = som.Choices.of(owner, patch, point_cluster, renumbered[np.append(group, kept)])
    generator = np.random.default_rng(unit.settings.seed)
    codebook = som.train(vectors, choices, means[kept], patch, (rows, cols), generator)
    scored = generator.permutation(len(points))[:SCORED_ROWS]
    cell = som.best_among(
        points[scored], codebook, som.Choices(choices.cells, *(end[scored] for end in choices[1:]))
    )
    unit.save(MAP_ERRORS, MapErrors(*som.map_errors(points[scored], cell, codebook, (rows, cols))))

    hits, chosen = np.zeros(len(owner), np.int64), unit.load(CLUSTERED).chosen
    unit.save(UNPLACED, Map(codebook.reshape(rows, cols, -1), hits, owner, chosen, patch.astype(np.int32)))
    unit.save(
        FINE_GROUPS,
        fine.groups_from(unit, groups.Totals.of_all([unit.load(LAST_TOTALS)], kept), cluster[kept]),
    )
    unit.save(RENUMBERED, renumbered)
    unit.plan("place", blocks.labels)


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
    unit.save(
        PLACED[unit.index],
        fit.describe(block.own, scores, cell, trained.codebook.reshape(len(trained.hits), -1)),
    )


def finish(unit: Unit) -> None:
    places, trained = concatenated(unit.load_all(PLACED, unit.load(BLOCKS).size)), unit.load(UNPLACED)
    if len(places.cell) == 1:
        places.agreement[:] = 1  # it has nothing to be compared with but itself
    usual, of_row = fit.norms(places.familiarity), unit.load(DISTINCT).of_row
    cell = np.append(places.cell, np.int32(-1)).take(of_row)
    trained = trained._replace(hits=tally(cell + 1, len(trained.hits) + 1)[1:])
    unit.save(MAP, trained)
    unit.save(NORMS, usual)
    unit.save(PLACEMENT, Placement(cell, np.append(fit.judge(places, usual)[0], np.float32(0)).take(of_row)))
    unit.save(REGIONS, cut(trained, int(trained.owner.max()) + 1))


def _sample(unit: Unit) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The vectors, clusters and voted groups of the texts that the clusters were learned from."""
    clustered = unit.load(CLUSTERED)
    points = place.on_the_map(clustered.vectors, unit.load(CLASSIFIER).centres, clustered.cluster)
    return points, clustered.cluster, unit.load(fine.VOTED[-1])[unit.load(BLOCKS).drawn].astype(np.int32)


_SAMPLE = (CLASSIFIER, CLUSTERED, fine.VOTED[-1])
STAGES = (
    single_stage("lay out clusters", lay_out_clusters, *_SAMPLE, fine.TOTALS[-1], fine.GROUPS[-1]),
    planned_stage("lay out groups", lay_out_groups, OUTLINE),
    single_stage("train SOM", train_som, *_SAMPLE, OUTLINE, PATCHES, LAST_TOTALS, fine.KEYWORDS),
    planned_stage(
        "place",
        place_block,
        *TEXTS,
        *NEIGHBOURS,
        fine.MEMBERS,
        fine.VOTED[-1],
        UNPLACED,
        RENUMBERED,
        FINE_GROUPS,
    ),
    single_stage("cut map", finish, DISTINCT, PLACED, UNPLACED),
)
