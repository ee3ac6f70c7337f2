import numpy as np
import pytest
from minisom import MiniSom

from textcomb_workers.map.grid import hexgrid

SHAPES = [(1, 1), (1, 2), (2, 1), (3, 4), (4, 3), (5, 5), (6, 6)]


@pytest.mark.parametrize("shape", SHAPES)
def test_centres_are_minisoms(shape):
    x, y = MiniSom(*shape, 2, topology="hexagonal").get_euclidean_coordinates()
    np.testing.assert_allclose(hexgrid.centres(*shape), np.column_stack([x.ravel(), y.ravel()]), atol=1e-3)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_side_holds_the_cell_one_step_that_way(shape):
    centres, neighbours = hexgrid.centres(*shape), hexgrid.neighbours(*shape)
    for side, angle in enumerate(np.radians(np.arange(0, 360, 60))):
        beyond = centres + np.array([np.cos(angle), np.sin(angle)])
        there = np.linalg.norm(beyond[:, None] - centres, axis=2) < 1e-6
        assert neighbours[:, side].tolist() == np.where(there.any(axis=1), there.argmax(axis=1), -1).tolist()
