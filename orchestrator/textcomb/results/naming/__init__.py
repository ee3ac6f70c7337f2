"""A name, distinguishing terms and typical texts for each group of rows. docs/names.md has the method."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textcomb.results.naming.examples import most_typical, varied
from textcomb.results.naming.keywords import Sample, sample_rows, spread
from textcomb.results.naming.names import names_of
from textcomb.results.naming.phrases import best_phrases
from textcomb.results.naming.wording import Wording, openings
from textcomb_workers.settings import Settings
from textcomb_workers.text.cleaning.cleaner import own_words
from textcomb_workers.weights.data import Terms

TERMS = 10

_NAMING_ROWS = 24  # of each group of short texts, however many groups there are
_TERM_ROWS = 10  # the same for long texts, and where only terms are wanted
_LONG_TERMS = 30  # from this many, a text is long
_READ_BYTES = 500_000  # of text, for the phrases of all groups together


@dataclass(frozen=True)
class Description:
    name: str
    terms: list[str]
    typical: list[int]  # rows, best first
    loose: bool = False  # whether its texts hold together only loosely


def describe(
    texts: pa.Array,
    tfidf: sparse.csr_array,
    terms: Terms,
    groups: np.ndarray,
    count: int,
    fit: np.ndarray,
    settings: Settings,
    language: str,
    templates: np.ndarray | None = None,
) -> list[Description]:
    """Describe groups 0 to `count` - 1. `groups[row]` is a row's group, or -1. No two names are the same."""
    least = _TERM_ROWS if tfidf.nnz > _LONG_TERMS * tfidf.shape[0] else _NAMING_ROWS
    rows = sample_rows(tfidf, groups, count, least)
    if not len(rows):
        return [Description(f"(empty {group})", [], []) for group in range(count)]
    sample = Sample.of(tfidf[rows], groups[rows], count)
    wording, words = _in_words(texts, rows, sample, terms, least // 2, settings, language, templates)
    best = words.best_terms(wording.is_showable, wording.is_vague)
    sizes, single = np.bincount(sample.owners, minlength=count), best.alone(TERMS)
    shown, fits = wording.spell(single), np.bincount(sample.owners, fit[rows], count) / np.maximum(sizes, 1)
    names = names_of(best_phrases(wording, best, single, shown), words.held(best), fits)
    ranked = most_typical(sample, fit[rows])
    return [
        Description(name, own_terms, rows[varied(sample.weights, members)].tolist(), loose)
        for (name, loose), own_terms, members in zip(names, shown, ranked, strict=True)
    ]


def key_terms(
    texts: pa.Array,
    tfidf: sparse.csr_array,
    terms: Terms,
    groups: np.ndarray,
    count: int,
    settings: Settings,
    language: str,
    templates: np.ndarray | None = None,
) -> list[list[str]]:
    """Only the terms of each group: cheap enough for every cell of a map."""
    rows = sample_rows(tfidf, groups, count, _TERM_ROWS)
    sample = Sample.of(tfidf[rows], groups[rows], count)
    wording, words = _in_words(texts, rows, sample, terms, 2, settings, language, templates)
    return wording.spell(words.best_terms(wording.is_showable, wording.is_vague).alone(TERMS))


def _in_words(
    texts: pa.Array,
    rows: np.ndarray,
    sample: Sample,
    terms: Terms,
    least: int,
    settings: Settings,
    language: str,
    templates: np.ndarray | None = None,
) -> tuple[Wording, Sample]:
    """The wording of `least` or more of each group's `rows`, and the sample in the wording's terms."""
    count = sample.means.shape[0]
    length = pc.mean(pc.binary_length(openings(texts.take(rows[:: len(rows) // 200 + 1])))).as_py()
    read = spread(sample.owners, count, max(least, int(_READ_BYTES / count / max(length, 1))))
    as_words = replace(settings, terms="words", stop_list="function", tokeniser="words")
    weighed = (sample.weights[read], terms) if settings.terms == "words" else None
    own = own_words(texts.take(rows[read]), templates)
    wording = Wording(openings(own), sample.owners[read], as_words, language, weighed)
    # Trigrams are no words to show, so then the words that were read are weighed.
    return wording, sample if weighed else Sample.of(wording.weights, wording.owners, count)
