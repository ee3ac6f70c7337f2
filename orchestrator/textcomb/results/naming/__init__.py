"""A name, distinguishing terms and typical texts for each group of rows. docs/report.md has the method."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textcomb.results.naming.keywords import best_of_rows, distinguishing, profiles, sample_rows, spread
from textcomb.results.naming.phrases import Phrase, best_phrases
from textcomb.results.naming.wording import Wording, openings
from textcomb_workers.settings import Settings
from textcomb_workers.weights.data import Terms

TERMS = 10
TYPICAL = 5
NAME_PARTS = 3
NAME_LENGTH = 34  # characters; a name grows past this only to differ from another
MINOR_PART = 0.3  # a further part of a name is worth at least this share of the first; less after one word
NEAR_COPY = 0.75  # the Jaccard index of two texts' terms

_NAMING_TERMS = 24  # of each group: the terms that can count towards its name
_READ_BYTES = 500_000  # of text, for the phrases of all groups together


@dataclass(frozen=True)
class Description:
    name: str
    terms: list[str]
    typical: list[int]  # rows, best first


def describe(
    texts: pa.Array,
    tfidf: sparse.csr_array,
    terms: Terms,
    groups: np.ndarray,
    count: int,
    fit: np.ndarray,
    settings: Settings,
    language: str,
) -> list[Description]:
    """Describe groups 0 to `count` - 1. `groups[row]` is a row's group, or -1. No two names are the same."""
    rows = sample_rows(tfidf, groups, count)
    if not len(rows):
        return [Description(f"(empty {group})", [], []) for group in range(count)]
    weights, owners = tfidf[rows], groups[rows]
    means = profiles(weights, owners, count)
    ranked = _ranked(weights, owners, means, fit[rows])

    wording, best = _best_terms(texts, tfidf, terms, rows, owners, means, settings, language)
    shown = wording.spell(best_of_rows(best, TERMS))
    names = _names(best_phrases(wording, best), shown, ranked)
    return [
        Description(name, words, rows[_unlike(weights, members)].tolist())
        for name, words, members in zip(names, shown, ranked, strict=True)
    ]


def key_terms(
    texts: pa.Array,
    tfidf: sparse.csr_array,
    terms: Terms,
    groups: np.ndarray,
    count: int,
    settings: Settings,
    language: str,
) -> list[list[str]]:
    """Only the terms of each group: cheap enough for every cell of a map."""
    rows = sample_rows(tfidf, groups, count)
    means = profiles(tfidf[rows], groups[rows], count)
    wording, best = _best_terms(texts, tfidf, terms, rows, groups[rows], means, settings, language)
    return wording.spell(best_of_rows(best, TERMS))


def _best_terms(
    texts: pa.Array,
    tfidf: sparse.csr_array,
    terms: Terms,
    rows: np.ndarray,
    owners: np.ndarray,
    means: sparse.csr_array,
    settings: Settings,
    language: str,
) -> tuple[Wording, sparse.csr_array]:
    """The wording of as many of the rows as the budget allows, and the scores of each group's best terms."""
    count = means.shape[0]
    length = pc.mean(pc.binary_length(openings(texts.take(rows[:: len(rows) // 200 + 1])))).as_py()
    read = spread(owners, count, max(2, int(_READ_BYTES / count / max(length, 1))))
    as_words = replace(settings, terms="words", stop_list="function", tokeniser="words")
    weighed = (tfidf[rows[read]], terms) if settings.terms == "words" else None
    wording = Wording(openings(texts.take(rows[read])), owners[read], as_words, language, weighed)
    if weighed is None:  # trigrams are no words to show, so weigh the sample's own words
        means = profiles(wording.weights, owners[read], count)
    return wording, best_of_rows(distinguishing(means), _NAMING_TERMS, wording.is_showable)


def _ranked(
    weights: sparse.csr_array, owners: np.ndarray, means: sparse.csr_array, fit: np.ndarray
) -> list[np.ndarray]:
    """Each group's rows of `weights`, most typical first: close to its mean, and well placed on the map."""
    bounds = np.searchsorted(owners, np.arange(means.shape[0] + 1))
    lengths = np.diff(weights.indptr)
    mean, closeness = np.zeros(means.shape[1], np.float32), np.empty(weights.nnz, np.float32)
    for group in range(means.shape[0]):
        own = slice(*means.indptr[group : group + 2])
        entries = slice(*weights.indptr[bounds[group : group + 2]])
        mean[means.indices[own]] = means.data[own]
        closeness[entries] = mean[weights.indices[entries]]
        mean[means.indices[own]] = 0
    row = np.repeat(np.arange(len(owners)), lengths)
    dot, square = (np.bincount(row, weights.data * by, len(owners)) for by in (closeness, weights.data))
    # Cosine favours the extremes: a text of one common word, and a very long one. Neither is a good example.
    usual = (np.bincount(owners, lengths) / np.maximum(np.bincount(owners), 1))[owners]
    oddness = np.abs(np.log(np.maximum(lengths, 1) / np.maximum(usual, 1)))
    score = dot / np.sqrt(np.maximum(square, 1e-30)) * (1 + fit) * np.exp(-0.4 * oddness)
    return np.split(np.lexsort((-score, owners)), bounds[1:-1])


def _unlike(weights: sparse.csr_array, ranked: np.ndarray) -> list[int]:
    """The first few rows that are not near copies of an earlier one."""
    kept: dict[int, set[int]] = {}
    for row in ranked[: 12 * TYPICAL].tolist():
        own = set(weights.indices[weights.indptr[row] : weights.indptr[row + 1]].tolist())
        if all(
            len(own & other) * (1 + NEAR_COPY) < NEAR_COPY * (len(own) + len(other))
            for other in kept.values()
        ):
            kept[row] = own
            if len(kept) == TYPICAL:
                break
    return list(kept)


def _repeats(word: str, name: str) -> bool:
    """Whether a name already has a form of a word that stemming kept apart: Israel and Israeli."""
    word, others = word.casefold(), name.casefold().replace(",", "").split()
    return " " not in word and any(word.rstrip("s")[:6] == other.rstrip("s")[:6] for other in others)


def _names(phrases: list[list[Phrase]], terms: list[list[str]], members: list[np.ndarray]) -> list[str]:
    """Join each group's best phrases, and go on until the name has other terms than every earlier one."""
    names: list[str] = []
    taken: set[frozenset[int] | str] = set()
    for group, offered in enumerate(phrases):
        parts: list[str] = []
        covered: frozenset[int] = frozenset()
        for phrase in offered:
            name = ", ".join(parts)
            if _repeats(phrase.text, name):
                continue
            fits = len(f"{name}, {phrase.text}") <= NAME_LENGTH and len(parts) < NAME_PARTS
            adds = phrase.worth >= offered[0].worth * (MINOR_PART if " " in name else MINOR_PART / 3)
            if parts and covered not in taken and not (fits and adds):
                break
            parts.append(phrase.text)
            covered |= phrase.terms
        name = ", ".join(parts or terms[group][:2]) or ("(no words)" if len(members[group]) else "(empty)")
        plain, number = name, 1
        while name.casefold() in taken:
            number += 1
            name = f"{plain} ({number})"
        taken |= {covered, name.casefold()}
        names.append(name)
    return names
