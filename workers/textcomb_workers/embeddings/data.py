"""The blobs of embeddings, and one way to read them wherever they came from."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.engine.blobs import Key
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.partition import by_piece
from textcomb_workers.engine.stage import Unit
from textcomb_workers.numerics.arrays import in_columns
from textcomb_workers.numerics.kept import kept

UNIT_ROWS = 256


class TermEmbeddings(NamedTuple):
    """In a corpus too large to embed row by row, a row's embedding is the weighted sum of its terms'."""

    terms: np.ndarray  # int32[t]: columns of the weights. Empty where the rows themselves are embedded
    vectors: np.ndarray  # float16[t, e], less their mean

    def of_rows(self, weights: csr_array) -> np.ndarray:
        return in_columns(weights, self.terms).matrix() @ _widened(self.vectors)


@kept
def _widened(vectors: np.ndarray) -> np.ndarray:
    return vectors.astype(np.float32)


BY_ROWS = TermEmbeddings(np.zeros(0, np.int32), np.zeros((0, 0), np.float16))

UPLOADED = Key("embeddings", np.ndarray)  # float32[a shard's rows, e]
EMBEDDED = Key("embedded", np.ndarray)  # float16[UNIT_ROWS, e]: of rows, or of terms
TERM_EMBEDDINGS = Key("term_embeddings", TermEmbeddings)  # of every job with `--model`
ROW_EMBEDDINGS = Key("row_embeddings", np.ndarray)  # int8[rows, e], for `similar`; none if by terms
EMBEDDINGS = (UPLOADED, EMBEDDED, TERM_EMBEDDINGS)  # what a stage that calls `embeddings_of` reads


def embeddings_of(unit: Unit, rows: np.ndarray, weights: csr_array) -> np.ndarray | None:
    """[n, e]: the embeddings of these ascending rows of the input, which have these weights; or None."""
    if not (unit.job.embeddings or unit.settings.model):
        return None
    return row_embeddings(unit, rows) if is_by_rows(unit) else unit.load(TERM_EMBEDDINGS).of_rows(weights)


def is_by_rows(unit: Unit) -> bool:
    """Of a job that has embeddings."""
    return unit.job.embeddings or not len(unit.load(TERM_EMBEDDINGS).terms)


def row_embeddings(unit: Unit, rows: np.ndarray) -> np.ndarray:
    job = unit.job
    key, starts = (UPLOADED, list(job.shard_starts)) if job.embeddings else (EMBEDDED, unit_starts(job))
    return np.concatenate([unit.load(key[piece])[held] for piece, held in by_piece(rows, starts)])


def unit_starts(job: Job) -> list[int]:
    return [*range(0, job.rows, UNIT_ROWS), job.rows]
