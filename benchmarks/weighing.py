"""Text to TF-IDF on one thread, beside scikit-learn."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.corpora import run_part
from benchmarks.timing import Comparison, corpus, race
from textcomb_workers.pipelines import WEIGHING
from textcomb_workers.weights.data import WEIGHTS


def ours(texts):
    return run_part(WEIGHING, [WEIGHTS], texts, corrector="none").blobs.load(WEIGHTS).matrix()


def peer(texts):
    return TfidfVectorizer(stop_words="english", sublinear_tf=True, dtype=np.float32).fit_transform(texts)


def agree(our_weights, their_weights):
    """We also stem, and have other stop words, so scores are close rather than equal."""
    scores = [
        (weights[:500] @ weights[500:1000].T).toarray().ravel() for weights in (our_weights, their_weights)
    ]
    assert np.corrcoef(scores)[0, 1] > 0.75


def comparisons(rounds: int) -> Iterator[Comparison]:
    for name in ("20news", "arxiv"):
        texts = [row["text"] for row in corpus(name)]
        seconds = race(partial(ours, texts), partial(peer, texts), agree, rounds)
        note = "ours also cleans, detects the language and stems"
        yield Comparison(f"Text to TF-IDF, one thread: `{name}`", "scikit-learn", *seconds, 4, note=note)
