"""A negated word is a term of its own, so that "not working" is no neighbour of "works great"."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.languages import negations as role
from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.settings import Settings
from textcomb_workers.text.tokens import AFTER_SPACE, SENTENCE_START, by_token
from textcomb_workers.weights.terms import terms_of

PREFIX = "not "  # of a negated term, in any language
SCOPE = 4  # words after a negation: "has not yet been delivered"


class Forms(NamedTuple):
    """The terms of W words. Form w is word w, and form W + w, where there is one, is it negated."""

    links: SparseRows  # forms x terms
    roles: np.ndarray  # uint8[W], or empty without negation

    def of_tokens(self, ids: np.ndarray, flags: np.ndarray) -> np.ndarray:
        """Each token's form. A negation reaches the next word that has a term, within its clause."""
        if not len(self.roles):
            return ids
        roles, forms = by_token(self.roles, ids), ids.copy()
        negations = np.flatnonzero(roles >= role.NEGATES)
        at, kinds = negations, roles[negations]
        for _ in range(SCOPE):
            if not len(at):
                break
            goes_on = _joins_on(flags, at + 1)
            at, kinds = at[goes_on] + 1, kinds[goes_on]
            forms[at[roles[at] == role.CONTENT]] += len(self.roles)
            passed = (roles[at] == role.CARRIES) | (roles[at] == role.STOP_WORD) & (
                kinds != role.NEGATES_NEXT
            )
            at, kinds = at[passed], kinds[passed]
        if not len(trailing := negations[roles[negations] == role.NEGATES_EITHER_SIDE]):
            return forms
        before = trailing[_joins_on(flags, trailing)] - 1
        before = before[roles[before] == role.CONTENT]
        closes = ~_joins_on(flags, before + 2) | (roles.take(before + 2, mode="clip") != role.CONTENT)
        forms[before[closes]] = ids[before[closes]] + len(self.roles)
        return forms


def _joins_on(flags: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """Whether each token continues the clause of the one before. A text's first token never does."""
    return (flags.take(tokens, mode="clip") & (AFTER_SPACE | SENTENCE_START) == AFTER_SPACE) & (
        tokens < len(flags)
    )


def forms_of(
    words: pa.Array, settings: Settings, language: str, foreign: pa.Array | None = None
) -> tuple[pa.Array, Forms]:
    """The sorted terms of some words and of their negations."""
    terms, links = terms_of(words, settings, language, foreign)
    # Trigrams have no one term to negate, and --fuzzy would match a term with its negation.
    negates = settings.language_rules and language in role.LABELS and settings.terms == "words"
    roles = np.zeros(0, np.uint8)
    if negates and not settings.fuzzy:
        roles = role.roles_of(words, np.diff(links.indptr) > 0, language)
    if roles.max(initial=0) < role.NEGATES:
        return terms, Forms(SparseRows.of(links), roles[:0])
    # No word has a space, so the negated terms sort as one block.
    count, place = len(terms), pc.less(terms, pa.scalar(PREFIX, terms.type)).true_count
    terms = pa.concat_arrays([terms[:place], _after(PREFIX, terms), terms[place:]])
    columns = np.concatenate([links.indices + count * (links.indices >= place), links.indices + place])
    indptr = np.concatenate([links.indptr, links.indptr[1:] + links.nnz]).astype(np.int64)
    both = SparseRows(indptr, columns.astype(np.int32), np.ones(len(columns), np.int8), len(terms))
    return terms, Forms(both, roles)


def spelt(forms: np.ndarray, words: pa.Array, language: str) -> pa.Array:
    """Forms as people read them."""
    plain = words.take(forms % len(words))
    return pc.if_else(forms < len(words), plain, _after(f"{role.LABELS.get(language)} ", plain))


def _after(prefix: str, words: pa.Array) -> pa.Array:
    return pc.binary_replace_slice(words, 0, 0, prefix)
