"""What the page says of the whole map and the whole run, as a file or served. assets/data.js reads it."""

from typing import Any

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from textcomb.outputs.report import sharing
from textcomb.outputs.report.forms import OPTIONAL_MARKS, SAME_LETTERS
from textcomb.outputs.report.groups import Groups, cells_of_rows
from textcomb.outputs.report.layout import FEW_CELLS, LOOSE_GREY, LOOSE_SHARE, PALETTE, Grid
from textcomb.outputs.report.themes import describe_themes
from textcomb.results.data import ResultData
from textcomb.results.naming.keywords import spread
from textcomb.results.scores import confusion
from textcomb.results.tables import excerpt
from textcomb_workers.map.clustering.groups import largest
from textcomb_workers.map.data import MAP

_CORRECTIONS = 3000
_CONFUSION_SIDE = 120  # labels, and clusters
_DUPLICATE_GROUPS, _GROUP_MEMBERS = 500, 6
_LEFT_OUT = 200  # rows for each reason


def contents_of(result: ResultData, levels: dict[str, Groups], grid: Grid, shared: bool) -> dict[str, Any]:
    """All but the texts and the columns, which the page gets from its source (assets/sources.js)."""
    info = result.info
    contents = {
        "title": sharing.TITLE if shared else excerpt(info["input"], 120),
        "shared": shared,
        **{key: info[key] for key in ("counts", "seconds", "language", "map")},
        "version": info["versions"]["textcomb"],
        "label": result.columns.label,
        "threshold": result.settings.threshold,
        "quality": _quality(result, shared),
        "folding": {"marks": OPTIONAL_MARKS, "letters": list(SAME_LETTERS.items())},
        "palette": PALETTE,
        "loose": {"grey": LOOSE_GREY, "share": LOOSE_SHARE},
        "grid": {
            "centres": grid.centres.astype(np.float32),
            "size": grid.size,
            "counted": len(grid.centres) <= FEW_CELLS,
            "strengths": np.rint(100 * grid.strengths(levels["cell"].sizes)).astype(int),
            "distances": grid.distances(result.model.load(MAP).codebook).astype(np.float32),
        },
        "levels": _levels(levels, grid),
        "themes": describe_themes(result, levels["cluster"], shared),
    }
    if aside := info.get("set_aside"):
        contents["setAside"] = {"rows": aside["rows"]} if shared else aside
    if shared:
        return contents
    corrections = result.corrections.sort_by([("count", "descending")]).slice(0, _CORRECTIONS)
    return contents | {
        "notes": [excerpt(note, 1000) for note in info["notes"][:100]],
        "corrections": {"distinct": len(result.corrections), **corrections.to_pydict()},
        "duplicates": _duplicates(result),
        "leftOut": _left_out(result),
    }


def _levels(levels: dict[str, Groups], grid: Grid) -> dict[str, Any]:
    contents, hits, above = {}, levels["cell"].sizes, None
    for level, groups in levels.items():
        described, count = groups.described, len(groups.described)
        contents[level] = {
            "sizes": groups.sizes,
            "ignored": groups.ignored,
            "terms": [", ".join(item.terms) for item in described],
        }
        if level != "cell":
            contents[level] |= grid.regions(groups.of_cell, hits, coloured=level != "fine") | {
                "names": [item.name for item in described],
                "loose": np.array([item.loose for item in described]),
                "typicalStarts": np.cumsum([0, *(len(item.typical) for item in described)]),
                "typical": np.array([row for item in described for row in item.typical], int),
            }
            if above:  # the group above that has most of its texts
                overlap = sparse.coo_array(
                    (hits + 0.01, (groups.of_cell, above.of_cell)), (count, len(above.sizes))
                )
                most, parents = largest(overlap.tocsr(), 1).tocoo(), np.zeros(count, int)
                parents[most.row] = most.col  # SciPy's `argmax` loops over the rows in Python
                contents[level]["parents"] = parents
            above = groups
    return contents


def _quality(result: ResultData, shared: bool) -> dict[str, Any]:
    quality = dict(result.info["quality"])
    if table := quality.pop("confusion", None):
        counts = np.array(table["counts"])
        labels, clusters = (np.repeat(np.arange(len(sums)), sums) for sums in (counts.sum(1), counts.sum(0)))
        quality["chance"] = confusion(np.random.default_rng(0).permutation(labels), clusters).nmi
        if not (shared and sharing.is_private(result.columns.label or "", result)):
            quality["confusion"] = _confusion(table, counts, least=sharing.MIN_ROWS if shared else 1)
    return quality


def _confusion(table: dict[str, list], counts: np.ndarray, least: int) -> dict[str, Any]:
    """The largest labels and clusters, in an order that puts each label's main cluster on the diagonal."""
    totals = counts.sum(axis=1)
    labels = np.argsort(-totals, kind="stable")[:_CONFUSION_SIDE]
    labels = labels[totals[labels] >= least]
    clusters = np.argsort(-counts.sum(axis=0), kind="stable")[:_CONFUSION_SIDE]
    counts = counts * (counts >= least)
    labels = labels[np.argsort(counts[labels][:, clusters].argmax(axis=1), kind="stable")]
    if len(labels):
        clusters = clusters[np.argsort(counts[labels][:, clusters].argmax(axis=0), kind="stable")]
    return {
        "labels": [excerpt(table["labels"][label], 80) for label in labels],
        "clusters": np.array(table["clusters"])[clusters],
        "counts": counts[labels][:, clusters],
        "totals": totals[labels],
        "whole": counts.shape == (len(labels), len(clusters)),
    }


def _duplicates(result: ResultData) -> dict[str, Any]:
    """The largest groups, each with its first row and some of the others."""
    first = result.documents["duplicate_of"].fill_null(-1).to_numpy()
    leaders, copies = np.unique(first[first >= 0], return_counts=True)
    order = np.argsort(-copies, kind="stable")[:_DUPLICATE_GROUPS]
    shown, place = leaders[order], np.full(len(first) + 1, -1, np.int16)
    place[shown] = np.arange(len(shown))
    members = spread(place[first], len(shown), _GROUP_MEMBERS)
    rows = [[leader, *members[first[members] == leader].tolist()] for leader in shown.tolist()]
    return {"groups": len(leaders), "sizes": copies[order] + 1, "rows": rows}


def _left_out(result: ResultData) -> dict[str, list[int]]:
    unplaced = np.flatnonzero(cells_of_rows(result) < 0)
    statuses = result.documents["status"].take(unplaced)
    return {
        status: unplaced[np.asarray(pc.equal(statuses, status))][:_LEFT_OUT].tolist()
        for status in ("empty", "no_terms")
    }
