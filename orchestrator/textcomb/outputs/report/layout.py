"""Where a map's cells and names go, and which colour each region has. The page and the picture share it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from textcomb.results.data import ResultData
from textcomb_workers.map.data import MAP
from textcomb_workers.map.grid import hexgrid

# Lightened from Paul Tol's colour-blind-safe "light" scheme, so that dark text reads on all of them.
PALETTE = ("#8fb9e3", "#f19e83", "#f1e3a0", "#69c9ad", "#ffbbc9", "#ade4ff", "#c9d65c", "#c3b1e1")
LOOSE_GREY, LOOSE_SHARE = "#d9dce1", 0.6  # a loosely held group's colour is this much of this grey
FEW_CELLS = 64  # up to this many, each cell shows its number of texts


@dataclass(frozen=True)
class Grid:
    centres: np.ndarray  # float[cells, 2]; y grows downwards, and the map's top left corner is at 0, 0
    beyond: np.ndarray  # int[cells, 6]: the cell beyond each side, or -1
    corners: np.ndarray  # float[7, 2], from a centre: side s runs from corner s to corner s + 1
    size: np.ndarray  # width, height

    @classmethod
    def of_map(cls, result: ResultData) -> "Grid":
        return cls.of(*result.model.load(MAP).codebook.shape[:2])

    @classmethod
    def of(cls, rows: int, cols: int) -> "Grid":
        if rows == 1:  # a zigzag column and a straight line link the same cells, and the line reads better
            rows, cols = cols, rows
        angles = np.radians(np.arange(7) * 60 - 30)
        corners = np.column_stack([np.cos(angles), np.sin(angles)]) / np.sqrt(3)
        centres = hexgrid.centres(rows, cols)
        centres += corners.max(axis=0) - centres.min(axis=0)
        size = centres.max(axis=0) + corners.max(axis=0)
        return cls(centres, hexgrid.neighbours(rows, cols), corners, size)

    def inner_sides(self, regions: np.ndarray) -> np.ndarray:
        """bool[cells, 6]: whether the cell beyond a side is of the same region."""
        return np.append(regions, -1)[self.beyond] == regions[:, None]

    def colours(self, regions: np.ndarray) -> list[int]:
        """An index into PALETTE for each region, unlike those of the regions that it touches.

        A region's number picks its colour where that is free, so an edit recolours little of the map.
        """
        cell, side = np.nonzero(~self.inner_sides(regions) & (self.beyond >= 0))
        touching: list[set[int]] = [set() for _ in range(regions.max() + 1)]
        for one, other in zip(regions[cell].tolist(), regions[self.beyond[cell, side]].tolist(), strict=True):
            touching[one].add(other)
        chosen, count = [-1] * len(touching), len(PALETTE)
        # Those with so many neighbours that no colour might be left for them choose first.
        for region in sorted(range(len(touching)), key=lambda region: len(touching[region]) < count):
            near = [chosen[other] for other in touching[region]]
            chosen[region] = min(((region + step) % count for step in range(count)), key=near.count)
        return chosen

    def anchors(self, regions: np.ndarray, hits: np.ndarray) -> np.ndarray:
        """float[regions, 3]: each name's x and y, deep inside its region, and the region's width there."""
        count, inner = regions.max() + 1, self.inner_sides(regions)
        depth = np.where(hits > 0, 1, 0.2)  # an empty cell is a poor place for a name
        for _ in range(8):  # diffusion that leaks at the borders leaves most in a region's middle
            depth = (depth + (depth[self.beyond] * inner).sum(axis=1)) / 7
        areas = np.maximum(np.bincount(regions), 1)
        middles = np.column_stack([np.bincount(regions, axis) / areas for axis in self.centres.T])
        off_centre = np.hypot(*(self.centres - middles[regions]).T) / np.sqrt(areas[regions])
        order = np.lexsort((-depth / (1 + off_centre), hits == 0, regions))  # a large region is deep all over
        deepest = order[np.minimum(np.searchsorted(regions[order], np.arange(count)), len(order) - 1)]
        across, down = np.abs(self.centres - self.centres[deepest[regions]]).T
        radius = 2.1 if len(hits) > FEW_CELLS else 0.1  # the middle of one cell is clear of the counts
        pull = (depth / depth[deepest[regions]]) ** 2 * (np.hypot(across, down) < radius)
        total = np.maximum(np.bincount(regions, pull), 1e-9)
        x, y = (np.bincount(regions, pull * axis) / total for axis in self.centres.T)
        width = np.bincount(regions, (down < 0.1) & (across < max(6, self.size[0] / 8)))
        return np.column_stack([x, y, width])

    def regions(self, regions: np.ndarray, hits: np.ndarray, coloured: bool = True) -> dict[str, Any]:
        """What the page needs to draw regions."""
        drawn = {"ofCell": regions, "anchors": self.anchors(regions, hits).round(2).astype(np.float32)}
        return drawn | ({"colours": np.array(self.colours(regions))} if coloured else {})

    @staticmethod
    def strengths(hits: np.ndarray) -> np.ndarray:
        """How much of its region's colour each cell gets: less the fewer texts it has."""
        full = np.sort(hits)[len(hits) * 4 // 5]
        return np.where(hits > 0, 0.6 + 0.4 * np.minimum(hits / max(full, 1), 1) ** 0.5, 0.42)

    def distances(self, codebook: np.ndarray) -> np.ndarray:
        """The U-matrix: each cell's mean distance to its neighbours in the space of the texts."""
        vectors = codebook.reshape(len(self.centres), -1)
        sides = [
            np.linalg.norm(vectors - vectors[others], axis=1) * (others >= 0) for others in self.beyond.T
        ]
        return np.sum(sides, axis=0) / np.maximum((self.beyond >= 0).sum(axis=1), 1)
