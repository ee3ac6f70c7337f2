"""The tables that users get, built from a job's blobs."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb.execution.request import Finished
from textcomb_workers.duplicates.data import DUPLICATES
from textcomb_workers.engine.job import Columns
from textcomb_workers.map.data import Assigned, Placement, Regions
from textcomb_workers.pairs.data import LISTED
from textcomb_workers.spelling.data import CORRECTED

STATUSES = ("ok", "empty", "no_terms", "ignored")
_STATUS_TEXTS = pa.array(STATUSES, pa.string())
_TO_TEXT = pc.CastOptions(pa.string())
VISIBLE = r"[^\s\pZ\pC]"  # a text without such a character is empty


def ids_of(rows: pa.Table, columns: Columns) -> pa.Array:
    """The input's ids as text. Without an id column, a row's number is its id."""
    if columns.id not in rows.column_names:
        return pc.cast(pa.array(np.arange(len(rows))), options=_TO_TEXT)
    return rows[columns.id].cast(pa.string()).combine_chunks()


def documents(
    ids: pa.Array,
    texts: pa.Array,
    placement: Placement | Assigned,
    regions: Regions,
    duplicate_of: np.ndarray,
    ignored: Sequence[int] = (),
) -> pa.Table:
    unplaced = np.flatnonzero(placement.cell < 0)
    status = np.zeros(len(ids), np.int8)
    if len(unplaced):
        status[unplaced] = np.where(pc.match_substring_regex(texts.take(unplaced), VISIBLE), 2, 1)
    cluster = groups_of(placement.cell, regions.cluster)
    if len(ignored):
        status[np.isin(cluster, ignored)] = STATUSES.index("ignored")
    return pa.table(
        {
            "row": np.arange(len(ids)),
            "id": ids,
            "status": _STATUS_TEXTS.take(pa.array(status)),
            "cell": unless_negative(placement.cell),
            "cluster": unless_negative(cluster),
            "fit": pa.array(placement.fit, mask=placement.cell < 0),
            "duplicate_of": unless_negative(duplicate_of),
            "fine": unless_negative(groups_of(placement.cell, regions.fine)),
        }
    )


def groups_of(cell: np.ndarray, group_of_cell: np.ndarray) -> np.ndarray:
    """Each row's group, or -1 for a row without a cell."""
    return np.append(group_of_cell, -1).astype(np.int32)[cell]


def pairs(finished: Finished) -> pa.Table:
    return pa.concat_tables(pa.table(part._asdict()) for part in finished.blobs.load_all(LISTED))


def corrected(finished: Finished) -> pa.Table:
    texts = pa.chunked_array(finished.blobs.load_all(CORRECTED))
    return pa.table({"id": ids_of(finished.input(), finished.job.columns), "text": texts})


def duplicates(finished: Finished) -> pa.Table:
    found = finished.blobs.load(DUPLICATES)
    return pa.table(
        {
            "row": np.arange(finished.job.rows),
            "id": ids_of(finished.input(), finished.job.columns),
            "duplicate_of": unless_negative(found.duplicate_of),
            "score": pa.array(found.score, mask=found.duplicate_of < 0),
        }
    )


def unless_negative(values: np.ndarray) -> pa.Array:
    return pa.array(values, mask=values < 0)


def excerpt(text: str, characters: int) -> str:
    """The start of a text, on one line."""
    line = " ".join(text[: 8 * characters].split())
    return line if len(line) <= characters else line[: characters - 1].rstrip() + "…"
