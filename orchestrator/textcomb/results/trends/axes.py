"""What texts are counted by: the periods of a time column, or the values of any other."""

import re
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb.results import PERIODS
from textcomb.results.columns import as_category
from textcomb.results.data import ResultData
from textcomb_workers.errors import InputError

MOST_PERIODS = 45  # of a length that textcomb chooses
LEAST_TEXTS = 30  # that such a period has on average, where a longer one would still give a few periods
FEW_PERIODS = 3
MOST_VALUES = 50  # of a column; the rarer ones are counted together
OTHER = "(other)"
BANDS = 5  # into which a column of many numbers is cut
_YEARS = (1000, 2200)
_WRITTEN = re.compile(r"creat|open|submit|sent|post|publish|receiv|start|record|^(date|time)", re.IGNORECASE)
_LATER = re.compile(r"updat|modif|resol|clos|due|birth|end|last", re.IGNORECASE)


class Axis(NamedTuple):
    column: str
    period: str | None  # one of PERIODS, or None if this is not time
    values: list[str]  # those that some text has. A period is its first day, in ISO form
    of_row: np.ndarray  # for each row that was asked about, its place in `values`, or -1
    note: str  # on values that could not be read


def time_axis(result: ResultData, rows: np.ndarray, column: str | None, period: str | None) -> Axis:
    if period not in (None, *PERIODS):
        raise InputError(f"--by is {period!r}. Give {', '.join(PERIODS)}; or use --column for a column.")
    name = _time_column(result) if column is None else _existing(result, column)
    times, note = _times(result, name), result.typed(name).note
    if times is None or (times := times.take(rows)).null_count == len(rows):
        raise InputError(note or f"The column {name!r} holds no dates. Name another with --time-column.")
    days = times.cast(pa.date32(), safe=False).dictionary_encode()
    period = period or _fitting_period(days.dictionary, len(rows) - times.null_count)
    starts, of_day = np.unique(pc.floor_temporal(days.dictionary, unit=period), return_inverse=True)
    return Axis(name, period, list(map(str, starts)), _of_rows(of_day, days), note)


def value_axis(result: ResultData, rows: np.ndarray, column: str) -> Axis:
    """Numbers are in their order, in bands if there are many. Other values go from the commonest."""
    name = _existing(result, column)
    found = result.typed(name)
    category = as_category(result.column(name)) if found.kind == "date" else found.values
    values = (found.values if found.kind == "number" else category.indices).take(rows)
    if values.null_count == len(rows):
        raise InputError(f"The column {name!r} has no values to count by. Name another with --column.")
    encoded = values.dictionary_encode()
    if found.kind == "number":
        labels, of_value = _bands(encoded.dictionary.to_numpy(), values.drop_null().to_numpy(), found.unit)
    else:
        order = np.argsort(-pc.value_counts(values.drop_null()).field("counts").to_numpy(), kind="stable")
        labels = category.dictionary.take(encoded.dictionary.take(order[:MOST_VALUES])).to_pylist()
        labels += [OTHER] * (len(order) > MOST_VALUES)
        of_value = np.minimum(np.argsort(order), MOST_VALUES)
    return Axis(name, None, labels, _of_rows(of_value, encoded), found.note)


def _of_rows(of_value: np.ndarray, encoded: pa.DictionaryArray) -> np.ndarray:
    return pa.array(of_value, pa.int32()).take(encoded.indices).fill_null(-1).to_numpy()


def _bands(distinct: np.ndarray, numbers: np.ndarray, unit: str) -> tuple[list[str], np.ndarray]:
    """Each band's label, and the band of each distinct number."""
    ordered = np.sort(distinct)
    many = len(distinct) > 3 * BANDS
    firsts = np.unique(np.quantile(numbers, np.arange(BANDS) / BANDS, method="lower")) if many else ordered
    lasts = ordered[np.append(np.searchsorted(ordered, firsts[1:]), len(ordered)) - 1]
    spans = (
        dict.fromkeys((f"{first:.10g}", f"{last:.10g}")) for first, last in zip(firsts, lasts, strict=True)
    )
    return [f"{' to '.join(span)} {unit}".strip() for span in spans], np.searchsorted(
        firsts, distinct, "right"
    ) - 1


def _existing(result: ResultData, column: str) -> str:
    names = result.column_names
    if column in names:
        return column
    close = "".join(f" Did you mean {name!r}?" for name in get_close_matches(column, names, 1))
    raise InputError(f"There is no column {column!r}.{close} The columns are {', '.join(names)}.")


def _time_column(result: ResultData) -> str:
    """Of several, the one that says when a text was written, and not when it was closed or changed."""
    names = result.other_columns
    names.sort(
        key=lambda name: (bool(_LATER.search(name)) and not _WRITTEN.search(name), not _WRITTEN.search(name))
    )
    for name in names:
        if _times(result, name) is not None or result.typed(name).undecided:
            return name
    raise InputError(
        "No column of the input holds dates. To compare the clusters by another column, give --column NAME."
    )


def _times(result: ResultData, name: str) -> pa.Array | None:
    """A column of dates, or of years."""
    found = result.typed(name)
    if found.kind == "number" and re.search(r"year|^py$|año|rok|jahr|année", name, re.IGNORECASE):
        years = found.values.to_numpy(zero_copy_only=False)
        valid = (years >= _YEARS[0]) & (years <= _YEARS[1])
        starts = (np.where(valid, years, 1970).astype(np.int64) - 1970).astype("datetime64[Y]")
        return pa.array(starts.astype("datetime64[ms]"), mask=~valid) if valid.any() else None
    return found.values if found.kind == "date" else None


def _fitting_period(days: pa.Array, texts: int) -> str:
    """The shortest that gives neither too many periods nor too thin ones."""
    counts = [len(pc.floor_temporal(days, unit=period).unique()) for period in PERIODS]
    for period, count, longer in zip(PERIODS, counts, counts[1:], strict=False):
        thin = texts < LEAST_TEXTS * count and longer >= FEW_PERIODS
        if count <= MOST_PERIODS and not thin and not longer == count > 1:  # monthly data are not daily
            return period
    return PERIODS[-1]
