"""The blobs of embeddings, and one way to read those of `--model` and of `--embeddings`."""

from collections.abc import Iterator, Sequence

import numpy as np

from textcomb_workers.engine.blobs import Key
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Unit

UNIT_ROWS = 256

UPLOADED = Key("embeddings", np.ndarray)  # float32[a shard's rows, e]
EMBEDDED = Key("embedded", np.ndarray)  # float16[UNIT_ROWS, e]
EMBEDDINGS = (UPLOADED, EMBEDDED)  # what a stage that calls `embeddings_of` reads


def embeddings_of(unit: Unit, rows: np.ndarray) -> np.ndarray | None:
    """[n, e]: the embeddings of these rows of the input, which must ascend; None if the job has none."""
    job = unit.job
    if not (job.embeddings or job.settings.model):
        return None
    key, starts = (UPLOADED, job.shard_starts) if job.embeddings else (EMBEDDED, unit_starts(job))
    return np.concatenate([unit.load(key[piece])[held] for piece, held in by_piece(rows, starts)])


def unit_starts(job: Job) -> list[int]:
    return [*range(0, job.rows, UNIT_ROWS), job.rows]


def by_piece(rows: np.ndarray, starts: Sequence[int]) -> Iterator[tuple[int, np.ndarray]]:
    """Each piece `starts[i]:starts[i + 1]` that holds some of the rows, and where in it they are."""
    cuts = np.searchsorted(rows, starts)
    for piece in np.flatnonzero(np.diff(cuts)).tolist():
        yield piece, rows[cuts[piece] : cuts[piece + 1]] - starts[piece]
