"""A sample of texts as tokens and terms, and the way back to words as their authors wrote them."""

import unicodedata
from collections import defaultdict
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textcomb.results.naming.keywords import entries_at, positions, slices
from textcomb_workers.languages.negations import is_negation
from textcomb_workers.languages.stop_words import stop_words, vague_words
from textcomb_workers.numerics.strings import from_list, utf8
from textcomb_workers.settings import Settings
from textcomb_workers.text import tokens as scan
from textcomb_workers.text.tokenisers import tokens_of
from textcomb_workers.weights import negation
from textcomb_workers.weights.data import Terms

OPENING = 500  # characters of a text that are searched for phrases
_VOTES = 9  # uses that decide how a word or a phrase is written


def openings(texts: pa.Array) -> pa.Array:
    return pc.utf8_slice_codeunits(texts, 0, OPENING)


class Wording:
    """Tokenised texts, each of a group (`owners`).

    `weighed` has the texts' weights and the blob `terms`; without it, the texts' own words are the terms.
    `text`, `group`, `term` (-1: none), `is_stop`, `is_negation` and `is_negated` have an entry for each
    token; `labels` and `is_showable` have one for each term.
    """

    def __init__(
        self,
        texts: pa.Array,
        owners: np.ndarray,
        settings: Settings,
        language: str,
        weighed: tuple[sparse.csr_array, Terms] | None,
    ) -> None:
        self.tokens = tokens = tokens_of(texts, settings)
        self.data, self.owners = utf8(texts)[0], owners.astype(np.int64)
        self.text = np.repeat(np.arange(len(texts)), np.diff(tokens.indptr))
        self.group = self.owners[self.text]

        found, forms = negation.forms_of(tokens.words, settings, language)
        links, form = forms.links, forms.of_tokens(tokens.ids, tokens.flags)
        linked = np.flatnonzero(np.diff(links.indptr))
        term_of_form = np.full(len(links.indptr), -1)
        # The corpus's terms are sought among the sample's, which are far fewer to hash.
        at = positions(weighed[1].terms if weighed else found, found)
        term_of_found = np.full(len(found), -1)
        term_of_found[at[at >= 0]] = np.flatnonzero(at >= 0)
        term_of_form[linked] = term_of_found[links.indices]
        self.term, self.is_negated = (
            np.where(tokens.flags & scan.LINK, -1, term_of_form[form]),
            form != tokens.ids,
        )
        if weighed:
            self.weights, self.labels = weighed[0], weighed[1].labels
        else:
            used = np.flatnonzero(self.term >= 0)
            counts = np.ones(len(used), np.float32), (self.text[used], self.term[used])
            self.weights = sparse.csr_array(counts, (len(texts), len(found))).sign()
            by_use = np.lexsort((-np.bincount(form, minlength=len(term_of_form))[linked], links.indices))
            commonest = linked[by_use[np.unique(links.indices[by_use], True)[1]]]
            self.labels = negation.spelt(commonest, tokens.words, language)

        stops = from_list(stop_words(language, "function"))
        self.is_stop = (positions(tokens.words, stops) >= 0)[tokens.ids]
        self.is_negation = np.asarray(is_negation(tokens.words), bool)[tokens.ids]
        self.is_showable = positions(self.labels, stops) < 0

    def is_vague(self, terms: np.ndarray) -> np.ndarray:
        distinct, of_term = np.unique(terms, return_inverse=True)
        unnegated = pc.replace_substring_regex(self.labels.take(distinct), r".* ", "")
        return (positions(unnegated, from_list(vague_words())) >= 0)[of_term]

    @cached_property
    def goes_on(self) -> np.ndarray:
        """For each token, whether at most a space or a hyphen parts it from the next one of its text."""
        starts = self.tokens.starts
        gap, before = starts[1:] - (starts + self.tokens.lengths)[:-1], self.data[starts[1:] - 1]
        adjoins = (gap <= 0) | (gap == 1) & ((before == ord(" ")) | (before == ord("-")))
        return np.append(adjoins & (np.diff(self.text) == 0), False)[: len(starts)]

    def spell(self, scores: sparse.csr_array) -> list[list[str]]:
        """A word for each entry of each row, with capitals where most people gave it some in mid-sentence."""
        terms, of_entry = np.unique(scores.indices, return_inverse=True)
        tokens, labels = self.tokens, self.labels.take(terms)
        inner = (tokens.flags & (scan.SENTENCE_START | scan.INNER_CAPITAL)) != scan.SENTENCE_START
        capitals = np.flatnonzero(inner & (tokens.flags & (scan.CAPITAL | scan.INNER_CAPITAL) > 0))
        size = len(tokens.words) + 1  # the last is for words that are not in the sample
        usual = 2 * np.bincount(tokens.ids[capitals], minlength=size) > np.bincount(tokens.ids, inner, size)
        capitals = capitals[np.argsort(tokens.ids[capitals], kind="stable")]
        starts = np.searchsorted(tokens.ids[capitals], np.arange(size))
        mixed = np.bincount(tokens.ids, tokens.flags & scan.INNER_CAPITAL, size) > 0
        words, spelt = positions(labels, tokens.words), labels.to_pylist()
        for at in np.flatnonzero(usual[words]).tolist():
            uses = capitals[starts[words[at]] : starts[words[at] + 1]]
            spelt[at] = self.written(uses, 1) if mixed[words[at]] else spelt[at].capitalize()
        entries = [spelt[at] for at in of_entry.tolist()]
        for at, text in self._negations(scores).items():
            entries[at] = text
        return [entries[own] for own in slices(scores.indptr)]

    def _negations(self, scores: sparse.csr_array) -> dict[int, str]:
        """Each group's usual wording of its negated terms, by entry: "can't log", "no answer"."""
        negated = np.flatnonzero(self.is_negated)
        negations = np.append(-negation.SCOPE - 1, np.flatnonzero(self.is_negation))
        first = negations[np.searchsorted(negations, negated) - 1]
        place, length = entries_at(scores, self.group[negated], self.term[negated]), negated - first + 1
        near = (place >= 0) & (length <= negation.SCOPE + 1)
        near[near] = self.text[first[near]] == self.text[negated[near]]
        uses: dict[tuple[int, int], list[int]] = defaultdict(list)
        for at, words, token in np.column_stack([place, length, first])[near].tolist():
            uses[at, words].append(token)
        # The last for each place wins: the commonest length, and a short one sooner than a long one.
        usual = dict(sorted(uses, key=lambda key: len(uses[key]) / key[1]))
        forms = {
            at: self.written(np.array(uses[at, words]), words).partition(" ") for at, words in usual.items()
        }
        return {at: first.lower() + space + rest for at, (first, space, rest) in forms.items()}

    def written(self, uses: np.ndarray, length: int) -> str:
        """How `length` words from each of these tokens are most often written, in mid-sentence if ever."""
        tokens = self.tokens
        inner = uses[tokens.flags[uses] & scan.SENTENCE_START == 0]
        uses = (inner if len(inner) else uses)[:_VOTES]
        data, starts, lengths = self.data.data, tokens.starts.data, tokens.lengths.data
        forms = [
            data[starts[at] : starts[at + length - 1] + lengths[at + length - 1]] for at in uses.tolist()
        ]
        form = unicodedata.normalize("NFC", " ".join(str(max(forms, key=forms.count), "utf-8").split()))
        return form.lower() if not len(inner) and form[1:].islower() else form
