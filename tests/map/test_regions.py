import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from textcomb_workers.errors import InputError
from textcomb_workers.map.cut import cut, split
from textcomb_workers.map.data import Map
from textcomb_workers.map.grid import hexgrid, patches
from textcomb_workers.map.grid.layout import MOST_CELLS, areas_of, lay_out, map_shape
from textcomb_workers.numerics.products import unit_rows
from textcomb_workers.settings import MAX_CELLS

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)
shapes = st.tuples(st.integers(1, 9), st.integers(1, 9))


def pieces(region, shape):
    """The number of connected patches of equal cells."""
    neighbours = hexgrid.neighbours(*shape)
    cell, side = np.nonzero((neighbours >= 0) & (region[neighbours] == region[:, None]))
    links = coo_array((np.ones(len(cell)), (cell, neighbours[cell, side])), (len(region), len(region)))
    return connected_components(links)[0]


def random_layout(generator, shape, alike=False):
    count = generator.integers(1, shape[0] * shape[1] + 1)
    centres = unit_rows(generator.standard_normal((1 if alike else count, 8), np.float32))
    areas = areas_of(generator.integers(1, 100, count) ** 3, shape[0] * shape[1])
    return lay_out(np.resize(centres, (count, 8)), areas, shape), count


def random_patches(generator, owner, shape, alike=False):
    cluster = np.arange(owner.max() + 1).repeat(generator.integers(np.bincount(owner)) + 1)
    means = generator.standard_normal((len(cluster), 8), np.float32) * (not alike)
    return patches.share_out(means, 1 + 9 * generator.random(len(cluster)), cluster, owner, shape), cluster


def random_map(generator, shape, flat=False):
    """With fine groups of which some have no texts."""
    owner, count = random_layout(generator, shape)
    group, _ = random_patches(generator, owner, shape)
    hits = generator.integers(3, size=len(owner)) * generator.integers(50, size=len(owner))
    hits[np.unique(owner, return_index=True)[1]] += 1
    return Map(generator.standard_normal((*shape, 4), np.float32) * (not flat), hits, owner, count, group)


@given(seeds, shapes, st.booleans())
def test_every_cluster_gets_one_connected_region(generator, shape, alike):
    owner, count = random_layout(generator, shape, alike)
    assert set(owner) == set(range(count))
    assert pieces(owner, shape) == count


def test_areas_follow_sizes_and_similar_clusters_touch():
    generator, shape = np.random.default_rng(0), (24, 20)
    centres = unit_rows(
        generator.standard_normal((6, 32)).repeat(2, axis=0) + 0.3 * generator.random((12, 32))
    )
    sizes = np.tile([100, 400], 6)
    owner = lay_out(centres.astype(np.float32), areas_of(sizes, 480), shape)
    assert np.bincount(owner) == pytest.approx(480 * sizes**0.8 / (sizes**0.8).sum(), rel=0.25)
    assert pieces(owner // 2, shape) == 6


@given(st.integers(1, 10**6), st.integers(1, MAX_CELLS))
def test_the_default_map_has_room_for_its_clusters(texts, clusters):
    rows, cols = map_shape(texts, min(clusters, texts), 1)
    assert min(8 * clusters, texts, MOST_CELLS) <= rows * cols <= 1.01 * MOST_CELLS


@given(seeds, shapes, st.booleans())
def test_cuts_are_exact_connected_nested_and_ordered(generator, shape, flat):
    trained = random_map(generator, shape, flat)
    _, hits, owner, count, _ = trained
    wanted = generator.integers(np.count_nonzero(hits)) + 1
    regions = cut(trained, wanted)
    assert regions.cluster.max() + 1 == wanted
    for region in regions:
        sizes = np.bincount(region, hits).tolist()
        assert sizes == sorted(sizes, reverse=True) and sizes[-1] > 0
        assert pieces(region, shape) == len(sizes)
    assert len(set(zip(*regions, strict=True))) == regions.fine.max() + 1
    assert len(set(zip(regions.broad, regions.cluster, strict=True))) == wanted
    assert len(set(zip(cut(trained, count).cluster, owner, strict=True))) == count


def test_a_bare_codebook_is_cut_into_its_used_cells_at_most():
    trained = Map(
        np.eye(3, dtype=np.float32)[None],
        np.array([2, 0, 5]),
        np.zeros(3, np.int32),
        3,
        np.zeros(3, np.int32),
    )
    assert cut(trained, None).cluster[[0, 2]].tolist() == [1, 0]
    with pytest.raises(InputError, match="at most 2"):
        cut(trained, 3)


@given(seeds, shapes)
def test_any_cells_are_split_into_parts_with_texts(generator, shape):
    trained = random_map(generator, shape)
    cells = np.union1d(np.flatnonzero(generator.random(len(trained.hits)) < 0.5), trained.hits.argmax())
    parts = generator.integers(np.count_nonzero(trained.hits[cells])) + 1
    sizes = np.bincount(split(trained, cells, parts), trained.hits[cells])
    assert len(sizes) == parts and sizes.all()


@given(seeds, shapes, st.booleans())
def test_each_fine_group_gets_a_connected_patch_of_its_cluster(generator, shape, alike):
    owner, _ = random_layout(generator, shape)
    group, cluster = random_patches(generator, owner, shape, alike)
    assert len(set(group)) == pieces(group, shape) == len(cluster)
    assert np.array_equal(cluster[group], owner)


def test_patches_follow_their_areas_and_keep_the_order_of_their_groups():
    generator, shape = np.random.default_rng(0), (36, 30)
    means, areas = generator.random((120, 2), np.float32), np.tile([6.0, 12.0], 60)
    group = patches.share_out(means, areas, np.zeros(120, int), np.zeros(1080, int), shape)
    assert np.bincount(group) == pytest.approx(areas, abs=3)
    sides = hexgrid.neighbours(*shape)
    beside = np.linalg.norm(means[group[sides]] - means[group, None], axis=2)[
        (sides >= 0) & (group[sides] != group[:, None])
    ]
    assert beside.mean() < 0.5 * np.linalg.norm(means - generator.permutation(means), axis=1).mean()
