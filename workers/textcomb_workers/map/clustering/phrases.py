"""How short texts are phrased. Function words and word order tell "set an alarm" from "is an alarm set"."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, hstack

from textcomb_workers.map.clustering.vectors import shared_terms
from textcomb_workers.numerics.products import with_unit_rows
from textcomb_workers.settings import Settings
from textcomb_workers.text.tokens import BACKGROUND, Tokens
from textcomb_workers.weights.terms import terms_of

MOST_TERMS = 10  # of a mean text
WORD_SHARE, PAIR_SHARE = 2.0, 1.5  # the lengths of a text's words and pairs, beside its terms' length of 1


def has_phrases(weights: csr_array, settings: Settings) -> bool:
    """Whether texts with these weights are short enough for their phrasing to matter."""
    is_plain = settings.terms == "words" and settings.stop_list == "function" and not settings.fuzzy
    return is_plain and weights.nnz <= MOST_TERMS * weights.shape[0]


def phrases_of(tokens: Tokens, settings: Settings, language: str) -> csr_array:
    """Texts x phrases, as TF-IDF: all stems, function words too, and each with the one before it."""
    stems, links = terms_of(tokens.words, replace(settings, stop_list="none"), language)
    stem = np.full(len(tokens.words), -1)
    stem[np.diff(links.indptr) > 0] = links.indices
    stem = np.where(tokens.flags & BACKGROUND, -1, stem[tokens.ids])
    texts = len(tokens.indptr) - 1
    text, stem = np.arange(texts).repeat(np.diff(tokens.indptr))[stem >= 0], stem[stem >= 0]
    before = np.where(np.diff(text, prepend=-1) == 0, np.roll(stem, 1), len(stems))  # or the text's start
    pair = np.unique(stem * (len(stems) + 1) + before, return_inverse=True)[1]
    return hstack([WORD_SHARE * _weights(text, stem, texts), PAIR_SHARE * _weights(text, pair, texts)], "csr")


def _weights(text: np.ndarray, phrase: np.ndarray, texts: int) -> csr_array:
    """Of the phrases that texts share, from each occurrence's text and phrase."""
    shape = texts, phrase.max(initial=0) + 1
    counts = csr_array(
        (np.ones(len(text), np.float32), (text.astype(np.int32), phrase.astype(np.int32))), shape
    )
    df = np.bincount(counts.indices, minlength=shape[1])
    idf = np.log((1 + texts) / (1 + df), dtype=np.float32) + 1
    return with_unit_rows(counts, idf.take(counts.indices))[:, shared_terms(df)]
