"""The rows that report.html holds: all of a small input, and a sample of a large one."""

from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb.outputs.report.columns import other_columns
from textcomb.outputs.report.groups import Groups, cells_of_rows
from textcomb.outputs.report.packing import pack
from textcomb.outputs.report.rows import column_values, describe_rows, neighbours_of
from textcomb.results.data import ResultData
from textcomb.results.naming.keywords import places, spread

ALL_ROWS = 25_000  # the page has room for this many rows, and for up to twice as many short ones
TEXT_SHARE, VALUE_SHARE = 0.55, 0.15  # of the room; the rest is for ids, neighbours and word forms
LONGEST_TEXT, SHORTEST_CUT = 4000, 40  # characters
_SAMPLED_NEIGHBOURS = 2


def sample_contents(
    result: ResultData, levels: dict[str, Groups], contents: dict[str, Any], room: float, share: float
) -> dict[str, Any]:
    """The rows for a page with these other contents, in about `room` bytes. `share` scales their number."""
    sizes = pc.binary_length(result.texts).to_numpy()
    most = int(np.clip(room * TEXT_SHARE / (sizes.mean() + 1), ALL_ROWS * share, 2 * ALL_ROWS * share))
    rows = (
        np.arange(len(sizes)) if len(sizes) <= most else _sample(result, levels["cell"].sizes, contents, most)
    )
    longest = LONGEST_TEXT
    while longest > SHORTEST_CUT and np.minimum(sizes[rows], longest).sum() > room * TEXT_SHARE:
        longest = longest * 9 // 100 * 10
    is_cut = any(len(result.texts[row].as_py()) > longest for row in rows[sizes[rows] > longest].tolist())

    values, absent, spare = [], [], room * VALUE_SHARE
    for name in other_columns(result):
        size = len(pack(column := column_values(result, name, rows))) if spare > 0 else 1
        if size <= spare:
            values.append(column)
        else:
            absent.append(name)
        spare -= min(size, room * VALUE_SHARE / 10) if size > spare else size  # few tries that fail
    return describe_rows(result, levels, rows, longest) | {
        "longest": longest if is_cut else None,
        "neighbours": neighbours_of(result, rows),
        "values": values,
        "absentValues": absent,
    }


def _sample(result: ResultData, hits: np.ndarray, contents: dict[str, Any], most: int) -> np.ndarray:
    """The rows that the views list, then the typical ones, then some of every cell with their neighbours."""
    listed = np.array([*chain(*contents["duplicates"]["rows"], *contents["leftOut"].values())], int)
    typical, ranks = [], []
    for level in ("broad", "cluster", "fine"):
        if described := contents["levels"].get(level):
            typical.append(described["typical"])
            ranks.append(places(np.diff(described["typicalStarts"])) * (level == "fine"))
    best_first = np.concatenate(typical)[np.argsort(np.concatenate(ranks), kind="stable")][: most * 3 // 5]

    quota = np.ceil(hits * (most / hits.sum())).astype(np.int64)
    even = spread(cells_of_rows(result), len(quota), quota)
    counts = np.minimum(quota, hits)
    even = even[np.argsort(places(counts) / np.repeat(counts, counts), kind="stable")]  # any start is even
    first = np.append(best_first[: most // 20], even[: most // 10])
    closest = neighbours_of(result, np.unique(first), _SAMPLED_NEIGHBOURS)["rows"]
    wanted = np.concatenate([listed[: most // 5], best_first, first, closest, even])
    return np.sort(pa.array(wanted).unique()[:most].to_numpy())
