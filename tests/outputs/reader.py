"""What the tests of the page read from it, and do to it."""

import re

import numpy as np

from textcomb_workers.map.data import PLACEMENT

BLANK = "#eff1f4"


def cells_of(result):
    return result.model.load(PLACEMENT).cell


def point_of(tab, cell):
    """Where a cell's middle is in the window."""
    return tab.run(
        """cell => {
          const [{ left, top }, [x, y]] = [board.getBoundingClientRect(), toScreen(centreOf(cell))];
          return [left + x, top + y];
        }""",
        int(cell),
    )


def drawn_fills(tab):
    """The colour on the canvas at the middle of each cell."""
    return tab.run(
        """(() => {
          const copy = new OffscreenCanvas(canvas.width, canvas.height);
          const pen = copy.getContext("2d", { willReadFrequently: true });
          pen.drawImage(canvas, 0, 0);
          const pixel = cell => [...pen.getImageData(...toScreen(centreOf(cell)), 1, 1).data.slice(0, 3)];
          return allCells.map(cell => "#" + pixel(cell).map(one => one.toString(16).padStart(2, 0)).join(""));
        })()"""
    )


def lit_cells(tab):
    return set(np.flatnonzero(np.array(drawn_fills(tab)) != BLANK).tolist())


def tour(tab):
    """Visit every level, colouring and view, and give all the text seen."""
    seen = []
    for level in reversed(
        tab.run("[...document.querySelectorAll('#levels:not([hidden]) button')].map(one => one.value)")
    ):
        tab.click(f'#levels [value="{level}"]')
    for option in tab.texts("#colour option"):
        tab.choose("#colour", option)
        seen.append(tab.text())
    for selector in "#panel .groups .item", "#panel .texts .item":
        if tab.texts(selector):
            tab.click(selector)
            seen.append(tab.text())
    for title in reversed(tab.texts("#tabs a")):
        tab.click("#tabs a", title)
        seen.append(tab.text())
        assert tab.run("document.documentElement.scrollWidth <= innerWidth")
    text = "\n".join(seen)
    assert not re.search(r"\b(undefined|NaN|null|Infinity|false)\b|\[object", text)
    return text
