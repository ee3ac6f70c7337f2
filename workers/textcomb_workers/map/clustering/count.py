"""Chooses the number of clusters."""

import numpy as np

from textcomb_workers.map.clustering.clusters import Run, TrainingSet
from textcomb_workers.map.clustering.merging import groups_after

MOST_CHOSEN = 120
CANDIDATES = np.unique(np.geomspace(2, MOST_CHOSEN, 40).round().astype(int))
SILHOUETTE_ROWS = 1_000  # in each run
SILHOUETTE_BASE = 0.3  # so that a doubling of next to nothing does not decide
PRIOR_STRENGTH = 0.07
TOLERANCE = 0.015  # a candidate whose worth is this share under the best counts 1 / e as much


def choose_count(
    corpus: TrainingSet, runs: list[Run], population: int, generator: np.random.Generator
) -> int:
    """The number of clusters that best keeps neighbours together (modularity) and vectors apart (silhouette).

    Modularity alone is too flat to choose by, and lumps small subjects together. The silhouette alone is
    drawn to two huge clusters, or to hundreds of tight ones. Where neither has a clear favourite, a weak
    prior decides for about the cube root of the `population` that the corpus was drawn from. Candidates of
    almost equal worth are averaged, as the best of them would change with the least noise.
    """
    candidates = CANDIDATES[len(runs[0].sums) >= CANDIDATES]
    samples = [generator.permutation(len(corpus.vectors))[:SILHOUETTE_ROWS] for _ in runs]
    scores = corpus.spread(lambda at: _scores(corpus, runs[at], samples[at], candidates), range(len(runs)))
    modularity, silhouette = np.mean(scores, axis=0)
    prior = np.exp(-PRIOR_STRENGTH * np.log(candidates / population ** (1 / 3)) ** 2)
    worth = modularity * np.maximum(silhouette + SILHOUETTE_BASE, 0.01) * prior
    if worth.max(initial=0) <= 0:
        return 1
    shares = np.exp((worth / worth.max() - 1) / TOLERANCE)
    return round(np.exp(np.average(np.log(candidates), weights=shares)))


def _scores(corpus: TrainingSet, run: Run, rows: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """[2, candidates]: the modularity of each cut of a run, and its silhouette on some rows."""
    walk, count, sizes = corpus.walk, len(run.sums), np.bincount(run.small).astype(np.float32)
    pairs = run.small.repeat(np.diff(walk.indptr)) * count + run.small.take(walk.indices)
    links = np.bincount(pairs, walk.data, count * count).reshape(count, count) / max(walk.data.sum(), 1)
    links, vectors = links.astype(np.float32), np.ascontiguousarray(corpus.vectors[rows].T)
    scores = np.zeros((2, len(candidates)))
    for at, candidate in enumerate(candidates.tolist()):
        group = groups_after(run.merges, candidate)
        members = np.eye(candidate, dtype=np.float32)[group].T
        joined = members @ links @ members.T
        scores[0, at] = joined.trace() - joined.sum(axis=0) @ joined.sum(axis=1)
        scores[1, at] = silhouette(members @ run.sums @ vectors, members @ sizes, group[run.small[rows]])
    return scores


def silhouette(closeness: np.ndarray, sizes: np.ndarray, current: np.ndarray) -> float:
    """The mean silhouette, by cosine distance, from some texts' summed cosines[k, n] with each cluster."""
    texts = np.arange(len(current))
    apart = np.maximum(1 - closeness / sizes[:, None], 1e-6)
    inside = apart[current, texts] * sizes[current] / np.maximum(sizes[current] - 1, 1)
    apart[current, texts] = np.inf
    outside = apart.min(axis=0)
    return float(np.mean((outside - inside) / np.maximum(outside, inside) * (sizes[current] > 1)))
