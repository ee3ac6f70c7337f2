"""Choose the terms, count them in each range of documents, and weigh the counts."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from textcomb_workers.engine.blobs import Key
from textcomb_workers.engine.stage import Stage, Unit, planned, single
from textcomb_workers.errors import InputError
from textcomb_workers.numerics.arrays import SparseRows, tally
from textcomb_workers.spelling.correcting_stages import CORRECTING, RANGES, RECORD, correct
from textcomb_workers.spelling.data import SPELLING
from textcomb_workers.weights import fuzzy_stages
from textcomb_workers.weights.data import ALL_TERMS, TERMS, WEIGHTS, Terms
from textcomb_workers.weights.terms import terms_of
from textcomb_workers.weights.tfidf import count_terms, inverse_frequency, weigh


class Counts(NamedTuple):
    """Of a range of documents."""

    terms: SparseRows  # documents x all terms
    words: np.ndarray  # int32: the words that it uses
    word_counts: np.ndarray


WORD_TERMS = Key("word_terms", SparseRows)  # words x all terms
COUNTS = Key("counts", Counts)


def choose_terms(unit: Unit) -> None:
    spelling = unit.load(SPELLING)
    terms, links = terms_of(spelling.words, unit.settings, spelling.language)
    unit.save(ALL_TERMS, terms)
    unit.save(WORD_TERMS, SparseRows.of(links))


def correct_and_count(unit: Unit) -> None:
    """In one unit, so that the corrected tokens are never stored."""
    (ids, indptr), links = correct(unit), unit.load(WORD_TERMS).matrix()
    uses = tally(ids, links.shape[0])
    used = np.flatnonzero(uses).astype(np.int32)
    unit.save(COUNTS[unit.index], Counts(SparseRows.of(count_terms(ids, indptr, links)), used, uses[used]))


def weigh_counts(unit: Unit) -> None:
    settings, ranges = unit.settings, unit.load_all(COUNTS, len(unit.load(RANGES)))
    counts = sparse.vstack([part.terms.matrix() for part in ranges], format="csr")
    lengths = counts.sum(axis=1)

    # Terms that only misspellings had are gone now.
    df = tally(counts.indices, counts.shape[1])
    used = np.flatnonzero(df)
    renumbered = (np.cumsum(df > 0) - 1).astype(np.int32)[counts.indices]
    counts = sparse.csr_array((counts.data, renumbered, counts.indptr), (len(lengths), len(used)))
    df = df[used]
    if settings.fuzzy:
        counts = (counts @ fuzzy_stages.load_matches(unit)[used][:, used]).tocsc().tocsr()
        df = tally(counts.indices, len(used))

    documents = int(np.count_nonzero(lengths))
    idf = inverse_frequency(df, documents, settings.idf, settings.idf_floor)
    weights = weigh(counts, lengths, idf, settings.tf, unit_length=settings.measure == "cosine")
    if not weights.nnz:
        raise InputError(_no_terms_message(bool(documents)))
    unit.save(WEIGHTS, SparseRows.of(weights))

    terms = labels = unit.load(ALL_TERMS).take(used)
    if settings.terms == "words":
        labels = _commonest_words(unit.load(SPELLING).words, unit.load(WORD_TERMS).matrix(), ranges, used)
    unit.save(TERMS, Terms(terms, labels, idf, df, documents))


def _commonest_words(
    words: pa.Array, links: sparse.csr_array, ranges: list[Counts], used: np.ndarray
) -> pa.Array:
    """For each used term, the word that most often stands for it; the first such word in a tie."""
    uses = np.zeros(len(words), np.int64)
    for part in ranges:
        uses[part.words] += part.word_counts
    linked = np.flatnonzero(np.diff(links.indptr))
    best = np.zeros(links.shape[1], np.int64)
    # One number holds a word's uses and then its place from the end, so the greatest is the winner.
    np.maximum.at(best, links.indices, uses[linked] * len(words) + (len(words) - 1 - linked))
    return words.take(len(words) - 1 - best[used] % len(words))


def _no_terms_message(any_words: bool) -> str:
    if any_words:
        return "Every term is in every document, so ln(N / df) weighs them all 0. Add --idf-floor 1e-7."
    return (
        "No row has a word to compare: the texts are empty, or hold only stop words, numbers and symbols. "
        "Check --text-column, or use --terms chars for codes and names."
    )


_WEIGHING = (SPELLING, RANGES, COUNTS, ALL_TERMS, WORD_TERMS, *fuzzy_stages.READS)
STAGES = (
    Stage("terms", "correct", choose_terms, single, reads=(SPELLING,)),
    Stage("correct", "correct", correct_and_count, planned, reads=(*CORRECTING, WORD_TERMS)),
    RECORD,
    *fuzzy_stages.STAGES,
    Stage("weigh", "weigh", weigh_counts, single, reads=_WEIGHING),
)
