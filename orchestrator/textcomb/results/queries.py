"""Placing new texts on a finished map, and what every job on such a map needs."""

from collections.abc import Callable
from functools import cache, partial
from itertools import chain, islice
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textcomb.execution.choice import check_cores, execute
from textcomb.execution.options import load_embeddings, take_read_options
from textcomb.execution.progress import Listener, ignore
from textcomb.execution.request import Request
from textcomb.inputs import read
from textcomb.inputs.source import Source, join_batches, unused_name
from textcomb.results import tables
from textcomb.results.data import ResultData
from textcomb.results.given_names import GivenName
from textcomb.results.themes.tagging import THEMES, in_step, tag_new, theme_columns
from textcomb_workers.duplicates.data import DUPLICATES
from textcomb_workers.embeddings.data import BY_ROWS, TERM_EMBEDDINGS
from textcomb_workers.embeddings.models import embed
from textcomb_workers.engine.blobs import Blobs, Reader, concatenated
from textcomb_workers.engine.job import Columns, Kind
from textcomb_workers.errors import InputError
from textcomb_workers.map.data import ASSIGNED, PLACEMENT, REGIONS
from textcomb_workers.map.keeping.data import with_defaults
from textcomb_workers.map.keeping.placing import place_texts
from textcomb_workers.numerics.kept import kept
from textcomb_workers.numerics.lookup import places_in
from textcomb_workers.pipelines import PIPELINES
from textcomb_workers.text.cleaning.cleaner import cleaned_texts
from textcomb_workers.text.cleaning.data import templates_of
from textcomb_workers.text.rows import texts_of


def stored_rows(result: ResultData, texts: pa.Array) -> np.ndarray:
    """For each text, a row that has exactly this text, or -1: the one last moved, or else the first."""
    rows = places_in(result.texts, texts)
    if len(result.pinned):
        moved = places_in(_texts_of(result.texts, result.pinned), texts)
        rows = np.where(moved >= 0, result.pinned[moved], rows)
    return rows


@kept
def _texts_of(texts: pa.Array, rows: np.ndarray) -> pa.Array:
    return texts.take(rows)


def assign(
    result: ResultData,
    inputs: Any,
    *,
    embeddings: Any = None,
    broker: str | None = None,
    store: str | None = None,
    jobs: int | None = None,
    progress: Listener = ignore,
    report: Callable[[str], None] = lambda note: None,
    **options: Any,
) -> pa.Table:
    source, vectors = read_new(result, inputs, options), new_embeddings(result, embeddings)
    model, first = loaded(result.model), list(islice(source.batches, 2))
    if sum(map(len, first)) == 1 and vectors is None and not broker:  # a job would cost more than its work
        check_cores("--jobs", jobs, "to use every core")
        rows, duplicate_of = first[0], np.full(1, -1, np.int32)
        texts = texts_of(rows, source.columns)
        placed = place_texts(texts, model, result.settings, partial(embedded_as_stored, result, texts))
    else:
        source.batches = chain(first, source.batches)
        request = Request("assign", result.settings, source, vectors, model_for("assign", result))
        finished = execute(request, broker, jobs, None, progress, store)
        rows, duplicate_of = finished.input(), finished.blobs.load(DUPLICATES).duplicate_of
        texts, placed = texts_of(rows, source.columns), concatenated(finished.blobs.load_all(ASSIGNED))
    for note in source.notes:
        report(note)

    stored = stored_rows(result, texts)
    seen = stored >= 0
    cell, fit = model.load(PLACEMENT)
    placed.cell[seen], placed.fit[seen], placed.novel[seen] = cell[stored[seen]], fit[stored[seen]], False
    ids = tables.ids_of(rows, source.columns)
    table = tables.documents(ids, texts, placed, model.load(REGIONS), duplicate_of, result.ignored)
    columns = dict(zip(table.column_names, table.columns, strict=True))
    names = _names(result, *result.given_names)
    columns |= {"novel": pa.array(placed.novel), "name": names.take(columns["cluster"])}
    if THEMES in result.info:
        running: dict[str, Any] = {"broker": broker, "store": store, "jobs": jobs, "progress": progress}
        clusters = columns["cluster"].fill_null(-1).to_numpy()
        columns |= theme_columns(tag_new(in_step(result, **running), texts, clusters, **running), len(rows))
    for name in rows.column_names:
        if not name == source.columns.id == "id":
            is_free = unused_name(name, [*columns]) == name
            columns[name if is_free else unused_name(f"input_{name}", [*columns])] = rows[name]
    return pa.table(columns)


@kept
def _names(result: ResultData, *given: GivenName) -> pa.Array:
    """The `given` names are part of the key, because `save` can add to a result's."""
    return result.names_of(pa.array(np.arange(len(result.describe()))))


def read_all(result: ResultData, inputs: Any, options: dict[str, Any]) -> tuple[pa.Table, Columns]:
    source = read_new(result, inputs, options)
    return join_batches(list(source.batches)), source.columns


def read_new(result: ResultData, inputs: Any, options: dict[str, Any]) -> Source:
    """Open new texts. Where the user names no columns, they are the map's."""
    reading = take_read_options(options := options | {"usual": result.columns})
    if options:
        raise InputError(
            f"New texts get the settings of the map, so there is no option {next(iter(options))!r}."
        )
    return read(inputs, reading)


def new_embeddings(result: ResultData, given: Any) -> np.ndarray | None:
    uses_them = result.settings.trainer == "batch" and result.info["embeddings"]
    if given is None and uses_them:
        raise InputError(
            "This map was made with --embeddings. Give the new texts' vectors too, or rows of zeros to place "
            "them by their words alone."
        )
    if given is not None and not (result.info["embeddings"] or result.settings.model):
        raise InputError(
            "This map was made without embeddings, so new texts need none. Leave --embeddings out."
        )
    return load_embeddings(given)


def embedded_as_stored(result: ResultData, texts: pa.Array, weights: csr_array) -> np.ndarray | None:
    """The embeddings of a few new texts, which have these weights, if the map was made with `--model`."""
    if not result.settings.model:
        return None
    if len((by_terms := result.model.get_or(TERM_EMBEDDINGS, BY_ROWS)).terms):
        return by_terms.of_rows(weights)
    own = cleaned_texts(texts, templates_of(result.model, result.settings))
    return embed(result.settings.model, own.to_pylist())


@kept
def loaded(model: Blobs) -> Reader:
    """The model of a result, with each blob put together once."""
    return cast(Reader, SimpleNamespace(load=cache(with_defaults(model).load)))


def model_for(kind: Kind, result: ResultData) -> Blobs:
    """The blobs that a job on this map reads."""
    return with_defaults(result.model).only([key for stage in PIPELINES[kind].stages for key in stage.reads])
