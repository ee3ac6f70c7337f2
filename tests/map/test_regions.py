import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from textcomb_workers.errors import InputError
from textcomb_workers.map.cut import cut
from textcomb_workers.map.data import Map
from textcomb_workers.map.grid import hexgrid
from textcomb_workers.map.grid.layout import lay_out, map_shape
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
    return lay_out(np.resize(centres, (count, 8)), generator.integers(1, 100, count) ** 3, shape), count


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
    owner = lay_out(centres.astype(np.float32), sizes, shape)
    assert np.bincount(owner) == pytest.approx(480 * sizes**0.8 / (sizes**0.8).sum(), rel=0.25)
    assert pieces(owner // 2, shape) == 6


@given(st.integers(1, 10**6), st.integers(1, MAX_CELLS))
def test_the_default_map_has_room_for_its_clusters(texts, clusters):
    rows, cols = map_shape(texts, min(clusters, texts))
    assert min(8 * clusters, texts, MAX_CELLS) <= rows * cols <= MAX_CELLS


@given(seeds, shapes, st.booleans())
def test_cuts_are_exact_connected_nested_and_ordered(generator, shape, flat):
    owner, count = random_layout(generator, shape)
    hits = generator.integers(3, size=len(owner)) * generator.integers(50, size=len(owner))
    hits[np.unique(owner, return_index=True)[1]] += 1
    codebook = generator.standard_normal((*shape, 4), np.float32) * (not flat)
    trained, wanted = Map(codebook, hits, owner, count), generator.integers(np.count_nonzero(hits)) + 1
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
    trained = Map(np.eye(3, dtype=np.float32)[None], np.array([2, 0, 5]), np.zeros(3, np.int32), 3)
    assert cut(trained, None).cluster[[0, 2]].tolist() == [1, 0]
    with pytest.raises(InputError, match="at most 2"):
        cut(trained, 3)
