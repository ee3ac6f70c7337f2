"""The documents closest to one text or to many: by their words and, where the map has them, by meaning."""

from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textcomb.execution.choice import available_cores
from textcomb.results import tables
from textcomb.results.data import ResultData
from textcomb.results.naming.keywords import best_of_rows
from textcomb.results.queries import embedded_as_stored, loaded, new_embeddings, read_all, stored_rows
from textcomb_workers.embeddings.data import BY_ROWS, ROW_EMBEDDINGS, TERM_EMBEDDINGS
from textcomb_workers.errors import InputError
from textcomb_workers.map.keeping.data import stacked
from textcomb_workers.numerics.arrays import SparseRows, row_range
from textcomb_workers.numerics.products import unit_rows, with_unit_rows
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.pairs.data import DISTINCT
from textcomb_workers.pairs.nearest import nearest
from textcomb_workers.pairs.top_k import encode, ranked
from textcomb_workers.text.rows import texts_of
from textcomb_workers.weights.data import TERMS, WEIGHTS
from textcomb_workers.weights.new_texts import weigh_new

SHARED_WORDS = 8
MEANING_SHARE = 0.7  # of a score; the rest is the cosine of the weights
THREAD_QUERIES = 2_000  # fewer would not pay for a thread's own search of the stored rows
BLOCK_ROWS, BLOCK_QUERIES = 16_384, 256  # scored at once, by meaning


def similar(result: ResultData, queries: Any, count: int, embeddings: Any = None, **reading: Any) -> pa.Table:
    """`queries` is one text, or any input. The table for an input also says whose each match is."""
    if not isinstance(count, Integral) or count < 1:
        raise InputError("Ask for at least one similar document.")
    if isinstance(queries, str):
        if given := [name for name, value in reading.items() if value not in (None, ())]:
            raise InputError(f"A search for one text has no option {given[0]!r}. Leave it out.")
        vectors = None if embeddings is None else np.atleast_2d(embeddings)
        return _closest(result, from_list([queries.encode(errors="replace").decode()]), count, vectors)[1]
    rows, columns = read_all(result, queries, reading)
    texts = texts_of(rows, columns)
    query, table = _closest(result, texts, count, embeddings)
    table = table.add_column(0, "query", [query])
    table = table.append_column("query_id", tables.ids_of(rows, columns).take(query))
    return table.append_column("query_text", texts.take(query))


def _closest(result: ResultData, texts: pa.Array, count: int, given: Any) -> tuple[np.ndarray, pa.Table]:
    """Each match's query, and the matches."""
    weights, count = _weights(result, texts), min(count, len(result.documents))
    vectors = _embeddings(result, texts, weights, given)
    if vectors is None:
        rows, scores = _by_words(result, weights, count)
    else:
        rows, scores = _by_meaning(result, weights, vectors, count)
    query, rank = np.nonzero(scores > 0)
    rows, scores = rows[query, rank], scores[query, rank]
    products = result.tfidf[rows] * _in_stored_columns(result, SparseRows.of(weights).take(query))
    shared, found = best_of_rows(products, SHARED_WORDS), result.documents.take(rows)
    words = loaded(result.model).load(TERMS).labels.take(shared.indices).cast(pa.string())
    columns = {"row": found["row"], "id": found["id"], "score": scores, "cluster": found["cluster"]}
    columns["shared"] = pa.ListArray.from_arrays(shared.indptr.astype(np.int32), words)
    return query, pa.table(columns | {"text": result.texts.take(rows)})


def _weights(result: ResultData, texts: pa.Array) -> csr_array:
    """A text that the result has keeps its stored weights."""
    stored = stored_rows(result, texts)
    is_new = stored < 0
    new = weigh_new(texts.filter(is_new), loaded(result.model), result.settings)
    if is_new.all():
        return new
    both = stacked(SparseRows.of(new), SparseRows.of(result.tfidf[stored[~is_new]]))
    return both.take(np.argsort(np.argsort(~is_new, kind="stable")))


def _in_stored_columns(result: ResultData, weights: csr_array) -> csr_array:
    return weights[:, : result.tfidf.shape[1]]


def _by_words(result: ResultData, weights: csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
    stored, distinct = result.model.load(WEIGHTS), result.model.load(DISTINCT)

    def search(queries: csr_array) -> tuple[np.ndarray, np.ndarray]:
        return nearest(SparseRows.of(queries), stored, count, result.settings.measure, distinct)

    if weights.shape[0] < THREAD_QUERIES:
        return search(weights)
    threads = min(available_cores(), 1 + weights.shape[0] // THREAD_QUERIES)
    parts = (weights[some] for some in np.array_split(np.arange(weights.shape[0]), threads))
    with ThreadPoolExecutor(threads) as pool:
        rows, scores = zip(*pool.map(search, parts), strict=True)
    return np.concatenate(rows), np.concatenate(scores)


def _embeddings(result: ResultData, texts: pa.Array, weights: csr_array, given: Any) -> np.ndarray | None:
    """The queries' embeddings, if there are any and the map has kept its own."""
    kept = result.model.get_or(ROW_EMBEDDINGS, None)
    if given is None:
        if kept is None and not len(result.model.get_or(TERM_EMBEDDINGS, BY_ROWS).terms):
            return None
        vectors = embedded_as_stored(result, texts, weights)
        return None if vectors is None else vectors * (np.diff(weights.indptr) > 0)[:, None]
    vectors = new_embeddings(result, given)
    if kept is None:
        raise InputError(
            "This map has not kept its rows' embeddings. Run it again, or leave --embeddings out."
        )
    if vectors is None or vectors.shape != (len(texts), kept.shape[1]):
        raise InputError(
            f"--embeddings needs {len(texts):,} rows of {kept.shape[1]} numbers: one for each query."
        )
    return vectors


def _by_meaning(
    result: ResultData, weights: csr_array, vectors: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Every stored row is scored, a block at a time. Ties go to the lower row."""
    by_terms, kept = result.model.get_or(TERM_EMBEDDINGS, BY_ROWS), result.model.get_or(ROW_EMBEDDINGS, None)
    words = _in_stored_columns(result, with_unit_rows(weights))
    # Double precision hides BLAS's rounding, which varies with the batch.
    vectors = unit_rows(vectors.astype(np.float64))
    best = np.zeros((len(vectors), count), np.uint64)
    for start in range(0, len(result.documents), BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        stored = row_range(result.tfidf, block)
        meanings = unit_rows((by_terms.of_rows(stored) if kept is None else kept[block]).astype(np.float64))
        meanings[np.diff(stored.indptr) == 0] = 0
        columns, rows = with_unit_rows(stored).T.tocsr(), start + np.arange(len(meanings))
        for first in range(0, len(vectors), BLOCK_QUERIES):
            some = slice(first, first + BLOCK_QUERIES)
            by_words = (1 - MEANING_SHARE) * (words[some] @ columns)
            scores = (MEANING_SHARE * vectors[some] @ meanings.T + by_words).astype(np.float32)
            scores = np.where(scores > 0, np.minimum(scores, 1), 0)
            keys = encode(scores, np.broadcast_to(rows, scores.shape))
            best[some] = np.partition(np.hstack([best[some], keys]), -count)[:, -count:]
    return ranked(best, "cosine")
