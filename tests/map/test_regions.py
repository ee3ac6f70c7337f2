import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from textcomb_workers.errors import InputError
from textcomb_workers.map.cut import cut, split
from textcomb_workers.map.data import Map
from textcomb_workers.map.fine import patches
from textcomb_workers.map.grid import hexgrid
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
    cells = np.arange(shape[0] * shape[1])
    areas = areas_of(generator.integers(1, 100, count) ** 3, len(cells))
    return lay_out(np.resize(centres, (count, 8)), areas, shape, cells), count


def random_map(generator, shape, flat=False):
    """With fine groups of which some have no texts."""
    (owner, count), group = random_layout(generator, shape), np.zeros(shape[0] * shape[1], np.int32)
    for number in range(count):
        centres, cells = generator.standard_normal((3, 8), np.float32), np.flatnonzero(owner == number)
        group[cells] = 3 * number + patches.share_out(centres, np.ones(3), shape, cells)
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
    owner = lay_out(centres.astype(np.float32), areas_of(sizes, 480), shape, np.arange(480))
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


@pytest.mark.parametrize("alike", [False, True])
def test_many_fine_groups_each_get_a_connected_patch(alike):
    generator, shape = np.random.default_rng(0), (36, 30)
    centres = np.resize(unit_rows(generator.standard_normal((1 if alike else 400, 8), np.float32)), (400, 8))
    group = patches.share_out(centres, areas_of(generator.integers(3, 99, 400), 1080), shape, np.arange(1080))
    assert len(set(group)) == pieces(group, shape) == 400
