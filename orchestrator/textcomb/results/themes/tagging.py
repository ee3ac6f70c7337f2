"""Tags a result's rows and new texts. The themes stay in its model, and the tags in a large table."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from isal.isal_zlib import crc32

from textcomb.execution.choice import execute
from textcomb.execution.progress import ignore
from textcomb.execution.request import Request
from textcomb.inputs.code_frame import Theme, read_themes
from textcomb.inputs.source import Source, unused_name
from textcomb.results.data import Data, ResultData
from textcomb.results.large import held
from textcomb_workers.engine.blobs import Blobs
from textcomb_workers.engine.job import Columns, Kind
from textcomb_workers.errors import InputError
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.pipelines import PIPELINES
from textcomb_workers.themes.data import (
    CLUSTER_COLUMN,
    CODE_FRAME,
    SAMPLE,
    TAGGER,
    TAGS,
    TEXT_COLUMN,
    CodeFrame,
    Phrases,
    Sample,
)

THEMES = "themes"  # the table, and an entry of run.json: the `rows` that were tagged and their `clusters`
SAMPLE_ROWS, SAMPLE_BYTES, LEAST_SAMPLE_ROWS = 25_000, 6 << 20, 1000
SAMPLE_SCORES = 3_000_000  # texts x themes
RUNNING = ("broker", "store", "jobs", "cores", "progress")  # the options that say how a job runs


def tag(result: Data, themes: Any = None, one: bool = False, **running: Any) -> Data:
    if unknown := running.keys() - RUNNING:
        raise InputError(f"`tag` has no option {min(unknown)!r}. It takes themes, one, {', '.join(RUNNING)}.")
    frame = _cluster_frame(result, one) if themes is None else _frame(read_themes(themes), one, False)
    model, groups = Blobs(result.model), result.groups()
    model.save(CODE_FRAME, frame)
    model.save(SAMPLE, _sample(result, frame))
    model[TAGGER.name], tags = _run("tag", result.changed(model=model), result.texts, groups, running)
    del model[SAMPLE.name]
    return _with_tags(result.changed(model=model), tags)


def in_step(result: Data, **running: Any) -> Data:
    """With tags on the rows that an update added. Themes that are clusters follow the edits too."""
    if THEMES not in result.info:
        return result
    tagged, frame = result.info[THEMES], result.model.load(CODE_FRAME)
    if frame.of_clusters and tagged["clusters"] != _clusters_stamp(result):
        return tag(result, None, frame.one, **running)
    if frame.of_clusters and frame.names != (names := _cluster_names(result)):
        model, tags = Blobs(result.model), result.large_tables[THEMES]()
        model.save(CODE_FRAME, frame._replace(names=names))
        renamed = pa.array(names, pa.string()).take(theme_numbers(tags, frame))
        return _with_tags(result.changed(model=model), tags.set_column(1, "theme", renamed))
    if (known := tagged["rows"]) < len(result.documents):
        new = tag_new(result, result.texts[known:], result.groups()[known:], **running)
        new = new.set_column(0, "row", pc.add(new["row"], known))
        return _with_tags(result, pa.concat_tables([result.large_tables[THEMES](), new]))
    return result


def tag_new(result: ResultData, texts: pa.Array, clusters: np.ndarray, **running: Any) -> pa.Table:
    """The tags of texts that were placed in these clusters, or -1. The result must be `in_step`."""
    return _run("tag new", result, texts, clusters, running)[1]


def tags_of(result: ResultData) -> pa.Table | None:
    return in_step(result).large_tables[THEMES]() if THEMES in result.info else None


def theme_numbers(tags: pa.Table, frame: CodeFrame) -> np.ndarray:
    return pc.index_in(tags["theme"], pa.array(frame.names, pa.string())).to_numpy()


def theme_columns(tags: pa.Table | None, rows: int) -> dict[str, pa.Array]:
    """For a table of rows: each one's themes, the best first, and their quotes in the same order."""
    if tags is None:
        return {}
    starts = np.searchsorted(tags["row"].to_numpy(), np.arange(rows + 1))
    columns = {}
    for name, column, between in ("themes", "theme", "; "), ("theme_quotes", "quote", " | "):
        lists = pa.LargeListArray.from_arrays(starts, tags[column].cast(pa.large_string()).combine_chunks())
        joined = pc.binary_join(lists, pa.scalar(between, pa.large_string()))
        columns[name] = pc.if_else(np.diff(starts) > 0, joined, None)
    return columns


def _run(
    kind: Kind, result: ResultData, texts: pa.Array, clusters: np.ndarray, running: dict[str, Any]
) -> tuple[Any, pa.Table]:
    """The tagger's blob, and the table of tags."""
    frame = result.model.load(CODE_FRAME)
    own = np.append(_theme_of_cluster(result), -1)[clusters] if frame.of_clusters else np.full(len(texts), -1)
    rows = pa.table({TEXT_COLUMN: texts, CLUSTER_COLUMN: own.astype(np.int32)})
    by_words = frame.of_clusters or result.info["embeddings"]  # the user's own come with no model
    settings = replace(result.settings, model=None) if by_words else result.settings
    blobs = result.model.only([key for stage in PIPELINES[kind].stages for key in stage.reads])
    if kind == "tag":
        blobs.pop(TAGGER.name, None)
    source = Source(result.info["input"], Columns((TEXT_COLUMN,)), iter([rows]))
    listener = running.pop("progress", ignore)
    finished = execute(Request(kind, settings, source, None, blobs), listener=listener, **running).blobs
    tags = pa.concat_tables(finished.load_all(TAGS))
    if frame.one:  # a row that is not on the map has no term, or its cluster is ignored
        tags = tags.filter((own if frame.of_clusters else clusters)[tags["row"].to_numpy()] >= 0)
    names = pa.array(frame.names, pa.string()).take(tags["theme"])
    return finished.get(TAGGER.name), tags.set_column(1, "theme", names)


def _with_tags(result: Data, tags: pa.Table) -> Data:
    tagged = {"rows": len(result.documents), "clusters": _clusters_stamp(result)}
    large = result.large_tables | {THEMES: held(tags)}
    return result.changed(info=result.info | {THEMES: tagged}, large_tables=large)


def _sample(result: ResultData, frame: CodeFrame) -> Sample:
    """Distinct texts, drawn at random from a large corpus. The examples join them later, so are left out."""
    texts, groups = result.texts, result.groups()
    most = min(SAMPLE_ROWS, SAMPLE_BYTES * len(texts) // max(texts.nbytes, 1))
    most = most if frame.of_clusters else min(most, SAMPLE_SCORES // len(frame.names))
    rows = np.flatnonzero(~np.isin(groups, [-1, *result.ignored]))
    rows = rows if len(rows) else np.flatnonzero(groups >= 0)
    rows = np.sort(
        np.random.default_rng(result.settings.seed).permutation(rows)[: max(most, LEAST_SAMPLE_ROWS)]
    )
    trimmed = pc.utf8_trim_whitespace(texts.take(rows))
    first = np.unique(trimmed.dictionary_encode().indices, return_index=True)[1]
    new = first[~np.asarray(pc.is_in(trimmed.take(first), frame.examples.texts))]
    rows = rows[new if len(new) else first]
    return Sample(rows, texts.take(rows), _theme_of_cluster(result)[groups[rows]])


def _frame(themes: list[Theme], one: bool, of_clusters: bool) -> CodeFrame:
    def phrases(lists: list[list[str]]) -> Phrases:
        owners = np.repeat(np.arange(len(lists), dtype=np.int32), list(map(len, lists)))
        return Phrases(from_list(text for texts in lists for text in texts), owners)

    keywords, examples = phrases([t.keywords for t in themes]), phrases([t.examples for t in themes])
    return CodeFrame([theme.name for theme in themes], keywords, examples, one, of_clusters)


def _cluster_frame(result: ResultData, one: bool) -> CodeFrame:
    described, numbers = result.describe(), np.flatnonzero(_theme_of_cluster(result) >= 0)
    if not len(numbers):
        raise InputError("Every cluster is ignored, so none can be a theme. Keep one, or give --themes.")
    named = zip(_cluster_names(result), numbers, strict=True)
    return _frame([Theme(name, described[number].terms, []) for name, number in named], one, True)


def _cluster_names(result: ResultData) -> list[str]:
    names: list[str] = []
    for name in result.clusters["name"].to_pylist():
        names.append(unused_name(name, names) if name in names else name)
    return names


def _theme_of_cluster(result: ResultData) -> np.ndarray:
    """By a cluster's number: its place among those that count, or -1."""
    counts = result.sizes > 0
    counts[result.ignored] = False
    return np.where(counts, np.cumsum(counts) - 1, -1).astype(np.int32)


def _clusters_stamp(result: ResultData) -> int:
    return crc32(np.append(result.groups(), np.array(result.ignored, np.int64)).tobytes())
