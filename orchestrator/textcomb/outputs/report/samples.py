"""The rows that the page holds: all of a small input, and an even sample of a large one."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb.outputs.report.columns import trimmed_text
from textcomb.results.data import ResultData
from textcomb.results.naming.keywords import places, spread
from textcomb_workers.map.data import MAP, PLACEMENT

ALL_ROWS = 25_000  # up to this many, the page holds every row
SAMPLED_ROWS = 10_000  # of a larger input; each brings its closest neighbours
NEIGHBOURS = 5
SAMPLED_NEIGHBOURS = 2
TEXT_BYTES = 7_000_000
LONGEST_TEXT = 4000  # characters
_DUPLICATE_GROUPS, _GROUP_MEMBERS = 500, 6
_LEFT_OUT = 200  # rows for each reason
_VALUES = 100_000  # of other columns, shown beside the texts


def sample_contents(result: ResultData, contents: dict[str, Any], share: float) -> dict[str, Any]:
    """The rows for a page that has these other contents, within a share of the usual budgets."""
    cell, hits = result.model.load(PLACEMENT).cell, result.model.load(MAP).hits
    duplicates, left_out = _duplicates(result), _left_out(result)
    if len(cell) <= ALL_ROWS * share:
        rows = np.arange(len(cell))
    else:
        quota = np.ceil(hits * (SAMPLED_ROWS * share / hits.sum())).astype(np.int64)
        typical = [row for level in contents["levels"].values() for rows in level["typical"] for row in rows]
        rows = np.append(spread(cell, len(hits), quota), np.array(typical[: int(SAMPLED_ROWS * share)], int))
        closest = _neighbours(result, rows, SAMPLED_NEIGHBOURS)[1]
        rows = np.unique(np.concatenate([rows, closest, *duplicates["rows"], *left_out.values()]))

    counts, neighbours, scores = _neighbours(result, rows, NEIGHBOURS)
    texts, longest = _shortened(result.texts if len(rows) == len(cell) else result.texts.take(rows), share)
    shown = [column["name"] for column in contents["columns"]][: int(_VALUES * share) // len(rows)]
    held = {
        "rows": rows,
        "ids": _cut(result.documents["id"].take(rows), 80).to_pylist() if result.columns.id else None,
        "texts": texts.to_pylist(),
        "longest": longest,
        "cells": cell[rows],
        "fits": _percent(result.model.load(PLACEMENT).fit[rows]),
        "values": [[key, _cut(trimmed_text(result.input[key].take(rows)), 80).to_pylist()] for key in shown],
        "starts": np.append(0, np.cumsum(counts)),
        "neighbours": neighbours,
        "scores": _percent(scores),
    }
    return {"held": held, "duplicates": duplicates, "leftOut": left_out}


def _neighbours(result: ResultData, rows: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How many of its best neighbours each row has, and their rows and scores, end to end."""
    table = result.neighbours
    owners = table["row"].to_numpy()
    first, last = (np.searchsorted(owners, bound.astype(owners.dtype)) for bound in (rows, rows + 1))
    counts = np.minimum(last - first, most)
    found = table.select(["neighbour", "score"]).take(np.repeat(first, counts) + places(counts))
    return counts, found["neighbour"].to_numpy(), found["score"].to_numpy()


def _shortened(texts: pa.Array, share: float) -> tuple[pa.Array, int | None]:
    """The texts, cut at the greatest length that fits the budget, and that length if any text is longer."""
    sizes = pc.binary_length(texts).to_numpy()
    longest = LONGEST_TEXT
    while longest > 40 and np.minimum(sizes, longest).sum() > TEXT_BYTES * share:
        longest = longest * 9 // 100 * 10
    cut = _cut(texts, longest)
    return cut, None if cut.equals(texts) else longest


def _cut(texts: pa.Array, longest: int) -> pa.Array:
    start = pc.utf8_slice_codeunits(texts, 0, longest)
    marked = pc.binary_join_element_wise(start, pa.scalar("…", start.type), pa.scalar("", start.type))
    return pc.if_else(pc.less(pc.binary_length(start), pc.binary_length(texts)), marked, start)


def _percent(shares: np.ndarray) -> np.ndarray:
    return np.rint(np.nan_to_num(shares) * 100).astype(np.int64)


def _duplicates(result: ResultData) -> dict[str, Any]:
    """The largest groups, each with its first row and some of the others."""
    first = result.documents["duplicate_of"].fill_null(-1).to_numpy()
    copies = np.bincount(first[first >= 0], minlength=len(first))
    leaders = np.flatnonzero(copies)
    largest = leaders[np.argsort(-copies[leaders], kind="stable")[:_DUPLICATE_GROUPS]]
    place = np.full(len(first) + 1, -1)
    place[largest] = np.arange(len(largest))
    members = spread(place[first], len(largest), _GROUP_MEMBERS)
    rows = [np.append(leader, members[first[members] == leader]) for leader in largest]
    return {"groups": len(leaders), "sizes": copies[largest] + 1, "rows": rows}


def _left_out(result: ResultData) -> dict[str, np.ndarray]:
    unplaced = np.flatnonzero(result.model.load(PLACEMENT).cell < 0)
    empty = pc.equal(result.documents["status"].take(unplaced), "empty").to_numpy().astype(bool)
    return {"empty": unplaced[empty][:_LEFT_OUT], "no_terms": unplaced[~empty][:_LEFT_OUT]}
