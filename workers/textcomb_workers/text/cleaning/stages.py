"""Apply the rules to each shard and sample its sentences, then learn the templates."""

import numpy as np
import pyarrow as pa

from textcomb_workers.engine.blobs import Key, concatenated
from textcomb_workers.engine.job import Columns, Job
from textcomb_workers.engine.stage import Stage, Unit, per_shard, single
from textcomb_workers.numerics.strings import utf8
from textcomb_workers.text.cleaning.cleaner import Surveyed
from textcomb_workers.text.cleaning.data import MARKUP, OWN, TEMPLATES
from textcomb_workers.text.cleaning.markup import without_html
from textcomb_workers.text.cleaning.outline import Lines, Sentences, lines_of, sentences_of, spans_of
from textcomb_workers.text.cleaning.painting import paint
from textcomb_workers.text.cleaning.rules import apply_rules
from textcomb_workers.text.cleaning.templates import Sample, learn, sample_of
from textcomb_workers.text.data import INPUT
from textcomb_workers.text.rows import texts_of

# Templates are learnt from this many rows, and from more of those with several lines, as mail has.
SAMPLE_ROWS, SAMPLE_MAILS, MAIL_LINES = 20_000, 100_000, 3
EDGE_SENTENCES = 24  # of a long text, only the first and the last are sampled

SURVEYED = Key("ruled", Surveyed)
SAMPLE = Key("sentences", Sample)


def rule_shard(unit: Unit) -> None:
    job, rows = unit.job, unit.load(INPUT[unit.index]).rows
    texts, splices, _ = without_html(texts_of(rows, job.columns))
    data, lines = utf8(texts)[0], lines_of(texts)
    ruled = apply_rules(texts, lines)
    first_row, cell_starts = job.shard_starts[unit.index], _cell_starts(rows, job.columns)
    for change in splices:
        cell_starts = change.forwards(cell_starts)
    lines = _sampled(lines, np.arange(len(rows)) + first_row, job.rows)
    sentences = sentences_of(data, spans_of(lines))
    kept = Sentences(*map(np.copy, sentences)) if job.rows <= SAMPLE_ROWS else None
    unit.save(SURVEYED[unit.index], Surveyed(ruled, bool(splices), kept))
    kinds = paint(texts, ruled).kinds[sentences.starts]
    (chosen,) = (_near_an_edge(lines.row[sentences.line]) & ((kinds == OWN) | (kinds >= MARKUP))).nonzero()
    sentences = Sentences(*(part.take(chosen) for part in sentences))
    sample = sample_of(data, lines, sentences, cell_starts, len(job.columns.text), first_row)
    unit.save(SAMPLE[unit.index], sample)


def _cell_starts(rows: pa.Table, columns: Columns) -> np.ndarray:
    """Where each cell starts in the rows' joined texts. A column that the rows lack takes no room."""
    sizes = np.zeros((len(rows), len(columns.text)), np.int64)
    present = [place for place, name in enumerate(columns.text) if name in rows.column_names]
    for place in present:
        cells = texts_of(rows, Columns((columns.text[place],)))
        sizes[:, place] = np.diff(utf8(cells)[1]) + (place != present[-1])
    return np.cumsum(sizes) - sizes.ravel()


def _sampled(lines: Lines, numbers: np.ndarray, all_rows: int) -> Lines:
    """The lines of the sampled rows. Rows are chosen by their numbers, so the shards do not matter."""
    if all_rows <= SAMPLE_ROWS:
        return lines
    wanted = np.where(np.bincount(lines.row, minlength=len(numbers)) < MAIL_LINES, SAMPLE_ROWS, SAMPLE_MAILS)
    chosen = np.flatnonzero((numbers * wanted % all_rows < wanted)[lines.row])
    return Lines(*(part.take(chosen) for part in lines))


def _near_an_edge(row: np.ndarray) -> np.ndarray:
    """bool[sentences], given the ascending row of each."""
    inner = np.zeros(len(row), bool)
    inner[EDGE_SENTENCES:-EDGE_SENTENCES] = row[: -2 * EDGE_SENTENCES] == row[2 * EDGE_SENTENCES :]
    return ~inner


def learn_templates(unit: Unit) -> None:
    unit.save(TEMPLATES, learn(concatenated(unit.load_all(SAMPLE, unit.job.shards))))


def learns(job: Job) -> bool:
    """An `assign` job comes with its map's templates."""
    return job.settings.clean and job.kind != "assign"


STAGES = (
    Stage("rules", "count", rule_shard, lambda job: per_shard(job) * learns(job), reads=(INPUT,), work=0.7),
    Stage("templates", "count", learn_templates, lambda job: single(job) * learns(job), (SAMPLE,), work=0.05),
)
