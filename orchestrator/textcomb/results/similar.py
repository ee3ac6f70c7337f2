"""The documents closest to one text or to many: by their words and, where the map has them, by meaning."""

from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textcomb.execution.choice import available_cores
from textcomb.inputs.source import join_batches
from textcomb.results import tables
from textcomb.results.data import ResultData
from textcomb.results.naming.keywords import best_of_rows
from textcomb.results.queries import new_embeddings, read_new, stored_rows
from textcomb_workers.embeddings.data import BY_ROWS, ROW_EMBEDDINGS, TERM_EMBEDDINGS
from textcomb_workers.embeddings.models import embed
from textcomb_workers.errors import InputError
from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.numerics.products import unit_rows, with_unit_rows
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.pairs.data import DISTINCT
from textcomb_workers.pairs.nearest import nearest
from textcomb_workers.text.cleaning.cleaner import cleaned_texts
from textcomb_workers.text.cleaning.data import templates_of
from textcomb_workers.text.rows import texts_of
from textcomb_workers.weights.data import TERMS, WEIGHTS
from textcomb_workers.weights.new_texts import weigh_new

SHARED_WORDS = 8
MEANING_SHARE = 0.7  # of a score; the rest is the cosine of the weights
THREAD_QUERIES = 2_000  # fewer would not pay for a thread's own search of the stored rows
BLOCK_ROWS, BLOCK_QUERIES = 16_384, 256  # scored at once, by meaning
_LAST_ROW = 2**32 - 1


def similar(result: ResultData, queries: Any, count: int, embeddings: Any = None, **reading: Any) -> pa.Table:
    """`queries` is one text, or any input. The table for an input also says whose each match is."""
    if not isinstance(count, Integral) or count < 1:
        raise InputError("Ask for at least one similar document.")
    if isinstance(queries, str):
        if given := [name for name, value in reading.items() if value not in (None, ())]:
            raise InputError(f"A search for one text has no option {given[0]!r}. Leave it out.")
        vectors = None if embeddings is None else np.atleast_2d(embeddings)
        return _closest(result, from_list([queries.encode(errors="replace").decode()]), count, vectors)[1]
    source = read_new(result, queries, reading)
    if not (batches := list(source.batches)):
        raise InputError(f"There are no queries in {source.name}. Give at least one text.")
    rows = join_batches(batches)
    texts = texts_of(rows, source.columns)
    query, table = _closest(result, texts, count, embeddings)
    table = table.add_column(0, "query", [query])
    table = table.append_column("query_id", tables.ids_of(rows, source.columns).take(query))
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
    products = result.tfidf[rows] * weights[query][:, : result.tfidf.shape[1]]
    shared, found = best_of_rows(products.tocsr(), SHARED_WORDS), result.documents.take(rows)
    words = result.model.load(TERMS).labels.take(shared.indices).cast(pa.string())
    columns = {"row": found["row"], "id": found["id"], "score": scores, "cluster": found["cluster"]}
    columns["shared"] = pa.ListArray.from_arrays(shared.indptr.astype(np.int32), words)
    return query, pa.table(columns | {"text": result.texts.take(rows)})


def _weights(result: ResultData, texts: pa.Array) -> csr_array:
    """A text that the result has keeps its stored weights."""
    stored, new = stored_rows(result, texts), weigh_new(texts, result.model, result.settings)
    if (stored < 0).all():
        return new
    old = result.tfidf[np.maximum(stored, 0)]
    old.resize(new.shape)
    weights = (old * (stored >= 0)[:, None] + new * (stored < 0)[:, None]).tocsr()
    weights.eliminate_zeros()
    return weights


def _by_words(result: ResultData, weights: csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
    stored, distinct = result.model.load(WEIGHTS), result.model.load(DISTINCT)
    threads = min(available_cores(), 1 + weights.shape[0] // THREAD_QUERIES)

    def search(queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return nearest(SparseRows.of(weights[queries]), stored, count, result.settings.measure, distinct)

    with ThreadPoolExecutor(threads) as pool:
        rows, scores = zip(
            *pool.map(search, np.array_split(np.arange(weights.shape[0]), threads)), strict=True
        )
    return np.concatenate(rows), np.concatenate(scores)


def _embeddings(result: ResultData, texts: pa.Array, weights: csr_array, given: Any) -> np.ndarray | None:
    """The queries' embeddings, if there are any and the map has kept its own."""
    vectors = None if given is None else new_embeddings(result, given)
    by_terms, kept = result.model.get_or(TERM_EMBEDDINGS, BY_ROWS), result.model.get_or(ROW_EMBEDDINGS, None)
    if vectors is not None:
        if kept is None:
            raise InputError(
                "This map has not kept its rows' embeddings. Run it again, or leave --embeddings out."
            )
        if vectors.shape != (len(texts), kept.shape[1]):
            raise InputError(
                f"--embeddings needs {len(texts):,} rows of {kept.shape[1]} numbers: one for each query."
            )
        return vectors
    if len(by_terms.terms):
        return by_terms.of_rows(weights)
    if kept is None or not result.settings.model:
        return None
    own = cleaned_texts(texts, templates_of(result.model, result.settings))
    return embed(result.settings.model, own.to_pylist()) * (np.diff(weights.indptr) > 0)[:, None]


def _by_meaning(
    result: ResultData, weights: csr_array, vectors: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Every stored row is scored, a block at a time. Ties go to the lower row."""
    by_terms, kept = result.model.get_or(TERM_EMBEDDINGS, BY_ROWS), result.model.get_or(ROW_EMBEDDINGS, None)
    words, vectors = (
        with_unit_rows(weights)[:, : result.tfidf.shape[1]],
        unit_rows(vectors.astype(np.float32)),
    )
    # A score's bits, then the row's, so that one sort ranks them.
    best = np.zeros((len(vectors), count), np.int64)
    for start in range(0, len(result.documents), BLOCK_ROWS):
        stored = result.tfidf[start : start + BLOCK_ROWS]
        meanings = by_terms.of_rows(stored) if kept is None else kept[start : start + BLOCK_ROWS]
        meanings = unit_rows(meanings.astype(np.float32)) * (np.diff(stored.indptr) > 0)[:, None]
        columns, later = (
            with_unit_rows(stored).T.tocsr(),
            _LAST_ROW - start - np.arange(len(meanings)),
        )
        for first in range(0, len(vectors), BLOCK_QUERIES):
            some = slice(first, first + BLOCK_QUERIES)
            scores = MEANING_SHARE * vectors[some] @ meanings.T + (1 - MEANING_SHARE) * (
                words[some] @ columns
            )
            keys = scores.clip(0, 1).astype(np.float32).view(np.int32).astype(np.int64) << 32 | later
            best[some] = np.partition(np.hstack([best[some], keys]), -count)[:, -count:]
    best = np.sort(best)[:, ::-1]
    return _LAST_ROW - (best & _LAST_ROW), (best >> 32).astype(np.int32).view(np.float32)
