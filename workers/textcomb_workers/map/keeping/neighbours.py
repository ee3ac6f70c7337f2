"""Puts an update's rows into the stored table of neighbours."""

import numpy as np
import pyarrow as pa

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.jit import kernel
from textcomb_workers.pairs.data import Listed

Pairs = tuple[np.ndarray, ...]  # row, neighbour and score: by row, and then best first


def with_neighbours(stored: pa.Table, new: Listed, k: int) -> pa.Table:
    """Each row's best k of the `stored` pairs and the `new`, which are in the same order and lose a tie."""
    kinds = {"row": np.int32, "neighbour": np.int32, "rank": np.int32, "score": np.float32}
    columns = tuple(np.empty(len(stored) + len(new.row), kind) for kind in kinds.values())
    waiting, filled = _typed(*new), 0
    for batch in stored.select(["row", "neighbour", "score"]).to_batches():
        filled, used = _merge(
            _typed(*(part.to_numpy() for part in batch.columns)), waiting, k, columns, filled
        )
        waiting = tuple(column[used:] for column in waiting)
    filled, _ = _merge(waiting, tuple(column[:0] for column in waiting), k, columns, filled)
    return pa.table([column[:filled] for column in columns], names=list(kinds))


def _typed(row: np.ndarray, other: np.ndarray, score: np.ndarray) -> Pairs:
    return frozen(row, np.int32), frozen(other, np.int32), frozen(score, np.float32)


@kernel
def _merge(old: Pairs, new: Pairs, k: int, out: tuple[np.ndarray, ...], filled: int) -> tuple[int, int]:
    """Append the old pairs, and the new that come before their last. Returns `filled` and the new used."""
    rows, others, ranks, scores = out
    last_row, rank = (rows[filled - 1], np.int64(ranks[filled - 1])) if filled else (np.int32(-1), 0)
    at = used = 0
    while at < len(old[0]):
        row, other, score = old[0][at], old[1][at], old[2][at]
        if used < len(new[0]) and (new[0][used] < row or (new[0][used] == row and new[2][used] > score)):
            row, other, score = new[0][used], new[1][used], new[2][used]
            used += 1
        else:
            at += 1
        last_row, rank = row, rank + 1 if row == last_row else 1
        if rank <= k:
            rows[filled], others[filled], ranks[filled], scores[filled] = row, other, rank, score
            filled += 1
    return filled, used
