"""The words and phrases of a sample of texts, as their authors wrote them."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textcomb.naming.keywords import best_of_rows
from textcomb_workers.kernels import tokens as scan
from textcomb_workers.kernels.strings import from_list, utf8
from textcomb_workers.languages.stop_words import stop_words
from textcomb_workers.settings import Settings
from textcomb_workers.stage import Blob
from textcomb_workers.stages.terms import terms_of

OPENING = 500  # characters of a text that are searched for phrases
LONGEST_PHRASE = 4  # words
RARE_PHRASE = 0.04  # a phrase is in at least this share of its group's texts, and in two of them
_OFFERED = 5  # phrases for each name


@dataclass(frozen=True)
class Phrase:
    text: str
    terms: frozenset[int]
    worth: float


def openings(texts: pa.Array) -> pa.Array:
    cut = pc.utf8_slice_codeunits(texts, 0, OPENING).fill_null("")
    return cut.combine_chunks() if isinstance(cut, pa.ChunkedArray) else cut


class Wording:
    """Tokenised texts, whose groups (`owners`) ascend. Without a `vocabulary`, their own words make one."""

    def __init__(
        self, texts: pa.Array, owners: np.ndarray, settings: Settings, language: str, vocabulary: Blob | None
    ) -> None:
        self.tokens = tokens = scan.tokenise(texts)
        self.data = utf8(texts)[0]
        self.text = np.repeat(np.arange(len(texts)), np.diff(tokens.indptr))
        self.group = owners[self.text].astype(np.int64)

        found, links = terms_of(tokens.words, settings, language)
        linked = np.flatnonzero(np.diff(links.indptr))
        term_of_word = np.full(len(tokens.words), -1)
        if vocabulary is None:
            term_of_word[linked] = links.indices
            by_use = np.lexsort(
                (-np.bincount(tokens.ids, minlength=len(term_of_word))[linked], links.indices)
            )
            self.labels = tokens.words.take(linked[by_use[np.unique(links.indices[by_use], True)[1]]])
        else:
            term_of_word[linked] = _find(found, vocabulary["terms"])[links.indices]
            self.labels = vocabulary["labels"]
        self.term = np.where(tokens.flags & scan.LINK, -1, term_of_word[tokens.ids])

        stops = from_list(stop_words(language, "function"))
        self.is_stop = (_find(tokens.words, stops) >= 0)[tokens.ids]
        self.is_showable = _find(self.labels, stops) < 0

    def weights(self) -> sparse.csr_array:
        """texts x terms: 1 where a text has a term."""
        width = max(len(self.labels), 1)
        row, term = np.divmod(np.unique((self.text * width + self.term)[self.term >= 0]), width)
        shape = len(self.tokens.indptr) - 1, len(self.labels)
        return sparse.csr_array((np.ones(len(row), np.float32), (row, term)), shape)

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
        spelt = [
            self._commonest(capitals[starts[word] : starts[word + 1]], 1) if usual[word] else label
            for word, label in zip(_find(labels, tokens.words).tolist(), labels.to_pylist(), strict=True)
        ]
        return [[spelt[at] for at in row.tolist()] for row in np.split(of_entry, scores.indptr[1:-1])]

    def phrases(self, scores: sparse.csr_array) -> list[list[Phrase]]:
        """For each group, the words and phrases that best cover its scored terms, no term twice.

        A phrase earns each of its terms' scores, less so the more often the term goes without the phrase.
        """
        width, count = scores.shape[1], scores.shape[0]
        entry_keys = np.repeat(np.arange(count), np.diff(scores.indptr)) * width + scores.indices
        entry = _find(np.where(self.term >= 0, self.group * width + self.term, -1), entry_keys)
        texts_with = np.maximum(self._texts_with(entry + 1, self.text, scores.nnz + 1)[1:], 1)

        offers: list[list[tuple[float, tuple[int, ...], np.ndarray | str]]] = [[] for _ in range(count)]
        single = best_of_rows(scores, 2 * _OFFERED)
        owners = np.repeat(np.arange(count), np.diff(single.indptr)).tolist()
        words = zip(
            owners, single.data.tolist(), single.indices.tolist(), chain(*self.spell(single)), strict=True
        )
        for group, score, term, word in words:
            offers[group].append((score, (term,), word))
        score_of, texts_with = np.append(scores.data, 0), np.append(texts_with, 1)
        for spans, texts, uses in self._repeated(count):
            together = np.minimum(texts[:, None] / texts_with[entry[spans]], 1)
            worth = (score_of[entry[spans]] * together**0.5).sum(axis=1)
            for at in np.flatnonzero(worth > score_of[entry[spans]].max(axis=1) * 0.8).tolist():
                terms = tuple(term for term in self.term[spans[at]].tolist() if term >= 0)
                if len(set(terms)) == len(terms):
                    offers[self.group[spans[at, 0]]].append((worth[at], terms, uses(at)))
        return [self._choose(offered) for offered in offers]

    def _choose(self, offers: list) -> list[Phrase]:
        chosen: list[Phrase] = []
        covered: set[int] = set()
        for worth, terms, text in sorted(offers, key=lambda offer: -offer[0]):
            if covered.isdisjoint(terms) and len(chosen) < _OFFERED:
                covered.update(terms)
                chosen.append(
                    Phrase(text if isinstance(text, str) else self._commonest(*text), frozenset(terms), worth)
                )
        return chosen

    def _repeated(self, count: int):
        """By length: the phrases that a group repeats, which start and end with a term.

        Gives one use of each (tokens[phrases, length]), the number of texts with it, and a way to list its uses.
        """
        tokens = self.tokens
        gap = tokens.starts[1:] - (tokens.starts + tokens.lengths)[:-1]
        between = self.data[tokens.starts[1:] - 1]
        close = (gap <= 0) | (gap == 1) & ((between == ord(" ")) | (between == ord("-")))
        usable = (self.term >= 0) | self.is_stop
        follows = np.append(close & usable[1:] & (self.text[1:] == self.text[:-1]), False)
        symbol = np.where(self.term >= 0, self.term, len(self.labels) + tokens.ids)
        first_tokens = tokens.indptr[:-1][np.diff(tokens.indptr) > 0]
        least = np.maximum(2, RARE_PHRASE * np.bincount(self.group[first_tokens], minlength=count))

        starts = np.flatnonzero(self.term >= 0)
        phrase = self.group[starts]
        for length in range(1, LONGEST_PHRASE + 1):
            keys = phrase * (len(self.labels) + len(tokens.words)) + symbol[starts + length - 1]
            encoded = pa.array(keys).dictionary_encode()
            phrase = encoded.indices.to_numpy().astype(np.int64)
            texts = self._texts_with(phrase, self.text[starts], len(encoded.dictionary))
            common = texts[phrase] >= least[self.group[starts]]
            starts, phrase = starts[common], phrase[common]
            if length > 1:
                whole = np.flatnonzero(self.term[starts + length - 1] >= 0)
                whole = whole[np.argsort(phrase[whole], kind="stable")]
                found, first = np.unique(phrase[whole], return_index=True)
                uses = np.split(starts[whole], first[1:])
                yield (
                    starts[whole[first]][:, None] + np.arange(length),
                    texts[found],
                    lambda at: (uses[at], length),
                )
            goes_on = follows[starts + length - 1]
            starts, phrase = starts[goes_on], phrase[goes_on]

    def _texts_with(self, items: np.ndarray, texts: np.ndarray, count: int) -> np.ndarray:
        """How many texts each item is in."""
        pairs = np.sort(items * len(self.tokens.indptr) + texts)
        return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] // len(self.tokens.indptr), minlength=count)

    def _commonest(self, uses: np.ndarray, length: int) -> str:
        """How `length` words from each of these tokens are most often written, in mid-sentence if ever."""
        tokens = self.tokens
        inner = uses[tokens.flags[uses] & scan.SENTENCE_START == 0]
        uses = (inner if len(inner) else uses)[:15]
        ends = tokens.starts[uses + length - 1] + tokens.lengths[uses + length - 1]
        forms = Counter(
            self.data[a:b].tobytes() for a, b in zip(tokens.starts[uses].tolist(), ends.tolist(), strict=True)
        )
        return unicodedata.normalize("NFC", max(forms, key=forms.__getitem__).decode())


def _find(values: pa.Array | np.ndarray, among: pa.Array | np.ndarray) -> np.ndarray:
    """The position of each value, or -1."""
    return pc.index_in(pa.array(values), pa.array(among)).fill_null(-1).to_numpy().astype(np.int64)
