"""Choose the terms, count them in each range of documents, and weigh the counts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from textcomb_workers.engine.blobs import Blob, Key
from textcomb_workers.engine.stage import Stage, Unit, planned, rows_label, single
from textcomb_workers.errors import InputError
from textcomb_workers.languages.foreign import foreign_stop_words
from textcomb_workers.numerics.arrays import SparseRows, Tally
from textcomb_workers.spelling.correcting_stages import CORRECTING, RANGES, RECORD, correct
from textcomb_workers.spelling.data import SPELLING
from textcomb_workers.weights import fuzzy_stages
from textcomb_workers.weights.data import ALL_TERMS, FOREIGN_STOP_WORDS, TERMS, WEIGHTS, Terms
from textcomb_workers.weights.negation import Forms, forms_of, spelt
from textcomb_workers.weights.tfidf import count_terms, inverse_frequency, weigh


class Usage(NamedTuple):
    """Of a range of documents."""

    words: Tally  # their tokens
    terms: Tally  # the documents that hold them
    documents: int  # that have any term


class Columns(NamedTuple):
    of_term: np.ndarray  # int32[all terms]: the column of each that is in use
    idf: np.ndarray


FORMS = Key("forms", Forms)
COUNTS = Key("counts", SparseRows)  # a range of documents x all terms
USAGE = Key("usage", Usage)
ALIKE = Key("alike_terms", SparseRows)  # all terms x all terms: 1 where one counts towards another in use
FUZZY_COUNTS = Key("fuzzy_counts", SparseRows)
FUZZY_USAGE = Key("fuzzy_usage", Tally)
COLUMNS = Key("columns", Columns)


def choose_terms(unit: Unit) -> None:
    spelling, settings = unit.load(SPELLING), unit.settings
    foreign = spelling.words[:0]
    if settings.language_rules and settings.stop_list == "function":
        foreign = foreign_stop_words(
            spelling.words[: len(spelling.counts)], spelling.counts, spelling.language
        )
    terms, forms = forms_of(spelling.words, settings, spelling.language, foreign)
    unit.save(FOREIGN_STOP_WORDS, foreign)
    unit.save(ALL_TERMS, terms)
    unit.save(FORMS, forms)


def correct_and_count(unit: Unit) -> None:
    """In one unit, so that the corrected tokens are never stored."""
    (ids, flags, indptr), forms = correct(unit), unit.load(FORMS)
    ids, links = forms.of_tokens(ids, flags), forms.links.matrix()
    counts = count_terms(ids, flags, indptr, links)
    words, terms = Tally.of(ids, links.shape[0]), Tally.of(counts.indices, links.shape[1])
    unit.save(COUNTS[unit.index], SparseRows.of(counts))
    unit.save(USAGE[unit.index], Usage(words, terms, int(np.count_nonzero(np.diff(counts.indptr)))))


def _each(unit: Unit, key: Key[Blob]) -> Iterator[Blob]:
    """Every range's, in turn."""
    return unit.each([key[part] for part in range(len(unit.load(RANGES)))])


def _plan_ranges(unit: Unit, stage: str) -> None:
    unit.plan(stage, [rows_label(*rows) for rows in unit.load(RANGES)])


def link_terms(unit: Unit) -> None:
    used = Tally.total((usage.terms for usage in _each(unit, USAGE)), len(unit.load(ALL_TERMS))) > 0
    alike = fuzzy_stages.load_matches(unit)
    alike.data *= used[alike.indices]
    alike.eliminate_zeros()
    unit.save(ALIKE, SparseRows.of(alike))
    _plan_ranges(unit, "fuzzy counts")


def count_alike(unit: Unit) -> None:
    counts = (unit.load(COUNTS[unit.index]).matrix() @ unit.load(ALIKE).matrix()).tocsc().tocsr()
    unit.save(FUZZY_COUNTS[unit.index], SparseRows.of(counts))
    unit.save(FUZZY_USAGE[unit.index], Tally.of(counts.indices, counts.shape[1]))


def add_frequencies(unit: Unit) -> None:
    settings, links = unit.settings, unit.load(FORMS).links.matrix()
    uses, df, documents = np.zeros(links.shape[0], np.int64), np.zeros(links.shape[1], np.int64), 0
    for usage in _each(unit, USAGE):
        uses[usage.words.ids] += usage.words.counts
        df[usage.terms.ids] += usage.terms.counts
        documents += usage.documents
    if settings.fuzzy:
        df = Tally.total(_each(unit, FUZZY_USAGE), len(df))
    used = np.flatnonzero(df)  # terms that only misspellings had are gone now
    idf = inverse_frequency(df[used], documents, settings.idf, settings.idf_floor)
    if not idf.any():
        raise InputError(_no_terms_message(bool(documents)))
    terms = labels = unit.load(ALL_TERMS).take(used)
    if settings.terms == "words":
        spelling = unit.load(SPELLING)
        labels = spelt(_commonest_forms(links, uses, used), spelling.words, spelling.language)
    unit.save(TERMS, Terms(terms, labels, idf, df[used], documents))
    unit.save(COLUMNS, Columns((np.cumsum(df > 0) - 1).astype(np.int32), idf))
    unit.join(WEIGHTS, len(unit.load(RANGES)))
    _plan_ranges(unit, "weigh")


def weigh_range(unit: Unit) -> None:
    settings, (columns, idf), counts = unit.settings, unit.load(COLUMNS), unit.load(COUNTS[unit.index])
    lengths = counts.matrix().sum(axis=1)
    if settings.fuzzy:
        counts = unit.load(FUZZY_COUNTS[unit.index])
    counts = counts._replace(indices=columns.take(counts.indices), columns=len(idf))
    weights = weigh(counts.matrix(), lengths, idf, settings.tf, unit_length=settings.measure == "cosine")
    unit.save(WEIGHTS[unit.index], SparseRows.of(weights))


def _commonest_forms(links: sparse.csr_array, uses: np.ndarray, used: np.ndarray) -> np.ndarray:
    """For each used term, the word that most often stands for it; the first such word in a tie."""
    linked = np.flatnonzero(np.diff(links.indptr))
    best = np.zeros(links.shape[1], np.int64)
    # One number holds a word's uses and then its place from the end, so the greatest is the winner.
    np.maximum.at(best, links.indices, uses[linked] * len(uses) + (len(uses) - 1 - linked))
    return len(uses) - 1 - best[used] % len(uses)


def _no_terms_message(any_words: bool) -> str:
    if any_words:
        return "Every term is in every document, so ln(N / df) weighs them all 0. Add --idf-floor 1e-7."
    return (
        "No row has a word to compare: the texts are empty, or hold only stop words, numbers and links. "
        "Check --text-column, or use --terms chars for codes and names, and --no-clean for links."
    )


_TOTALS = (RANGES, USAGE, ALL_TERMS)
STAGES = (
    Stage("terms", "correct", choose_terms, single, reads=(SPELLING,)),
    Stage("correct", "correct", correct_and_count, planned, reads=(*CORRECTING, FORMS)),
    RECORD,
    *fuzzy_stages.STAGES,
    Stage("link terms", "weigh", link_terms, fuzzy_stages.if_fuzzy, reads=(*_TOTALS, *fuzzy_stages.READS)),
    Stage("fuzzy counts", "weigh", count_alike, planned, reads=(COUNTS, ALIKE)),
    Stage("frequencies", "weigh", add_frequencies, single, reads=(*_TOTALS, FUZZY_USAGE, SPELLING, FORMS)),
    Stage("weigh", "weigh", weigh_range, planned, reads=(COLUMNS, COUNTS, FUZZY_COUNTS)),
)
