"""A map of thousands of fine groups opens as it is zoomed."""

import numpy as np
import pytest
from scipy.spatial import KDTree

import textcomb
from tests.outputs.reader import point_of
from textcomb.results.naming import Description
from textcomb_workers.engine.blobs import Blobs
from textcomb_workers.map.data import MAP, PLACEMENT, REGIONS, Placement, Regions
from textcomb_workers.map.grid import hexgrid

SIDE, COUNTS = 150, {"fine": 8000, "cluster": 150, "broad": 12}


@pytest.fixture(scope="module")
def large():
    """Nested regions of made-up names, with a row in every cell."""
    cells, random = SIDE**2, np.random.default_rng(0)
    result = textcomb.run(["late parcel", "money refund"] * (cells // 2))
    points, of_cell, regions = hexgrid.centres(SIDE, SIDE), np.arange(cells), {}
    for level, count in COUNTS.items():
        seats = points[random.choice(len(points), count, replace=False)]
        regions[level] = of_cell = KDTree(seats).query(points)[1].astype(np.int32)[of_cell]
        points = seats
    model = Blobs(result.model)
    model.save(REGIONS, Regions(**regions))
    model.save(PLACEMENT, Placement(np.arange(cells, dtype=np.int32), np.ones(cells, np.float32)))
    model.save(
        MAP, model.load(MAP)._replace(codebook=random.random((SIDE, SIDE, 2)), hits=np.ones(cells, int))
    )
    described = {
        level: [Description(f"{level} no{group}", [f"term{level}{group}"], []) for group in range(count)]
        for level, count in COUNTS.items()
    }
    return result.changed(model=model, described=described).tabulated()


def named_levels(tab):
    return set(
        tab.run("[...document.querySelectorAll('[data-open]')].map(one => one.dataset.open.split(':')[0])")
    )


def test_zooming_three_clicks_and_search_each_reach_a_fine_group(show, large):
    tab, seen = show(large), []
    for _ in range(7):
        seen.append(tab.text("#levels .shown").split()[0].rstrip("0123456789,"))
        assert 0 < len(tab.texts("#names text")) <= 250
        tab.wheel(point_of(tab, SIDE**2 // 2 + SIDE // 2), -150)
    assert list(dict.fromkeys(seen)) == ["Broad", "Clusters", "Fine"]
    assert named_levels(tab) == {"fine"} and "of 8,000 fine groups" in tab.text("#panel h2")

    tab.click("#zoom-fit")
    for level in "broad", "cluster", "fine":
        assert level in named_levels(tab)
        tab.click(f'[data-open^="{level}"]:not(.faded) tspan')
        assert tab.text("#panel h2").startswith(level)

    for query in "no7777", "termfine7777":
        tab.fill("#search", query)
        assert tab.texts("#names [data-open]") == tab.texts(".subjects .name") == ["fine no7777"]
    tab.click(".subjects .item")
    assert tab.run("cellsOf(levels.fine, 7777).every(cell => inSight(centreOf(cell))) && camera.zoom > 4")
