import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from minisom import MiniSom
from PIL import Image, ImageColor, ImageDraw

import textcomb
from textcomb.outputs.report import fonts
from textcomb.outputs.report.layout import PALETTE, Grid
from textcomb.outputs.report.picture import write_picture


@pytest.fixture
def drawn(monkeypatch):
    """A result's picture, and the lines of text that were drawn on it."""
    lines, text = [], ImageDraw.ImageDraw.text
    monkeypatch.setattr(ImageDraw.ImageDraw, "text", lambda *args: lines.append(args[2]) or text(*args))

    def draw(result):
        write_picture(result, file := io.BytesIO())
        return Image.open(file), lines

    return draw


def test_the_picture_names_and_colours_every_cluster(drawn, tickets):
    image, lines = drawn(tickets)
    assert all(item.name.split(", ")[0] in " ".join(lines) for item in tickets.describe())
    used = {colour for _, colour in image.getcolors(1 << 20)}
    assert len(used & set(map(ImageColor.getrgb, PALETTE))) >= 5


def test_two_hexagons_lie_side_by_side_with_their_hit_counts(drawn):
    image, lines = drawn(textcomb.run(["late parcel"] * 7 + ["money refund"] * 4, recipe="v1"))
    assert {"7", "4"} <= set(lines)
    assert image.width > image.height


def test_a_name_that_no_font_can_draw_gives_way_to_a_number(drawn, monkeypatch):
    monkeypatch.setattr(fonts, "_SYSTEM_FONTS", ())
    _, lines = drawn(textcomb.run(["信用卡"] * 7 + ["żółć"] * 4, clusters=2, language="en"))
    assert {"Cluster 0", "żółć"} <= set(lines)


@given(st.integers(1, 14), st.integers(1, 14), st.integers(1, 80), st.integers(0, 99))
def test_touching_regions_differ_in_colour_and_names_lie_in_the_map(rows, cols, count, seed):
    grid, random = Grid.of(rows, cols), np.random.default_rng(seed)
    seats = random.permutation(grid.centres)[:count]
    regions = np.linalg.norm(grid.centres[:, None] - seats, axis=2).argmin(axis=1)
    colours = np.array(grid.colours(regions))[regions]
    cell, side = np.nonzero(grid.beyond >= 0)
    other = grid.beyond[cell, side]
    assert np.array_equal(colours[cell] == colours[other], regions[cell] == regions[other])
    middles = (grid.corners[side] + grid.corners[side + 1]) / 2
    assert np.allclose(grid.centres[cell] + 2 * middles, grid.centres[other])
    anchors = grid.anchors(regions, random.integers(0, 3, len(regions)))[:, :2]
    assert (anchors > 0).all() and (anchors < grid.size).all()


def test_a_merge_leaves_most_colours_as_they_were():
    grid = Grid.of(30, 30)
    seats = np.random.default_rng(0).permutation(grid.centres)[:40]
    regions = np.linalg.norm(grid.centres[:, None] - seats, axis=2).argmin(axis=1)
    before, after = (np.array(grid.colours(one)) for one in (regions, np.where(regions == 3, 1, regions)))
    assert np.mean(before == after) > 0.8


def test_the_u_matrix_is_minisoms():
    # An odd height: at an even one, MiniSom's distance_map shifts other lines than its coordinates do.
    som = MiniSom(4, 5, 6, topology="hexagonal", random_seed=0)
    ours, theirs = Grid.of(4, 5).distances(som.get_weights()), som.distance_map("mean").ravel()
    assert np.allclose(ours / ours.max(), theirs)
