"""Teaches a map's corrector and its terms the words of a batch that is being added."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.engine.blobs import Reader
from textcomb_workers.map.keeping.data import Learned
from textcomb_workers.numerics.arrays import SparseRows, tally
from textcomb_workers.settings import Settings
from textcomb_workers.spelling.apply import new_changes, recorded
from textcomb_workers.spelling.data import SPELLING, Edits, Spelling
from textcomb_workers.text.tokens import Tokens
from textcomb_workers.weights.data import TERMS, Terms
from textcomb_workers.weights.negation import spelt
from textcomb_workers.weights.new_texts import Counted, count_new, weigh_counted
from textcomb_workers.weights.tfidf import inverse_frequency

# An unknown word is meant, and no misspelling, if the batch uses it this often, and its correction is not
# this many times commoner there.
MEANT_USES, MISSPELLING_RATIO = 3, 10


def learn(tokens: Tokens, model: Reader, settings: Settings) -> tuple[Learned, SparseRows]:
    """What the model becomes, and the texts' weights by it.

    A term keeps the idf that it got when it was first seen, so no stored row's weights change.
    """
    spelling = model.load(SPELLING)
    edits, corrections = _changes(tokens, spelling, settings)
    meant = _meant_words(corrections, tokens, spelling)
    if len(meant) and settings.corrector == "cautious":
        spelling = _with_right_words(spelling, meant)
        edits, corrections = _changes(tokens, spelling, settings)

    counted = count_new(tokens, spelling, model, settings)
    terms = _with_new_terms(model.load(TERMS), counted, settings, spelling.language)
    weights = SparseRows.of(weigh_counted(counted, terms, settings))._replace(columns=len(terms.df))
    terms = terms._replace(df=terms.df + tally(weights.indices, weights.columns))
    return Learned(spelling, terms, edits, corrections), weights


def _with_new_terms(old: Terms, counted: Counted, settings: Settings, language: str) -> Terms:
    """The new ones come last. The caller adds the batch to `df`."""
    df = tally(counted.counts.indices, len(counted.terms))
    documents = old.documents + int(np.count_nonzero(np.diff(counted.counts.indptr)))
    added = np.flatnonzero((df > 0) & np.invert(pc.is_in(counted.terms, old.terms)))
    labels = terms = counted.terms.take(added)
    if settings.terms == "words" and len(added):
        uses = counted.links[:, added].multiply(tally(counted.forms, counted.links.shape[0])[:, None])
        labels = spelt(uses.argmax(axis=0), counted.words, language)
    return Terms(
        pa.concat_arrays([old.terms, terms.cast(old.terms.type)]),
        pa.concat_arrays([old.labels, labels.cast(old.labels.type)]),
        np.append(old.idf, inverse_frequency(df[added], documents, settings.idf, settings.idf_floor)),
        np.pad(old.df, (0, len(added))),
        documents,
    )


def _changes(tokens: Tokens, spelling: Spelling, settings: Settings) -> tuple[Edits, pa.Table]:
    changed, fixes = new_changes(tokens, spelling, settings)
    row = np.searchsorted(tokens.indptr, changed, side="right") - 1
    places = row.astype(np.int32), (changed - tokens.indptr[row]).astype(np.int32)
    return recorded(*places, tokens.words.take(tokens.ids[changed]), fixes)


def _meant_words(corrections: pa.Table, tokens: Tokens, spelling: Spelling) -> pa.Array:
    """The words that would be corrected, are new to the map, and are too common in the batch to be slips."""
    uses, counts = np.append(tally(tokens.ids, len(tokens.words)), 0), corrections["count"].to_numpy()
    rival = pc.index_in(pc.utf8_lower(corrections["correction"]), tokens.words).fill_null(-1).to_numpy()
    is_meant = (counts >= MEANT_USES) & (uses[rival] < MISSPELLING_RATIO * counts)
    words = corrections["word"].filter(is_meant).unique()
    return words.filter(pc.invert(pc.is_in(words, spelling.words)))


def _with_right_words(spelling: Spelling, right: pa.Array) -> Spelling:
    """Each gets a rule that changes nothing, so it is never judged again."""
    words, rules = pa.concat_arrays([spelling.words, right]), spelling.rules
    more = (0, len(words) - len(rules.fix))
    fix, max_level = np.pad(rules.fix, more, constant_values=-1), np.pad(rules.max_level, more)
    return spelling._replace(words=words, rules=replace(rules, fix=fix, max_level=max_level))
