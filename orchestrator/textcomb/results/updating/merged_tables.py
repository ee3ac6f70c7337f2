"""The tables of neighbours and of pairs, with an update's rows in them."""

import numpy as np
import pyarrow as pa

from textcomb.results.data import ResultData
from textcomb_workers.errors import InputError
from textcomb_workers.pairs.data import MOST_PAIRS, Graph, Listed


def last_scores(result: ResultData) -> np.ndarray:
    """What a new row must beat to become a neighbour of each stored row."""
    scores = np.zeros(len(result.documents), np.float32)
    for batch in result.neighbours.to_batches():
        last = np.flatnonzero(batch["rank"].to_numpy() == result.settings.neighbours)
        scores[batch["row"].to_numpy()[last]] = batch["score"].to_numpy()[last]
    return scores


def neighbours(result: ResultData, closer: Listed, graph: Graph) -> pa.Table:
    """The stored rows' lists with the `closer` new rows in their places, and then the new rows' own."""
    k, old_rows, stored = result.settings.neighbours, len(result.documents), result.neighbours
    changed = np.unique(closer.row)
    earlier = result.neighbours_of(changed)
    row, other, score = (
        np.append(earlier[name], new) for name, new in zip(("row", "neighbour", "score"), closer, strict=True)
    )
    order = np.lexsort((-score, row))  # stable, so ties go to the lower row
    lists = _lists(row[order], other[order], score[order], k)

    # The changed lists take the places of the stored ones. They are never shorter.
    owners = stored["row"].to_numpy()
    starts = np.searchsorted(owners, changed)
    lengths = np.searchsorted(owners, changed, side="right") - starts
    which, rank = np.searchsorted(changed, lists["row"]), lists["rank"]
    is_extra = rank > lengths[which]
    places = starts[which] + np.minimum(rank - 1, lengths[which])
    found = graph.neighbours[:, :k] >= 0
    added = _lists(
        np.nonzero(found)[0] + old_rows, graph.neighbours[:, :k][found], graph.scores[:, :k][found], k
    )
    columns = {}
    for name in stored.column_names:
        column = np.concatenate([chunk.to_numpy() for chunk in stored[name].chunks] or [lists[name][:0]])
        column[places[~is_extra]] = lists[name][~is_extra]
        if is_extra.any():
            column = np.insert(column, places[is_extra], lists[name][is_extra])
        columns[name] = pa.chunked_array([column, added[name]])
    return pa.table(columns)


def check_pairs(result: ResultData, new_rows: int) -> None:
    rows = len(result.documents) + new_rows
    if result.settings.all_pairs == 0:
        _refuse_over_limit(rows * (rows - 1) // 2)


def pairs(stored: pa.Table, new: Listed) -> pa.Table:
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
