"""What the page shows of single rows. The file holds a sample of them, and the server gives any."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb.outputs.report.groups import Groups
from textcomb.results.columns import as_category
from textcomb.results.data import ResultData
from textcomb.results.large import taken
from textcomb_workers.map.data import PLACEMENT

NEIGHBOURS = 5
_LONGEST_VALUE = 200  # characters of an id, or of another column's value


def describe_rows(
    result: ResultData, levels: dict[str, Groups], rows: np.ndarray, longest: int
) -> dict[str, Any]:
    """A list or an array for each field, which `textAt` in assets/sources.js reads."""
    cell, fit = result.model.load(PLACEMENT)
    return {
        "rows": rows,
        "ids": _cut(taken(result.documents["id"], rows), _LONGEST_VALUE) if result.columns.id else None,
        "texts": _cut(result.texts.take(rows), longest),
        "fits": _percent(fit[rows]),
        "groups": {level: groups.of_rows(cell[rows]) for level, groups in levels.items()},
    }


def column_values(result: ResultData, name: str, rows: np.ndarray) -> dict[str, Any]:
    """The rows' values, as written. Row i has `distinct[codes[i]]`, or none if its code is -1."""
    encoded = as_category(taken(result.column(name), rows))
    codes = encoded.indices.fill_null(-1).to_numpy()
    return {"name": name, "distinct": _cut(encoded.dictionary, _LONGEST_VALUE), "codes": codes}


def neighbours_of(result: ResultData, rows: np.ndarray, most: int = NEIGHBOURS) -> dict[str, np.ndarray]:
    """For ascending rows: row i's best neighbours are entries `starts[i]:starts[i + 1]` of the others."""
    found = result.neighbours_of(rows)
    found = found.filter(pc.less_equal(found["rank"], most))
    return {
        "starts": np.append(np.searchsorted(found["row"].to_numpy(), rows), len(found)),
        "rows": found["neighbour"].to_numpy(),
        "scores": _percent(found["score"].to_numpy()),
    }


def _percent(shares: np.ndarray) -> np.ndarray:
    return np.rint(np.nan_to_num(shares) * 100).astype(np.int64)


def _cut(texts: pa.Array, longest: int) -> list[str]:
    start = pc.utf8_slice_codeunits(texts, 0, longest)
    marked = pc.binary_join_element_wise(start, pa.scalar("…", start.type), pa.scalar("", start.type))
    return pc.if_else(pc.less(pc.binary_length(start), pc.binary_length(texts)), marked, start).to_pylist()
