"""The tables of the input, of neighbours and of pairs, with an update's rows in them."""

import numpy as np
import pyarrow as pa

from textcomb.inputs.source import join_batches
from textcomb.results.data import ResultData
from textcomb.results.large import LargeTable, held
from textcomb_workers.engine.blobs import Blobs, concatenated
from textcomb_workers.errors import InputError
from textcomb_workers.map.keeping.data import CLOSER
from textcomb_workers.map.keeping.neighbours import with_neighbours
from textcomb_workers.pairs.data import LISTED, MOST_PAIRS, Graph, Listed


def merged(result: ResultData, rows: pa.Table, job: Blobs, graph: Graph) -> dict[str, LargeTable]:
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
    row, rank = np.nonzero(graph.neighbours >= 0)
    own = Listed(row + len(result.documents), graph.neighbours[row, rank], graph.scores[row, rank])
    return with_neighbours(result.neighbours, concatenated([closer, own]), result.settings.neighbours)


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
