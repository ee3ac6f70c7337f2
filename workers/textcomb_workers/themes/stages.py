"""Learn the themes from a sample, then tag ranges of rows. The map's blobs were uploaded beside them."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from textcomb_workers.embeddings.data import EMBEDDINGS, TERM_EMBEDDINGS, embeddings_of
from textcomb_workers.embeddings.models import embed
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.partition import pieces
from textcomb_workers.engine.stage import Stage, Unit, rows_label, single
from textcomb_workers.spelling.data import SPELLING
from textcomb_workers.text.cleaning.data import templates_of
from textcomb_workers.text.data import INPUT
from textcomb_workers.text.rows import texts_of
from textcomb_workers.themes.data import CLUSTER_COLUMN, CODE_FRAME, SAMPLE, TAGGER, TAGS
from textcomb_workers.themes.learning import learn, learn_markers
from textcomb_workers.themes.tagging import tag
from textcomb_workers.themes.words import WordReader
from textcomb_workers.weights import new_texts

UNIT_ROWS = 50_000
MOST_SCORES = 1 << 23  # texts x themes, at a time


def learn_themes(unit: Unit) -> None:
    frame, sample, reader = unit.load(CODE_FRAME), unit.load(SAMPLE), _reader(unit)

    def embed_own(texts: pa.Array) -> np.ndarray:
        if len((by_terms := unit.load(TERM_EMBEDDINGS)).terms):
            return by_terms.of_rows(new_texts.weigh_new(texts, unit, unit.settings))
        return embed(str(unit.settings.model), texts.to_pylist(), unit.check)

    if frame.of_clusters:
        unit.save(TAGGER, learn_markers(frame, sample, reader))
    else:
        embeddings = _embeddings(unit, sample.rows, sample.texts)
        unit.save(TAGGER, learn(frame, sample, embeddings, embed_own, reader, unit.spread))


def tag_range(unit: Unit) -> None:
    job, frame, tagger = unit.job, unit.load(CODE_FRAME), unit.load(TAGGER)
    start, stop = _ranges(job)[unit.index]
    shard = int(np.searchsorted(job.shard_starts, start, "right")) - 1
    parts = []
    for first, end in pieces([(start, stop)], MOST_SCORES // len(frame.names)):
        unit.check()
        rows = unit.load(INPUT[shard]).rows.slice(first - job.shard_starts[shard], end - first)
        texts, cluster = texts_of(rows, job.columns), rows[CLUSTER_COLUMN].to_numpy()
        embeddings = _embeddings(unit, np.arange(first, end), texts)
        tags = tag(texts, cluster, embeddings, frame, tagger, _reader(unit))
        parts.append(pa.table(tags._replace(row=tags.row + first)._asdict()))
    unit.save(TAGS[unit.index], pa.concat_tables(parts))


def _reader(unit: Unit) -> WordReader:
    return WordReader(unit.settings, unit.load(SPELLING), templates_of(unit, unit.settings))


def _embeddings(unit: Unit, rows: np.ndarray, texts: pa.Array) -> np.ndarray | None:
    if not unit.settings.model:
        return None
    return embeddings_of(unit, rows, new_texts.weigh_new(texts, unit, unit.settings))


def _ranges(job: Job) -> list[tuple[int, int]]:
    return pieces(pairwise(job.shard_starts), UNIT_ROWS)


_READS = (CODE_FRAME, *EMBEDDINGS, *new_texts.READS)
LEARN = Stage("learn themes", "themes", learn_themes, single, reads=(SAMPLE, *_READS))
TAG = Stage(
    "tag",
    "tag",
    tag_range,
    lambda job: [rows_label(*rows) for rows in _ranges(job)],
    (INPUT, TAGGER, *_READS),
)
