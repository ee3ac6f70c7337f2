"""Takes in the names that the user typed into clusters.csv.

A spreadsheet that was left open saves back the rows of an earlier state, whose numbers may mean other
clusters by now. So a result remembers each row that it has listed, with the cells that it stood for. A row of
the file is an edit only if it is one of those, under a name that it was never listed with.
"""

import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from textcomb.inputs import read_small_table
from textcomb.results import given_names
from textcomb.results.data import Data, ResultData
from textcomb.results.editing.clusters import rename, tidy_name
from textcomb_workers.engine.blobs import Blobs, Key
from textcomb_workers.errors import InputError

LISTED = Key("listed_clusters", pa.Table)  # the columns of clusters.csv, and `cells`; the latest last
MOST_LISTED = 5_000
_MARKS = ("size", "terms", "example")  # two of them identify a row: a spreadsheet or its user may alter one

Row = dict[str, Any]
logger = logging.getLogger(__name__)


def listed(result: ResultData) -> pa.Table:
    """The rows that clusters.csv has held, and then those of the result's clusters."""
    now, regions = result.clusters, result.regions()
    cells = [np.flatnonzero(regions == number) for number in now["cluster"].to_pylist()]
    now = now.append_column("cells", pa.array(cells, pa.list_(pa.int32())))
    both = pa.concat_tables([result.model.get_or(LISTED, now[:0]), now])
    keys = zip(*(both[column].to_pylist() for column in ("cluster", "name", *_MARKS)), strict=True)
    latest = sorted({key: row for row, key in enumerate(keys)}.values())
    return both.take(pa.array(latest[-MOST_LISTED - len(now) :], pa.int64()))


def with_edited_names(result: Data, path: Path) -> Data:
    table = read_small_table(path)
    if not {"cluster", "name"} <= set(table.column_names):
        raise InputError(f"{path} needs its columns cluster and name. Put them back, or delete the file.")
    history = listed(result)
    known, unknown = history.drop_columns("cells").to_pylist(), list[str]()
    by_number: dict[str, list[int]] = {}
    for place, row in enumerate(known):
        by_number.setdefault(str(row["cluster"]), []).append(place)

    for typed in table.to_pylist():
        number, name = _whole_number(typed["cluster"]), tidy_name(typed["name"])
        places = [place for place in by_number.get(number, []) if _is_same_row(typed, known[place])]
        if number and not places:
            unknown.append(number)
        elif places and all(tidy_name(known[place]["name"]) != name for place in places):
            result = _renamed(result, history["cells"][places[-1]].as_py(), name)
            for place in places:  # the file has moved on from these names, so typing one again is an edit
                known[place]["name"] = name
    if unknown:
        logger.warning(
            "%s has rows that are not of this map (clusters %s), so their names were not taken. "
            "`textcomb recut %s` writes the file anew, and keeps yours beside it.",
            *(path, ", ".join(map(repr, unknown[:5])) + ", ..." * (len(unknown) > 5), path.parent),
        )
    model = Blobs(result.model)
    model.save(LISTED, history.set_column(1, "name", pa.array([row["name"] for row in known], pa.string())))
    return result.changed(model=model)


def _whole_number(cell: str) -> str:
    """A spreadsheet may write 3 as 3.0 or 3E+00."""
    with suppress(ValueError):
        return f"{float(cell):.15g}"
    return cell.strip()


def _is_same_row(typed: Row, written: Row) -> bool:
    marks = [typed[mark].strip() == str(written[mark]).strip() for mark in _MARKS if mark in typed]
    return sum(marks) >= min(len(marks), 2)


def _renamed(result: Data, cells: list[int], name: str) -> Data:
    """The name goes to the cluster that now has most of the documents of these cells."""
    number, _ = given_names.claim(given_names.GivenName(name, cells), result.regions(), result.hits)
    if not result.sizes[number]:
        return result
    return rename(result, number, "" if name == result.described["cluster"][number].name else name)
