"""Join the ranges' counts, and weigh them."""

import numpy as np
import pyarrow as pa
from scipy import sparse

from textcomb_workers.engine.stage import Blob, Stage, Unit, single
from textcomb_workers.errors import InputError
from textcomb_workers.weights import fuzzy_stages as join
from textcomb_workers.weights.terms import links_of
from textcomb_workers.weights.tfidf import inverse_frequency, tally, weigh


def matrix(blob: Blob) -> sparse.csr_array:
    """A blob of `indptr`, `indices`, `data` and `terms` as a matrix, without copying its entries."""
    indptr = blob["indptr"]
    if indptr[-1] < 2**31:  # else SciPy would widen the indices to match
        indptr = indptr.astype(np.int32)
    return sparse.csr_array((blob["data"], blob["indices"], indptr), (len(indptr) - 1, blob["terms"]))


def as_blob(weights: sparse.csr_array) -> Blob:
    return {
        "indptr": weights.indptr.astype(np.int64),
        "indices": weights.indices.astype(np.int32, copy=False),
        "data": weights.data,
        "terms": weights.shape[1],
    }


def weigh_counts(unit: Unit) -> None:
    settings, spelling = unit.settings, unit.load("spelling")
    ranges = [unit.load(f"counts/{index}") for index in range(len(spelling["ranges"]))]
    counts = sparse.vstack([matrix(blob) for blob in ranges], format="csr")
    lengths = counts.sum(axis=1)

    # Terms that only misspellings had are gone now.
    df = tally(counts.indices, counts.shape[1])
    used = np.flatnonzero(df)
    renumbered = (np.cumsum(df > 0) - 1).astype(np.int32)[counts.indices]
    counts, df = (
        sparse.csr_array((counts.data, renumbered, counts.indptr), (len(lengths), len(used))),
        df[used],
    )
    if settings.fuzzy:
        counts = (counts @ join.load_matches(unit)[used][:, used]).tocsc().tocsr()
        df = tally(counts.indices, len(used))

    documents = int(np.count_nonzero(lengths))
    idf = inverse_frequency(df, documents, settings.idf, settings.idf_floor)
    weights = weigh(counts, lengths, idf, settings.tf, unit_length=settings.measure == "cosine")
    if not weights.nnz:
        raise InputError(_no_terms_message(bool(documents)))
    unit.save("weights", **as_blob(weights))

    terms = labels = unit.load("all_terms")["terms"].take(used)
    if settings.terms == "words":
        labels = _commonest_words(spelling["words"], links_of(unit.load("word_terms")), ranges, used)
    unit.save("terms", terms=terms, labels=labels, idf=idf, df=df, documents=documents)


def _commonest_words(
    words: pa.Array, links: sparse.csr_array, ranges: list[Blob], used: np.ndarray
) -> pa.Array:
    """For each used term, the word that most often stands for it; the first such word in a tie."""
    uses = np.zeros(len(words), np.int64)
    for blob in ranges:
        uses[blob["words"]] += blob["word_counts"]
    linked = np.flatnonzero(np.diff(links.indptr))
    best = np.zeros(links.shape[1], np.int64)
    np.maximum.at(best, links.indices, uses[linked] * len(words) + (len(words) - 1 - linked))
    return words.take(len(words) - 1 - best[used] % len(words))


def _no_terms_message(any_words: bool) -> str:
    if any_words:
        return "Every term is in every document, so ln(N / df) weighs them all 0. Add --idf-floor 1e-7."
    return (
        "No row has a word to compare: the texts are empty, or hold only stop words, numbers and symbols. "
        "Check --text-column, or use --terms chars for codes and names."
    )


STAGES = (
    Stage(
        "weigh",
        "weigh",
        weigh_counts,
        single,
        reads=("spelling", "counts", "all_terms", "word_terms", *join.READS),
    ),
)
