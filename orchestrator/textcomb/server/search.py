"""Search over all rows. It reads a query as assets/search.js does for the texts that the file holds."""

import re
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textcomb.outputs.report.forms import families, folded
from textcomb.results.data import ResultData
from textcomb_workers.languages.stems import stems
from textcomb_workers.numerics.arrays import ranges
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.text.tokens import tokenise

_BATCH_ROWS = 100_000
_PIECE = re.compile(r'"[^"]*"?|[^\s",;]+')
_QUOTES = str.maketrans("“”„«»", '"""""')
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"


class Matches(NamedTuple):
    rows: np.ndarray  # ascending
    forms: list[tuple[str, list[str]]]  # each word of the query, and the forms that it was found in


class WordIndex:
    """For each word, its places among the tokens of all texts laid end to end."""

    def __init__(self, result: ResultData) -> None:
        texts, words, ids, lengths = result.texts, list[pa.Array](), [], []
        for start in range(0, len(texts), _BATCH_ROWS):
            tokens = tokenise(texts[start : start + _BATCH_ROWS])
            ids.append(tokens.ids + sum(len(earlier) for earlier in words))
            words.append(tokens.words)
            lengths.append(np.diff(tokens.indptr))
        merged = pa.concat_arrays(words).dictionary_encode()
        word = merged.indices.to_numpy()[np.concatenate(ids)]
        entries = (
            np.ones(len(word), bool),
            (word, np.arange(len(word), dtype=np.min_scalar_type(-len(word) - 1))),
        )
        self.places = sparse.csr_array(entries, (len(merged.dictionary), len(word)))
        self.ends = np.concatenate(lengths).cumsum()  # of each row's tokens
        self.words = folded(merged.dictionary)
        self.owners, self.stems = families(merged.dictionary, result)
        self.language = result.info["language"]
        self.ids = result.documents["id"] if result.columns.id else None

    def find(self, query: str) -> Matches:
        """The rows that have every word and phrase of the query, or the query as their id."""
        found, forms = [], dict[str, list[str]]()
        for piece in _PIECE.findall(query.translate(_QUOTES)):
            tokens = tokenise(from_list([piece]))
            typed = tokens.words.take(tokens.ids).to_pylist()
            if typed:
                typed[-1] += "*" * piece.rstrip('"').endswith("*")
                found.append(self._rows_with([self._forms_of(word, forms) for word in typed]))
        rows = reduce(_common, found) if found else np.zeros(0, np.int64)
        if self.ids is not None and len(named := np.flatnonzero(pc.equal(self.ids, query))):
            rows = np.union1d(rows, named)
        return Matches(rows, list(forms.items()))

    def _forms_of(self, typed: str, shown: dict[str, list[str]]) -> np.ndarray:
        """The words that a typed word stands for. Their spellings are noted in `shown`."""
        word = folded(from_list([typed]))[0].as_py()
        if pc.match_substring_regex(word, _UNSPACED).as_py():
            return np.flatnonzero(pc.match_substring(self.words, word.rstrip("*")))
        same = np.flatnonzero(pc.equal(self.words, word))
        own = self.stems.filter(np.isin(self.owners, same))
        if not len(own):
            own = folded(stems(from_list([typed]), self.language))
        forms = np.unique(np.append(self.owners[np.flatnonzero(pc.is_in(self.stems, own))], same))
        if len(forms):
            shown[word] = self.words.take(forms).unique().to_pylist()
            return forms
        shown[word] = [f"{word.rstrip('*')}*"]
        return np.flatnonzero(pc.starts_with(self.words, word.rstrip("*")))

    def _rows_with(self, phrase: list[np.ndarray]) -> np.ndarray:
        """The rows in which some form of each word follows one of the word before."""
        starts = reduce(_common, (self._places_of(forms) - offset for offset, forms in enumerate(phrase)))
        starts.sort()
        rows = np.searchsorted(self.ends, starts, "right")
        rows = rows[starts + len(phrase) <= self.ends[rows]]
        return rows[np.diff(rows, prepend=-1) > 0]

    def _places_of(self, words: np.ndarray) -> np.ndarray:
        held, _ = ranges(self.places.indptr[words], self.places.indptr[words + 1])
        return self.places.indices[held].astype(np.int64)


def _common(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    return some[np.isin(some, others, kind="table")] if len(others) else others
