"""The tables of the input, of neighbours and of pairs, with an update's rows in them."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pyarrow as pa

from textcomb.inputs.source import join_batches
from textcomb.results.data import ResultData, held
from textcomb.results.neighbours import BATCH_ENTRIES
from textcomb_workers.engine.blobs import Blobs, concatenated
from textcomb_workers.errors import InputError
from textcomb_workers.map.keeping.data import CLOSER
from textcomb_workers.pairs.data import LISTED, MOST_PAIRS, Graph, Listed


def merged(result: ResultData, rows: pa.Table, job: Blobs, graph: Graph) -> dict[str, Callable[[], pa.Table]]:
    """The large tables. `job` holds the results of the update's job, and `graph` the new rows' neighbours."""
    tables = {
        "input": join_batches([result.input, rows]),
        "neighbours": _neighbours(result, concatenated(job.load_all(CLOSER)), graph),
    }
    if result.pairs is not None:
        tables["pairs"] = _pairs(result.pairs, concatenated(job.load_all(LISTED)))
    return result.large_tables | {name: held(table) for name, table in tables.items()}


def last_scores(result: ResultData) -> np.ndarray:
    """What a new row must beat to become a neighbour of each stored row."""
    scores = np.zeros(len(result.documents), np.float32)
    for batch in result.neighbours.to_batches():
        last = np.flatnonzero(batch["rank"].to_numpy() == result.settings.neighbours)
        scores[batch["row"].to_numpy()[last]] = batch["score"].to_numpy()[last]
    return scores


def _neighbours(result: ResultData, closer: Listed, graph: Graph) -> pa.Table:
    """The stored rows' lists with the `closer` new rows in their places, and then the new rows' own."""
    k, stored = result.settings.neighbours, result.neighbours
    owners, edges = (
        stored["row"].to_numpy(),
        [*range(0, len(result.documents), BATCH_ENTRIES // k), 2**31 - 1],
    )
    starts, cuts = (
        np.searchsorted(rows, np.array(edges, np.int32)).tolist() for rows in (owners, closer.row)
    )
    parts = [
        _merged(stored[slice(*own)], Listed(*(column[slice(*new)] for column in closer)), k)
        for own, new in zip(pairwise(starts), pairwise(cuts), strict=True)
    ]
    row, rank = np.nonzero(graph.neighbours[:, :k] >= 0)
    added = _lists(row + len(result.documents), graph.neighbours[row, rank], graph.scores[row, rank], k)
    return pa.concat_tables([*parts, pa.table(added)])


def _merged(stored: pa.Table, closer: Listed, k: int) -> pa.Table:
    """Only the lists that change are sorted. They replace the stored ones, and are never shorter."""
    columns, changed = {name: stored[name].to_numpy() for name in stored.column_names}, np.unique(closer.row)
    starts, stops = (np.searchsorted(columns["row"], changed, side) for side in ("left", "right"))
    lengths = stops - starts
    earlier = np.repeat(stops - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
    pairs = zip(("row", "neighbour", "score"), closer, strict=True)
    row, other, score = (np.append(columns[name][earlier], new) for name, new in pairs)
    order = np.lexsort((-score, row))  # stable, so ties go to the lower row
    lists = _lists(row[order], other[order], score[order], k)

    which = np.searchsorted(changed, lists["row"])
    is_extra = lists["rank"] > lengths[which]
    places = starts[which] + np.minimum(lists["rank"] - 1, lengths[which])
    shifted = places + np.cumsum(is_extra) - is_extra
    for name, column in columns.items():
        if is_extra.any() or name in ("neighbour", "score"):
            columns[name] = np.insert(column, places[is_extra], 0)
            columns[name][shifted] = lists[name]
    return pa.table(columns)


def check_pairs(result: ResultData, new_rows: int) -> None:
    rows = len(result.documents) + new_rows
    if result.settings.all_pairs == 0:
        _refuse_over_limit(rows * (rows - 1) // 2)


def _pairs(stored: pa.Table, new: Listed) -> pa.Table:
    _refuse_over_limit(len(stored) + len(new.row))
    return pa.concat_tables([stored, pa.table(new._asdict())]).sort_by(
        [("row", "ascending"), ("other", "ascending")]
    )


def _refuse_over_limit(pairs: int) -> None:
    if pairs > MOST_PAIRS:
        raise InputError(
            f"With these rows --all-pairs would list {pairs:,} pairs, and the limit is {MOST_PAIRS:,}. "
            "Run again on all the rows with a higher threshold."
        )


def _lists(row: np.ndarray, other: np.ndarray, score: np.ndarray, k: int) -> dict[str, np.ndarray]:
    """The columns for the first k of each row's neighbours, which are in order."""
    rank = np.arange(1, len(row) + 1) - np.searchsorted(row, row)
    whole = {"row": row, "neighbour": other, "rank": rank}
    return {name: column[rank <= k].astype(np.int32) for name, column in whole.items()} | {
        "score": score[rank <= k]
    }
