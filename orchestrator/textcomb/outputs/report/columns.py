"""The input's other columns, summed up for each cell and group. Every figure is exact, or is left out."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textcomb.outputs.report import sharing
from textcomb.outputs.report.groups import Groups, cells_of_rows
from textcomb.outputs.report.layout import Grid
from textcomb.results.columns import trimmed
from textcomb.results.data import ResultData
from textcomb.results.naming.keywords import best_of_rows
from textcomb.results.tables import excerpt

FEW_NUMBERS = 12  # a column of no more distinct numbers, such as ratings, also has its values counted
KEYED_VALUES = 20  # up to this many, each value has a colour of its own; more are named on the map
CHOICES = 200  # the commonest values, whose share of each cell can be shown
# A page for sharing skips a column with more or longer values: they may be people's names or free text.
SHARED_VALUES, SHARED_LENGTH = 30, 40
_NAMED_VALUES = 2000  # a rarer value is counted, and shown as "a rarer value"
_GROUP_VALUES = 4  # the commonest values that are listed for each group
_SHARE_ENTRIES = 250_000  # (value, cell) counts of one column
_LARGEST = 1e300  # so that no sum is infinite


def other_columns(result: ResultData) -> list[str]:
    """All but the text and the id, with the label first."""
    return sorted(result.other_columns, key=lambda name: name != result.columns.label)


def describe_column(
    result: ResultData, name: str, levels: dict[str, Groups], grid: Grid, shared: bool = False
) -> dict[str, Any] | None:
    """A number or a date gets `means`, and a category `values`. Ids and free text get at most a note."""
    if shared and sharing.is_private(name, result):
        return None
    least, is_label = sharing.MIN_ROWS if shared else 1, name == result.columns.label
    found, column = result.typed(name), dict[str, Any]()
    cells = cells_of_rows(result)
    cells = np.where(levels["cell"].ignored[cells], -1, cells)
    if found.kind != "text":
        numbers = found.values.cast(pa.int64()) if found.kind == "date" else found.values
        numbers = numbers.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        column = _means(numbers, cells, levels, least)
    if found.kind == "text" or is_label or (found.kind == "number" and has_few_values(found.values)):
        encoded = trimmed(result.column(name)).dictionary_encode()
        if is_label or _is_category(encoded.dictionary, len(encoded) - encoded.null_count, shared):
            column |= _values(encoded, cells, levels, grid, least)
    note = found.note
    if shared:  # the note quotes a value
        note = f"{found.unread:,} of its values could not be read." if found.unread else ""
    if not column and (shared or not note):
        return None
    kind = "category" if is_label and "values" in column else found.kind
    return {"name": name, "kind": kind, "unit": found.unit, "note": note, **column}


def has_few_values(values: pa.Array) -> bool:
    return all(pc.count_distinct(some).as_py() <= FEW_NUMBERS for some in (values[:1000], values))


def _is_category(distinct: pa.Array, filled: int, shared: bool) -> bool:
    if shared:
        longest = pc.max(pc.utf8_length(distinct)).as_py() or 0
        return len(distinct) <= SHARED_VALUES and longest <= SHARED_LENGTH
    return len(distinct) <= max(CHOICES, filled / 2)


def _counted_rows(
    levels: dict[str, Groups], cells: np.ndarray, codes: np.ndarray, least: int
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """For each level, finest first, the rows that count and their groups. Each row has a cell and a value,
    or -1.

    Rows start to count only in sets of at least `least` that share a value and a group. So no figure stands
    for fewer rows, and neither does the difference between a group's figure and those of its parts.
    """
    known = (codes >= 0) & (cells >= 0)
    counted = known & (least == 1)
    for level, groups in reversed(levels.items()):
        waiting = np.flatnonzero(known & ~counted)
        keys = groups.of_rows(cells[waiting]).astype(np.int64) << 32 | codes[waiting]
        _, owner, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        counted[waiting[sizes[owner] >= least]] = True
        yield level, np.flatnonzero(counted), groups.of_rows(cells[counted])


def _means(numbers: np.ndarray, cells: np.ndarray, levels: dict[str, Groups], least: int) -> dict[str, Any]:
    means, codes = {}, np.where(np.abs(numbers) < _LARGEST, np.int8(0), np.int8(-1))
    for level, rows, owners in _counted_rows(levels, cells, codes, least):
        count = len(levels[level].sizes)
        counts = np.bincount(owners, minlength=count)
        counts[counts < least] = 0
        mean = np.bincount(owners, numbers[rows], count) / np.maximum(counts, 1) * (counts > 0)
        # Eight digits are plenty, and the zeros in place of the rest cost nothing once packed.
        means[level] = {"counts": counts, "means": (mean.view(np.int64) & -(1 << 24)).view(np.float64)}
    return {"means": means} if any(level["counts"].any() for level in means.values()) else {}


def _values(
    encoded: pa.DictionaryArray, cells: np.ndarray, levels: dict[str, Groups], grid: Grid, least: int
) -> dict[str, Any]:
    """Values are numbered from the commonest. A number past the end of `names` is a rarer value."""
    codes = np.where(cells >= 0, encoded.indices.fill_null(-1).to_numpy(), -1)
    totals = np.bincount(codes + 1, minlength=len(encoded.dictionary) + 1)[1:]
    order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals >= least)]
    if not len(order):
        return {}
    rank = np.full(len(totals) + 1, -1)
    rank[order] = np.arange(len(order))
    codes, named = rank[codes], order[:_NAMED_VALUES]
    values: dict[str, Any] = {
        "names": [excerpt(name, 80) for name in encoded.dictionary.take(named).to_pylist()],
        "totals": totals[named],
        "distinct": len(order),
        "commonest": {},
    }
    for level, rows, owners in _counted_rows(levels, cells, codes, least):
        ones, shape = np.ones(len(rows), np.int32), (len(levels[level].sizes), len(order))
        counts = sparse.csr_array((ones, (owners, codes[rows])), shape)
        counts.data[counts.data < least] = 0
        counts.eliminate_zeros()
        values["commonest"][level] = _lists(best_of_rows(counts, _GROUP_VALUES))
        if level == "cell":
            by_value = counts[:, :CHOICES].T.tocsr()
            whole = np.searchsorted(by_value.indptr, _SHARE_ENTRIES, "right") - 1
            values["cells"] = _lists(by_value[:whole])
    if len(order) > KEYED_VALUES:
        best = values["commonest"]["cell"]
        first = np.append(best["items"], len(named))[best["starts"][:-1]]
        of_cell = np.where(np.diff(best["starts"]) > 0, np.minimum(first, len(named)), len(named))
        values["regions"] = grid.regions(of_cell, levels["cell"].sizes)
    return {"values": values}


def _lists(matrix: sparse.csr_array) -> dict[str, np.ndarray]:
    return {"starts": matrix.indptr, "items": matrix.indices, "counts": matrix.data}
