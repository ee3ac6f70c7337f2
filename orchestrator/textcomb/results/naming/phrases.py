"""The words and phrases that best stand for each group's terms."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from textcomb.results.naming.keywords import Keywords, entries_at
from textcomb.results.naming.wording import Wording
from textcomb_workers.numerics.arrays import texts_with

LONGEST_PHRASE = 4  # words
RARE = 0.03  # a phrase must be in this share of a group's texts
COMMON = 0.12  # and counts fully from this one
PHRASE_BONUS = 1.25  # "cancel a transfer" reads better than "cancel, transfer"
NEGATION_BONUS = 1.3  # and "not working" is the point that "working" misses
_WORD_SHARES = np.array([1, 1, 0.5, 0.2])  # of a phrase's words, best first: length alone must not win
_OFFERED = 4  # for each name


@dataclass(frozen=True)
class Phrase:
    text: str
    terms: frozenset[int]
    worth: float


class _Repeated(NamedTuple):
    """Phrases of one length. Phrase p starts at each of the tokens `uses[bounds[p]:bounds[p + 1]]`."""

    length: int
    uses: np.ndarray
    bounds: np.ndarray
    texts: np.ndarray  # how many texts have each phrase


def best_phrases(
    wording: Wording, keywords: Keywords, single: sparse.csr_array, spelt: list[list[str]]
) -> list[list[Phrase]]:
    """For each group, the best words and phrases, no term twice. `single` scores the `spelt` words."""
    offers: list[list[tuple[float, list[int], str | tuple[np.ndarray, int]]]] = []
    for group, words in enumerate(spelt):
        own = slice(*single.indptr[group : group + 2])
        offers.append(
            list(zip(single.data[own].tolist(), single.indices[own, None].tolist(), words, strict=True))
        )
    for group, worth, terms, uses, length in _collocations(wording, keywords):
        offers[group].append((worth, terms, (uses, length)))

    chosen: list[list[Phrase]] = [[] for _ in offers]
    for phrases, offered in zip(chosen, offers, strict=True):
        covered: set[int] = set()
        for worth, terms, source in sorted(offered, key=lambda offer: -offer[0]):
            if len(phrases) < _OFFERED and covered.isdisjoint(terms):
                covered.update(terms)
                text = source if isinstance(source, str) else wording.written(*_with_opener(wording, *source))
                phrases.append(Phrase(text, frozenset(terms), worth))
    return chosen


def _with_opener(wording: Wording, uses: np.ndarray, length: int) -> tuple[np.ndarray, int]:
    """A clause takes the stop word that nearly always opens it: "(how) long does it take"."""
    if length > 2 and wording.is_stop[uses[0] + 1] and not wording.is_negation[uses[0] + 1]:
        before = (uses - 1)[wording.goes_on[uses - 1] & wording.is_stop[uses - 1]]
        words = wording.tokens.ids[before]
        usual = before[words == np.bincount(words, minlength=1).argmax()]
        if len(usual) >= max(3, 0.85 * len(uses)) and wording.tokens.lengths[usual[0]] > 2:
            return usual, length + 1
    return uses, length


def _collocations(
    wording: Wording, keywords: Keywords
) -> Iterator[tuple[int, float, list[int], np.ndarray, int]]:
    """The group, worth, terms, uses and length of each phrase that is worth more than any one of its words.

    A phrase earns each of its terms' scores, less so the more often the term goes without the phrase.
    """
    scores = keywords.scores
    entry = entries_at(scores, wording.group, wording.term) + 1
    score = np.append(0, scores.data)  # by entry, where 0 is no scored term
    # Whole texts count here, so that a subject line does not pass for the only use of its words.
    present = entries_at(
        scores, wording.owners.repeat(np.diff(wording.weights.indptr)), wording.weights.indices
    )
    holding = np.maximum(np.bincount(present + 1, minlength=len(score)), 1)
    vague = np.append(False, keywords.vague)
    sizes = np.bincount(wording.owners, minlength=scores.shape[0])
    runs_on = wording.goes_on & np.roll(entry > 0, -1)

    for length, uses, bounds, texts in _repeated(wording, entry > 0, np.maximum(2, RARE * sizes)):
        spans = uses[bounds[:-1], None] + np.arange(length)
        groups, own = wording.group[spans[:, 0]], score[entry[spans]]
        earned = own * np.minimum(texts[:, None] / holding[entry[spans]], 1) ** 0.45
        worth = -np.sort(-earned) @ _WORD_SHARES[:length]
        worth *= PHRASE_BONUS * np.minimum(texts / sizes[groups] / COMMON, 1) ** 0.7
        # A phrase that mostly runs on into another term is a fragment: "get a disposable (card)".
        fragments = np.bincount(np.repeat(np.arange(len(spans)), np.diff(bounds)), runs_on[uses + length - 1])
        worth[fragments > 0.75 * np.diff(bounds)] /= 2
        lone = (own > 0).sum(axis=1) == 1
        is_a_term = lone & wording.is_negated[spans].any(axis=1)  # whose score counts its negation already
        worth[wording.is_negation[spans].any(axis=1) & ~is_a_term] *= NEGATION_BONUS
        worth[lone & vague[entry[spans]].any(axis=1)] = 0  # "don't know"
        for at in np.flatnonzero(worth > own.max(axis=1)).tolist():
            terms = wording.term[spans[at]][own[at] > 0].tolist()
            if len(set(terms)) == len(terms):
                yield groups[at], worth[at], terms, uses[bounds[at] : bounds[at + 1]], length


def _repeated(wording: Wording, is_key: np.ndarray, least: np.ndarray) -> Iterator[_Repeated]:
    """The phrases in at least `least[group]` texts: key terms, with stop words between or a negation before.

    Each length extends only the phrases that were common one word shorter. Inflections of a word count as
    one, and so do all negations.
    """
    tokens = wording.tokens
    goes_on = wording.goes_on & np.roll(is_key | wording.is_stop | wording.is_negation, -1)
    symbol = np.where(is_key, wording.term + len(tokens.words), tokens.ids) + 1
    symbol[wording.is_negation] = 0

    starts = np.flatnonzero(is_key & ~wording.is_negated | wording.is_negation)
    phrase = wording.group[starts]
    for length in range(1, LONGEST_PHRASE + 1):
        encoded = pa.array(phrase << 32 | symbol[starts + length - 1]).dictionary_encode()
        phrase = encoded.indices.to_numpy().astype(np.int64)
        texts = texts_with(phrase, wording.text[starts])
        common = texts[phrase] >= least[wording.group[starts]]
        starts, phrase = starts[common], phrase[common]
        if length > 1:
            whole = np.flatnonzero(is_key[starts + length - 1])
            whole = whole[np.argsort(phrase[whole], kind="stable")]
            found, first = np.unique(phrase[whole], return_index=True)
            yield _Repeated(length, starts[whole], np.append(first, len(whole)), texts[found])
        longer = goes_on[starts + length - 1]
        starts, phrase = starts[longer], phrase[longer]
