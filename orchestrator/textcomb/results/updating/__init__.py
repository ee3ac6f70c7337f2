"""Adds rows to a finished result. docs/keeping.md says what stays as it was."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, get_args

import numpy as np

from textcomb.execution.choice import execute
from textcomb.execution.progress import Listener, ignore
from textcomb.execution.request import Request
from textcomb.inputs.source import Source, join_batches
from textcomb.results import queries, summary, tables
from textcomb.results.data import Data, Level, ResultData
from textcomb.results.editing import log
from textcomb.results.editing.clusters import described_again, label
from textcomb.results.export import with_index
from textcomb.results.updating import arrivals, duplicates, merged_model, merged_tables
from textcomb_workers.engine.blobs import concatenated
from textcomb_workers.errors import InputError
from textcomb_workers.map.data import MAP, PLACEMENT, REGIONS
from textcomb_workers.map.keeping.data import LAST_SCORES, LINKED
from textcomb_workers.text.rows import texts_of


def update(
    result: Data,
    inputs: Any,
    *,
    embeddings: Any = None,
    repeats: bool = False,
    broker: str | None = None,
    store: str | None = None,
    jobs: int | None = None,
    cores: int | None = None,
    progress: Listener = ignore,
    report: Callable[[str], None] = lambda note: None,
    **options: Any,
) -> Data:
    vectors, source = queries.new_embeddings(result, embeddings), queries.read_new(result, inputs, options)
    rows = arrivals.in_stored_columns(join_batches(list(source.batches)), source.columns, result.columns)
    if vectors is not None and len(vectors) != len(rows):
        raise InputError(
            f"--embeddings has {len(vectors):,} rows and the input has {len(rows):,}. "
            "Give one vector for each input row, in the same order."
        )
    kept = np.arange(len(rows)) if repeats else arrivals.new_rows(result, rows, source.notes)
    for note in source.notes:
        report(note)
    if not len(kept):
        return result
    merged_tables.check_pairs(result, len(kept))
    result.describe()  # the old clusters keep the names that they have now

    run = partial(execute, broker=broker, jobs=jobs, cores=cores, listener=progress, store=store)
    model, rows = queries.model_for("update", result), rows.take(kept)
    model.save(LAST_SCORES, merged_tables.last_scores(result))
    batch = Source(source.name, result.columns, iter([rows.select(result.columns.text)]))
    finished = run(
        Request("update", result.settings, batch, None if vectors is None else vectors[kept], model)
    )
    graph = concatenated([part.graph for part in finished.blobs.load_all(LINKED)])
    with ThreadPoolExecutor(1) as pool:  # the stored arrays are copied while the second job runs
        large = pool.submit(merged_tables.merged, result, rows, finished.blobs, graph)
        merged = pool.submit(merged_model.merged, result, finished.blobs)
        duplicate_of = duplicates.find(result, texts_of(rows, result.columns), graph, run)
    new = result.changed(model=merged.result(), large_tables=large.result())
    new = _joined(new, result, duplicate_of, source.name)
    if "set_aside" in result.info:
        new.info = new.info | {"set_aside": summary.set_aside(finished, result.info["set_aside"])}
    new = with_index(new, inputs, len(result.documents), kept)
    subjects = range(result.next_number, new.next_number)
    found = "".join(
        f" New cluster: {label(new, number)}, {new.sizes[number]:,} texts." for number in subjects
    )
    return log.logged(new, "update", f"Added {len(kept):,} rows from {source.name!r}.{found}")


def _joined(new: Data, old: ResultData, duplicate_of: np.ndarray, name: str) -> Data:
    """`new` has its model and its large tables. This gives it its documents, figures and names."""
    duplicate_of = np.append(old.documents["duplicate_of"].fill_null(-1).to_numpy(), duplicate_of)
    placed = new.model.load(PLACEMENT), new.model.load(REGIONS), duplicate_of, old.ignored
    new.documents = tables.documents(tables.ids_of(new.input, old.columns), new.texts, *placed)
    new.info = old.info | {
        "input": f"{old.info['input']}, {name}",
        "map": list(new.model.load(MAP).codebook.shape[:2]),
        "counts": old.info["counts"] | summary.counts(new.documents, new.model),
    }
    for level in get_args(Level):
        added = np.unique(new.regions(level)[len(old.hits) :]).tolist()
        if added and level in new.described:
            new = described_again(new, added, keep_names=False, level=level)
    return new.counted()
