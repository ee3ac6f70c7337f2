"""Embeds the rows for `--model`. Of a large corpus, the English model embeds the commonest terms instead."""

import numpy as np

from textcomb_workers.embeddings import english
from textcomb_workers.embeddings.data import (
    BY_ROWS,
    EMBEDDED,
    EMBEDDINGS,
    ROW_EMBEDDINGS,
    TERM_EMBEDDINGS,
    UNIT_ROWS,
    TermEmbeddings,
    is_by_rows,
    row_embeddings,
    unit_starts,
)
from textcomb_workers.embeddings.models import embed
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.partition import by_piece
from textcomb_workers.engine.stage import Stage, Unit, per_shard, planned, rows_label, single
from textcomb_workers.text.cleaning.cleaner import cleaned_texts
from textcomb_workers.text.cleaning.data import TEMPLATES, templates_of
from textcomb_workers.text.data import INPUT
from textcomb_workers.text.rows import shard_texts
from textcomb_workers.weights.data import TERMS, Terms

MOST_TOKENS = 1_200_000  # that the English model reads row by row: some 70,000 short texts, or 10,000 long
TOKENS_PER_TERM = 2.5  # of a text, with its function words and punctuation
MOST_TERMS = 30_000


def plan_embedding(unit: Unit) -> None:
    terms = unit.load(TERMS)
    tokens = min(TOKENS_PER_TERM * terms.df.sum(), english.MOST_TOKENS * terms.documents)
    if unit.settings.model == english.NAME and unit.settings.terms == "words" and tokens > MOST_TOKENS:
        starts = range(0, len(_common(terms)), UNIT_ROWS)
        unit.plan("embed terms", [f"terms from {start + 1}" for start in starts])
        unit.plan("join terms", ["all terms"])
    else:
        unit.save(TERM_EMBEDDINGS, BY_ROWS)
        _plan_rows(unit)


def plan_as_stored(unit: Unit) -> None:
    """New texts are embedded as the map's own were."""
    if not len(unit.load(TERM_EMBEDDINGS).terms):
        _plan_rows(unit)


def embed_rows(unit: Unit) -> None:
    job = unit.job
    rows = np.arange(*unit_starts(job)[unit.index : unit.index + 2])
    parts = (shard_texts(unit, shard).take(held) for shard, held in by_piece(rows, job.shard_starts))
    templates = templates_of(unit, job.settings)
    texts = [text for part in parts for text in cleaned_texts(part, templates).to_pylist()]
    unit.save(EMBEDDED[unit.index], embed(str(job.settings.model), texts, unit.check))


def embed_terms(unit: Unit) -> None:
    terms = unit.load(TERMS)
    words = terms.labels.take(_common(terms)[unit.index * UNIT_ROWS :][:UNIT_ROWS]).to_pylist()
    unit.save(EMBEDDED[unit.index], embed(english.NAME, words, unit.check))


def join_terms(unit: Unit) -> None:
    common = _common(unit.load(TERMS))
    vectors = np.concatenate(unit.load_all(EMBEDDED, -(-len(common) // UNIT_ROWS)), dtype=np.float32)
    unit.save(TERM_EMBEDDINGS, TermEmbeddings(common, (vectors - vectors.mean(axis=0)).astype(np.float16)))


def keep(unit: Unit) -> None:
    """A byte for each number holds a direction well enough to search by."""
    if is_by_rows(unit):
        vectors = row_embeddings(unit, np.arange(*unit.job.shard_starts[unit.index : unit.index + 2]))
        largest = np.abs(vectors).max(axis=1, keepdims=True)
        unit.save(
            ROW_EMBEDDINGS[unit.index],
            (vectors / np.where(largest, largest, 1) * 127).round().astype(np.int8),
        )
        if unit.index == 0:
            unit.join(ROW_EMBEDDINGS, unit.job.shards)


def _common(terms: Terms) -> np.ndarray:
    return np.argsort(-terms.df, kind="stable")[:MOST_TERMS].astype(np.int32)


def _plan_rows(unit: Unit) -> None:
    starts = unit_starts(unit.job)
    unit.plan("embed", list(map(rows_label, starts, starts[1:])))


def _if_model(job: Job) -> list[str]:
    return single(job) if job.settings.model and not job.embeddings else []


def _if_embedded(job: Job) -> list[str]:
    return per_shard(job) if job.settings.model or job.embeddings else []


KEEP = Stage("keep embeddings", "embed", keep, _if_embedded, reads=EMBEDDINGS)
_ROWS = Stage("embed", "embed", embed_rows, planned, reads=(INPUT, TEMPLATES))
STAGES = (
    Stage("plan embedding", "embed", plan_embedding, _if_model, reads=(TERMS,)),
    Stage("embed terms", "embed", embed_terms, planned, reads=(TERMS,)),
    _ROWS,
    Stage("join terms", "embed", join_terms, planned, reads=(TERMS, EMBEDDED)),
    KEEP,
)
NEW_TEXT_STAGES = (Stage("plan embedding", "embed", plan_as_stored, _if_model, (TERM_EMBEDDINGS,)), _ROWS)
