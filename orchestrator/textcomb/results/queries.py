"""Placing new texts on a finished map, and what every job on such a map needs."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb.execution.choice import execute
from textcomb.execution.options import load_embeddings, take_read_options
from textcomb.execution.progress import Listener, ignore
from textcomb.execution.request import Request
from textcomb.inputs import read
from textcomb.inputs.source import Source, unused_name
from textcomb.results import tables
from textcomb.results.data import ResultData
from textcomb.results.themes.tagging import THEMES, in_step, tag_new, theme_columns
from textcomb_workers.duplicates.data import DUPLICATES
from textcomb_workers.engine.blobs import Blobs, concatenated
from textcomb_workers.engine.job import Kind
from textcomb_workers.errors import InputError
from textcomb_workers.map.data import ASSIGNED, PLACEMENT, REGIONS
from textcomb_workers.map.keeping.data import with_defaults
from textcomb_workers.pipelines import PIPELINES
from textcomb_workers.text.rows import texts_of


def stored_rows(result: ResultData, texts: pa.Array) -> np.ndarray:
    """For each text, a row that has exactly this text, or -1: the one last moved, or else the first."""
    rows = np.flatnonzero(pc.is_in(result.texts, texts))  # few, so the table of them below is small
    rows = np.append(result.pinned[np.isin(result.pinned, rows)], rows)
    return np.append(rows, -1)[pc.index_in(texts, result.texts.take(rows)).fill_null(-1).to_numpy()]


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
    model = model_for("assign", result)
    request = Request(
        "assign",
        result.settings,
        read_new(result, inputs, options),
        new_embeddings(result, embeddings),
        model,
    )
    finished = execute(request, broker, jobs, None, progress, store)
    for note in finished.notes:
        report(note)

    rows, placed = finished.input(), concatenated(finished.blobs.load_all(ASSIGNED))
    texts = texts_of(rows, finished.job.columns)
    stored = stored_rows(result, texts)
    seen = stored >= 0
    cell, fit = result.model.load(PLACEMENT)
    placed.cell[seen], placed.fit[seen], placed.novel[seen] = cell[stored[seen]], fit[stored[seen]], False
    ids = tables.ids_of(rows, finished.job.columns)
    duplicate_of = finished.blobs.load(DUPLICATES).duplicate_of
    table = tables.documents(ids, texts, placed, result.model.load(REGIONS), duplicate_of, result.ignored)
    table = table.append_column("novel", pa.array(placed.novel))
    table = table.append_column("name", result.names_of(table["cluster"]))
    if THEMES in result.info:
        running: dict[str, Any] = {"broker": broker, "store": store, "jobs": jobs, "progress": progress}
        tags = tag_new(
            in_step(result, **running), texts, table["cluster"].fill_null(-1).to_numpy(), **running
        )
        for name, column in theme_columns(tags, len(table)).items():
            table = table.append_column(name, column)
    for name in rows.column_names:
        if not name == finished.job.columns.id == "id":
            is_free = unused_name(name, table.column_names) == name
            table = table.append_column(
                name if is_free else unused_name(f"input_{name}", table.column_names), rows[name]
            )
    return table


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


def model_for(kind: Kind, result: ResultData) -> Blobs:
    """The blobs that a job on this map reads."""
    return with_defaults(result.model).only([key for stage in PIPELINES[kind].stages for key in stage.reads])
