"""Teaches a map's corrector and its terms the words of a batch that is being added."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.engine.blobs import Reader
from textcomb_workers.map.keeping.data import Learned, Overlay
from textcomb_workers.numerics.arrays import SparseRows, tally
from textcomb_workers.settings import Settings
from textcomb_workers.spelling.apply import correct_new, new_changes, recorded
from textcomb_workers.spelling.data import SPELLING, Edits, Spelling
from textcomb_workers.text.cleaning.data import templates_of
from textcomb_workers.text.tokenisers import tokens_of
from textcomb_workers.text.tokens import Tokens
from textcomb_workers.weights.data import FOREIGN_STOP_WORDS, TERMS, Terms
from textcomb_workers.weights.negation import forms_of, spelt
from textcomb_workers.weights.new_texts import weigh_new
from textcomb_workers.weights.tfidf import count_terms, inverse_frequency

# An unknown word is meant, and no misspelling, if the batch uses it this often, and its correction is not
# this many times commoner there.
MEANT_USES, MISSPELLING_RATIO = 3, 10


def learn(texts: pa.Array, stored: Reader, settings: Settings) -> tuple[Learned, SparseRows]:
    """What the model becomes, and the texts' weights by it.

    A term keeps the idf that it got when it was first seen, so no stored row's weights change.
    """
    model, tokens = Overlay(stored), tokens_of(texts, settings, templates_of(stored, settings))
    spelling = stored.load(SPELLING)
    if settings.corrector == "cautious":
        spelling = _with_meant_words(spelling, tokens, settings)
    model.save(SPELLING, spelling)

    model.save(TERMS, terms := _with_new_terms(stored.load(TERMS), tokens, model, settings))
    weights = SparseRows.of(weigh_new(texts, model, settings))._replace(columns=len(terms.df))
    terms = terms._replace(df=terms.df + tally(weights.indices, weights.columns))
    return Learned(spelling, terms, *_changes(tokens, spelling, settings)), weights


def _with_new_terms(old: Terms, tokens: Tokens, model: Reader, settings: Settings) -> Terms:
    """The new ones come last. The caller adds the batch to `df`."""
    spelling = model.load(SPELLING)
    words, ids, flags, indptr = correct_new(tokens, spelling, settings)
    foreign = model.load(FOREIGN_STOP_WORDS) if settings.language_rules else None
    terms, forms = forms_of(words, settings, spelling.language, foreign)
    used_forms, links = forms.of_tokens(ids, flags), forms.links.matrix()
    counts = count_terms(used_forms, flags, indptr, links)
    df, documents = (
        tally(counts.indices, len(terms)),
        old.documents + int(np.count_nonzero(np.diff(counts.indptr))),
    )
    added = np.flatnonzero((df > 0) & np.invert(pc.is_in(terms, old.terms)))
    labels = terms = terms.take(added)
    if settings.terms == "words" and len(added):
        uses = links[:, added].multiply(tally(used_forms, links.shape[0])[:, None])
        labels = spelt(uses.argmax(axis=0), words, spelling.language)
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


def _with_meant_words(spelling: Spelling, tokens: Tokens, settings: Settings) -> Spelling:
    """Each gets a rule that changes nothing, so it is never judged again."""
    _, changes = _changes(tokens, spelling, settings)
    uses, counts = np.append(tally(tokens.ids, len(tokens.words)), 0), changes["count"].to_numpy()
    rival = pc.index_in(pc.utf8_lower(changes["correction"]), tokens.words).fill_null(-1).to_numpy()
    words = (
        changes["word"].filter((counts >= MEANT_USES) & (uses[rival] < MISSPELLING_RATIO * counts)).unique()
    )
    words = pa.concat_arrays([spelling.words, words.filter(pc.invert(pc.is_in(words, spelling.words)))])
    rules, more = spelling.rules, (0, len(words) - len(spelling.rules.fix))
    rules = replace(
        rules, fix=np.pad(rules.fix, more, constant_values=-1), max_level=np.pad(rules.max_level, more)
    )
    return spelling._replace(words=words, rules=rules)
