"""Weighs new texts as a finished job weighed its own. A text's weights never depend on its batch."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from textcomb_workers.engine.blobs import Reader
from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.numerics.lookup import places_in
from textcomb_workers.numerics.products import row_sums
from textcomb_workers.settings import Settings
from textcomb_workers.spelling.apply import correct_new
from textcomb_workers.spelling.data import SPELLING, Spelling
from textcomb_workers.text.cleaning.data import TEMPLATES, templates_of
from textcomb_workers.text.tokenisers import tokens_of
from textcomb_workers.text.tokens import Tokens
from textcomb_workers.weights.data import FOREIGN_STOP_WORDS, TERMS, Terms
from textcomb_workers.weights.fuzzy import matches
from textcomb_workers.weights.negation import forms_of
from textcomb_workers.weights.tfidf import count_terms, inverse_frequency, weigh

READS = (TEMPLATES, SPELLING, FOREIGN_STOP_WORDS, TERMS)


class Counted(NamedTuple):
    """New texts in their own terms, before these are matched with the job's."""

    counts: sparse.csr_array  # texts x terms
    terms: pa.Array
    words: pa.Array  # after correction
    forms: np.ndarray  # of each token: see `Forms`
    links: sparse.csr_array  # forms x terms


def weigh_new(texts: pa.Array, model: Reader, settings: Settings) -> sparse.csr_array:
    """Texts x terms.

    The job's terms keep their columns. Others follow, weighed as its rarest are: they match nothing, but
    they make a text longer, so that a text on another subject scores low.
    """
    tokens = tokens_of(texts, settings, templates_of(model, settings))
    return weigh_counted(
        count_new(tokens, model.load(SPELLING), model, settings), model.load(TERMS), settings
    )


def count_new(tokens: Tokens, spelling: Spelling, model: Reader, settings: Settings) -> Counted:
    words, ids, flags, indptr = correct_new(tokens, spelling, settings)
    foreign = model.load(FOREIGN_STOP_WORDS) if settings.language_rules else None
    terms, forms = forms_of(words, settings, spelling.language, foreign)
    used, links = forms.of_tokens(ids, flags), forms.links.matrix()
    return Counted(count_terms(used, flags, indptr, links), terms, words, used, links)


def weigh_counted(counted: Counted, stored: Terms, settings: Settings) -> sparse.csr_array:
    counts, terms, known = counted.counts, counted.terms, len(stored.terms)
    lengths, columns = row_sums(counts, counts.data), places_in(stored.terms, terms)
    is_new = columns < 0
    if settings.fuzzy:
        own_columns = sparse.diags_array(is_new.astype(np.float32))
        counts = counts @ sparse.hstack([matches(terms, stored.terms, settings.fuzzy), own_columns], "csr")
    else:
        columns[is_new] = known + np.flatnonzero(is_new)
        moved = SparseRows(counts.indptr, columns[counts.indices], counts.data.copy(), known + len(terms))
        counts = moved.matrix()
    counts.sort_indices()
    rarest = inverse_frequency(np.ones(len(terms)), stored.documents, settings.idf, settings.idf_floor)
    idf = np.concatenate([stored.idf, rarest])
    return weigh(counts, lengths, idf, settings.tf, unit_length=settings.measure == "cosine")
