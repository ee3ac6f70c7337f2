from collections import Counter

import numpy as np
import pytest
from scipy import sparse

from textcomb_workers.text.tokens import BACKGROUND, CODE
from textcomb_workers.weights import tfidf


def plain_counts(ids, flags, word_terms):
    behind = flags & BACKGROUND > 0
    counts = Counter(word_terms[ids[~behind]].indices)
    quoted = set(word_terms[ids[behind]].indices)
    is_log = 2 * np.count_nonzero(flags[behind] & CODE) > behind.sum()
    room = tfidf.BACKGROUND_SHARE * max(len(counts), 1) / max(len(quoted), 1)
    counts.update(dict.fromkeys(quoted, min(room**0.5, tfidf.LOG_COUNT if is_log else tfidf.QUOTE_COUNT)))
    return [counts[term] for term in range(word_terms.shape[1])]


@pytest.mark.parametrize("texts", [5, 150])  # fewer and more entries than FEW_ENTRIES
@pytest.mark.parametrize("background", [0, 0.3, 0.95])
def test_terms_are_counted_as_one_text_at_a_time_would_be(texts, background):
    random = np.random.default_rng(texts)
    indptr = np.append(0, random.choice([0, 1, 6, 90], texts).cumsum())
    word_terms = sparse.csr_array((random.random((200, 120)) < 0.01).astype(np.int8))
    ids, (behind, code) = random.integers(0, 200, indptr[-1], np.int32), random.random((2, indptr[-1]))
    flags = (BACKGROUND * (behind < background) + CODE * (code < 0.5)).astype(np.uint8)
    counts = tfidf.count_terms(ids, flags, indptr, word_terms)
    parts = zip(np.split(ids, indptr[1:-1]), np.split(flags, indptr[1:-1]), strict=True)
    assert np.allclose(counts.toarray(), [plain_counts(*part, word_terms) for part in parts])
    assert counts.has_canonical_format
