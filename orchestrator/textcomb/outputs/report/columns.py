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
from textcomb.results.columns import as_category
from textcomb.results.data import ResultData
from textcomb.results.large import row_slices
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
    if found.kind != "text":
        column = _means(
            found.values.cast(pa.int64()) if found.kind == "date" else found.values, cells, levels, least
        )
    if found.kind == "text" or is_label or (found.kind == "number" and has_few_values(found.values)):
        encoded = found.values if found.kind == "text" else as_category(result.column(name))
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


def _known(
    values: pa.Array, cells: np.ndarray, ignored: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The cells and the values of the rows that have both and are not ignored, a slice of rows at a time."""
    is_counted = np.append(~ignored, False)
    for part in row_slices(len(cells)):
        known = is_counted[cells[part]] & np.asarray(values[part].is_valid())
        yield cells[part][known], values[part].filter(known).to_numpy()


def _counted(
    levels: dict[str, Groups], cells: np.ndarray, codes: np.ndarray, rows: np.ndarray, least: int
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Entry i is the `rows[i]` rows of a cell with a value. For each level, finest first: the entries that
    count, and their groups.

    Rows start to count only in sets of at least `least` that share a value and a group. So no figure stands
    for fewer rows, and neither does the difference between a group's figure and those of its parts.
    """
    counted = np.full(len(cells), least == 1)
    for level, groups in reversed(levels.items()):
        waiting = np.flatnonzero(~counted)
        keys = groups.of_cell[cells[waiting]].astype(np.int64) << 32 | codes[waiting]
        owner = np.unique(keys, return_inverse=True)[1]
        counted[waiting[np.bincount(owner, rows[waiting])[owner] >= least]] = True
        yield level, np.flatnonzero(counted), groups.of_cell[cells[counted]]


def _means(numbers: pa.Array, cells: np.ndarray, levels: dict[str, Groups], least: int) -> dict[str, Any]:
    means, size = {}, len(levels["cell"].sizes)
    rows, sums = np.zeros((2, size))
    for cell, number in _known(numbers, cells, levels["cell"].ignored):
        is_usable = np.abs(number) < _LARGEST
        rows += np.bincount(cell, is_usable, size)
        sums += np.bincount(cell, number * is_usable, size)
    for level, counted, owners in _counted(levels, np.arange(size), np.zeros(size, int), rows, least):
        count = len(levels[level].sizes)
        counts = np.bincount(owners, rows[counted], count).astype(np.int64)
        counts[counts < least] = 0
        mean = np.bincount(owners, sums[counted], count) / np.maximum(counts, 1) * (counts > 0)
        # Eight digits are plenty, and the zeros in place of the rest cost nothing once packed.
        means[level] = {"counts": counts, "means": (mean.view(np.int64) & -(1 << 24)).view(np.float64)}
    return {"means": means} if any(level["counts"].any() for level in means.values()) else {}


def _values(
    encoded: pa.DictionaryArray, cells: np.ndarray, levels: dict[str, Groups], grid: Grid, least: int
) -> dict[str, Any]:
    """Values are numbered from the commonest. A number past the end of `names` is a rarer value."""
    by_cell = sparse.csr_array((len(levels["cell"].sizes), len(encoded.dictionary)), dtype=np.int32)
    for pairs in _known(encoded.indices, cells, levels["cell"].ignored):
        by_cell += sparse.csr_array((np.ones(len(pairs[0]), np.int32), pairs), by_cell.shape)
    totals = by_cell.sum(axis=0)
    order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals >= least)]
    if not len(order):
        return {}
    entries, named = by_cell[:, order].tocoo(), order[:_NAMED_VALUES]
    values: dict[str, Any] = {
        "names": [excerpt(name, 80) for name in encoded.dictionary.take(named).to_pylist()],
        "totals": totals[named],
        "distinct": len(order),
        "commonest": {},
    }
    for level, counted, owners in _counted(levels, entries.row, entries.col, entries.data, least):
        shape = len(levels[level].sizes), len(order)
        counts = sparse.csr_array((entries.data[counted], (owners, entries.col[counted])), shape)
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
