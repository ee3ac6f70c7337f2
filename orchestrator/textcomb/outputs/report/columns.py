"""The input's other columns, summed up for each cell so that they can colour the map."""

from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textcomb.outputs.report.layout import Grid
from textcomb.results.data import ResultData
from textcomb.results.naming.keywords import best_of_rows
from textcomb.results.tables import excerpt
from textcomb_workers.map.data import PLACEMENT

MOST_COLUMNS = 60
MOST_VALUES = 200  # of a category; rarer ones count as "other"
FEW_NUMBERS = 8  # a column with no more distinct numbers than this is a category
# A page for sharing skips a column with more or longer values: they may be people's names or free text.
SHARED_VALUES, SHARED_LENGTH = 30, 40
_CELL_VALUES = 150_000  # cells x columns
_ENTRIES = 300_000  # (cell, value) counts, for all columns together
_DATE = r"^\d{4}-\d\d-\d\d"
_NUMBER = r"^-?((0|[1-9]\d{0,14})(\.\d+)?|\.\d+)([eE][-+]?\d\d?)?$"  # 007 is a code


def describe_columns(result: ResultData, grid: Grid, least: int) -> list[dict[str, Any]]:
    """A value or a mean is given only if at least `least` rows stand behind it."""
    roles = result.columns
    names = [name for name in result.input.column_names if name not in (*roles.text, roles.id)]
    names.sort(key=lambda name: name != roles.label)
    del names[min(MOST_COLUMNS, _CELL_VALUES // len(grid.centres)) :]
    cell, entries = result.model.load(PLACEMENT).cell, _ENTRIES // max(len(names), 1)
    found = (_describe(result.input[name], name == roles.label, cell, grid, least, entries) for name in names)
    return [{"name": name, **column} for name, column in zip(names, found, strict=True) if column]


def _describe(
    column: pa.ChunkedArray, is_label: bool, cell: np.ndarray, grid: Grid, least: int, entries: int
) -> dict[str, Any] | None:
    typed = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    if (
        typed
        and not is_label
        and len(column[:1000].cast(pa.float64(), safe=False).unique()) > 2 * FEW_NUMBERS
    ):
        return _means("number", column.cast(pa.float64(), safe=False).to_numpy(), cell, grid, least)
    encoded = trimmed_text(column).dictionary_encode()
    distinct, codes = encoded.dictionary, np.where(cell >= 0, encoded.indices.fill_null(-1).to_numpy(), -1)
    if not is_label and len(distinct) > FEW_NUMBERS and (numbers := _numbers(distinct)):
        return _means(numbers[0], np.append(numbers[1], np.nan)[codes], cell, grid, least)
    if least > 1 and not is_label:
        longest = pc.max(pc.utf8_length(distinct)).as_py() or 0
        if len(distinct) > SHARED_VALUES or longest > SHARED_LENGTH:
            return None
    return _categories(distinct, codes, cell, grid, least, entries)


def trimmed_text(column: pa.ChunkedArray) -> pa.Array:
    """Trimmed strings; null for a blank, and for lists, objects and bytes."""
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        if not pa.types.is_nested(column.type):
            text = pc.utf8_trim_whitespace(column.cast(pa.large_string())).combine_chunks()
            return pc.if_else(pc.equal(text, ""), None, text)
    return pa.nulls(len(column), pa.large_string())


def _numbers(distinct: pa.Array) -> tuple[str, np.ndarray] | None:
    """The values as numbers or as days since 1970, if nearly all are. The rest, such as N/A, become NaN."""
    for kind, pattern in (("date", _DATE), ("number", _NUMBER)):
        if not pc.any(pc.match_substring_regex(distinct[:20], pattern)).as_py():
            continue
        matches = pc.match_substring_regex(distinct, pattern)
        if pc.sum(matches).as_py() >= 0.8 * len(distinct):
            values = pc.if_else(matches, distinct, None)
            if kind == "date":
                days = pc.strptime(
                    pc.utf8_slice_codeunits(values, 0, 10), "%Y-%m-%d", "s", error_is_null=True
                )
                values = days.cast(pa.date32()).cast(pa.int32())
            return kind, values.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return None


def _means(kind: str, values: np.ndarray, cell: np.ndarray, grid: Grid, least: int) -> dict[str, Any] | None:
    known, cells = (np.abs(values) < 1e300) & (cell >= 0), len(grid.centres)  # so that no sum is infinite
    counts = np.bincount(cell[known], minlength=cells)
    counts[counts < least] = 0
    means = np.bincount(cell[known], values[known], cells) / np.maximum(counts, 1) * (counts > 0)
    rounded = [float(f"{mean:.6g}") for mean in means.tolist()]
    return {"kind": kind, "counts": counts, "means": rounded} if counts.any() else None


def _categories(
    distinct: pa.Array, codes: np.ndarray, cell: np.ndarray, grid: Grid, least: int, entries: int
) -> dict[str, Any] | None:
    totals = np.bincount(codes[codes >= 0], minlength=len(distinct))
    if len(distinct) > MOST_VALUES and totals.max() < 2:
        return None  # ids or texts
    kept = np.argsort(-totals, kind="stable")[:MOST_VALUES]
    kept = kept[totals[kept] >= least]
    if not len(kept):
        return None
    rank = np.full(len(distinct) + 1, -1)
    rank[kept] = np.arange(len(kept))
    value, cells = rank[codes], len(grid.centres)
    counts = np.bincount((cell * len(kept) + value)[value >= 0], minlength=cells * len(kept)).reshape(
        cells, -1
    )
    listed = best_of_rows(sparse.csr_array(counts), max(3, entries // cells))
    commonest = np.where(counts.any(axis=1), counts.argmax(axis=1), len(kept))
    return grid.regions(commonest, counts.max(axis=1)) | {
        "kind": "category",
        "names": [excerpt(name, 80) for name in distinct.take(kept).to_pylist()],
        "totals": totals[kept],
        "starts": listed.indptr,
        "values": listed.indices,
        "counts": listed.data,
    }
