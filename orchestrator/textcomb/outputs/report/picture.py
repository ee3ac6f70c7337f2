"""map.png: the regions and their names. Pillow draws it in less time than Matplotlib takes to import."""

import re
import textwrap
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from textcomb.outputs.report import sharing
from textcomb.outputs.report.fonts import default_face, face_for, font
from textcomb.outputs.report.groups import Groups, groups_at
from textcomb.outputs.report.layout import FEW_CELLS, LOOSE_GREY, LOOSE_SHARE, PALETTE, Grid
from textcomb.results.data import ResultData
from textcomb.results.tables import excerpt

_INK, _GREY, _IGNORED = "#17202b", "#566170", "#eff1f4"
_MARGIN, _HEADER = 28, 84  # pixels
_SMALLEST_TYPE, _LEADING = 12, 1.16
_MOST_NAMES = 200
_OUTLINED = 20  # pixels to a cell, from which each has a faint outline
_UNBROKEN = re.compile(r"\S{25}")  # too long for a word that is worth keeping on one line

Box = tuple[float, float, float, float]


def write_picture(result: ResultData, path: Path | BinaryIO) -> None:
    """Beside a page for sharing, it keeps to the same rules."""
    grid, clusters, title = Grid.of_map(result), groups_at(result, "cluster"), result.info["input"]
    if not result.info.get("report_texts", True):
        clusters, title = sharing.without_rare_words({"cluster": clusters}, result)["cluster"], sharing.TITLE
    regions, hits = clusters.of_cell, result.hits
    sizes = clusters.sizes * ~clusters.ignored
    scale = min(float(np.clip(190 * np.count_nonzero(sizes) ** 0.5, 1000, 1800) / grid.size.max()), 340)
    width, height = (grid.size * scale).astype(int) + 2 * _MARGIN
    image = Image.new("RGB", (max(width, 640), height + _HEADER - _MARGIN), "white")
    origin = np.array([(image.width - width) // 2 + _MARGIN, _HEADER])
    image.paste(_hexagons(grid, clusters, hits, scale), tuple(origin.tolist()))

    draw, face = ImageDraw.Draw(image), default_face()
    title = excerpt(title, 40)
    draw.text((_MARGIN, 18), title if face_for(title) == face else "Map", _INK, font(face, 24))
    summary = f"{counted(int(sizes.sum()), 'text')} in {counted(int(np.count_nonzero(sizes)), 'cluster')}"
    draw.text((_MARGIN, 50), summary, _GREY, font(face, 16))

    anchors = grid.anchors(regions, hits) * scale + np.append(origin, 0)
    if len(hits) <= FEW_CELLS:
        for (x, y), count in zip(grid.centres * scale + origin, hits.tolist(), strict=True):
            draw.text((x, y + scale * 0.34), f"{count:,}", _INK, font(face, int(scale / 8)), "mm")
    taken: list[Box] = []
    for region in np.argsort(-sizes, kind="stable")[:_MOST_NAMES]:
        if sizes[region]:
            name = excerpt(clusters.described[region].name, 60)
            _write_name(
                draw, name if face_for(name) else f"Cluster {region}", anchors[region], image.width, taken
            )
    image.save(path, "PNG", compress_level=2)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _hexagons(grid: Grid, clusters: Groups, hits: np.ndarray, scale: float) -> Image.Image:
    """Drawn at twice the size and reduced, for smooth edges. A cell is paler the fewer texts it has."""
    image = Image.new("RGB", tuple((grid.size * scale * 2).astype(int).tolist()), "white")
    draw, regions = ImageDraw.Draw(image), clusters.of_cell
    colours = np.array([ImageColor.getrgb(PALETTE[colour]) for colour in grid.colours(regions)])[regions]
    greyed = LOOSE_SHARE * np.array([item.loose for item in clusters.described])[regions, None]
    colours = colours * (1 - greyed) + ImageColor.getrgb(LOOSE_GREY) * greyed
    colours[clusters.ignored[regions]] = ImageColor.getrgb(_IGNORED)
    strength = grid.strengths(hits)[:, None]
    fills = (colours * strength + 255 * (1 - strength)).astype(int)
    outlines = (grid.centres[:, None] + grid.corners) * scale * 2
    for outline, fill in zip(outlines.reshape(len(hits), -1).tolist(), fills.tolist(), strict=True):
        draw.polygon(outline, tuple(fill))
        if scale >= _OUTLINED:
            draw.line(outline, tuple((channel + 255) // 2 for channel in fill), 2)
    cell, side = np.nonzero(~grid.inner_sides(regions)[:, :3] & (grid.beyond[:, :3] >= 0))
    for border in np.hstack([outlines[cell, side], outlines[cell, side + 1]]).tolist():
        draw.line(border, "white", int(np.clip(scale / 4, 4, 12)))
    return image.reduce(2)


def _write_name(
    draw: ImageDraw.ImageDraw, name: str, anchor: np.ndarray, right: int, taken: list[Box]
) -> None:
    """Write a name as large as its region allows, and smaller or shorter where it would cover another."""
    x, y, room = anchor.tolist()
    parts = [
        (part, face_for(part, bold=not at) or default_face()) for at, part in enumerate(name.split(", "))
    ]
    largest = int(np.clip(room / 11, _SMALLEST_TYPE + 1, 22))
    for size, shown in (largest, None), (_SMALLEST_TYPE, None), (_SMALLEST_TYPE, 2), (_SMALLEST_TYPE, 1):
        columns = max(int(room / size / 0.72), 11)
        lines = [
            (line, font(face, size))
            for part, face in parts[:shown]
            for line in textwrap.wrap(part, columns, break_long_words=_UNBROKEN.search(part) is not None)
        ]
        half_width = max((typeface.getlength(line) for line, typeface in lines), default=0) / 2 + 2
        half_height = len(lines) * size * _LEADING / 2
        middle = min(max(x, half_width), right - half_width)
        box = middle - half_width, y - half_height, middle + half_width, y + half_height
        if not any(box[0] < b[2] and b[0] < box[2] and box[1] < b[3] and b[1] < box[3] for b in taken):
            taken.append(box)
            for at, (line, typeface) in enumerate(lines):
                draw.text((middle, box[1] + (at + 0.5) * size * _LEADING), line, _INK, typeface, "mm")
            return
