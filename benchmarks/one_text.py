"""`assign` and `similar` of one text at a time, in a warm process, beside scikit-learn."""

import statistics
import time
from collections.abc import Iterator

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_limits

import textcomb
from benchmarks.timing import Comparison, corpus

QUERIES = 200  # held out of the map, so some have words that it has never seen
QUERY_WORDS = 12  # of a post of `20news`, from its middle


def call_times(calls, texts, rounds) -> list[list[float]]:
    """For each function, the milliseconds of each call. They take turns, a round each."""
    times = [[] for _ in calls]
    for warm in range(rounds + 1):
        for call, own in zip(calls, times, strict=True):
            for text in texts:
                started = time.perf_counter()
                call(text)
                own += [1000 * (time.perf_counter() - started)] if warm else []
    return times


def row(work, peer, ours, theirs, target) -> Comparison:
    note = f"medians; the means are {statistics.mean(theirs):.2g} and our {statistics.mean(ours):.2g} ms"
    return Comparison(work, peer, statistics.median(ours), statistics.median(theirs), target, "ms", note)


def fitted(name):
    """New texts; and from the rest, our map, scikit-learn's vectoriser and its matrix."""
    texts = np.random.default_rng(0).permutation(np.array([row["text"] for row in corpus(name)], object))
    new, old = texts[:QUERIES].tolist(), texts[QUERIES:].tolist()
    vectoriser = TfidfVectorizer(stop_words="english", sublinear_tf=True, dtype=np.float32)
    return new, textcomb.run(old), vectoriser, vectoriser.fit_transform(old)


def assign(rounds) -> Iterator[Comparison]:
    new, result, vectoriser, matrix = fitted("banking77")
    k_means = KMeans(len(result.sizes), random_state=0).fit(matrix)
    calls = [lambda text: result.assign([text]), lambda text: k_means.predict(vectoriser.transform([text]))]
    times = call_times(calls, new, rounds)
    yield row("`assign` of one text: `banking77`", "scikit-learn's TF-IDF and k-means", *times, 1 / 3)


def similar(rounds) -> Iterator[Comparison]:
    new, result, vectoriser, matrix = fitted("20news")
    queries = [" ".join(words[len(words) // 2 :][:QUERY_WORDS]) for words in map(str.split, new)]
    by_term = matrix.T.tocsr()

    def best(scores):
        top = np.argpartition(scores := scores.toarray().ravel(), -10)[-10:]
        return top[np.argsort(-scores[top])]

    peers = {
        "a sparse product": lambda text: best(matrix @ vectoriser.transform([text]).T),
        "a matrix kept by term": lambda text: best(vectoriser.transform([text]) @ by_term),
    }
    ours, *others = call_times([result.similar, *peers.values()], queries, rounds)
    for peer, theirs in zip(peers, others, strict=True):
        yield row("One `similar`, warm: `20news`", f"scikit-learn's TF-IDF and {peer}", ours, theirs, 2)


def comparisons(rounds: int) -> Iterator[Comparison]:
    with threadpool_limits(1):  # k-means would wake its threads for one row
        yield from assign(rounds)
        yield from similar(rounds)
