"""Chooses the number of clusters."""

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.map.clustering.clusters import Run, TrainingSet
from textcomb_workers.map.clustering.merging import groups_after

MOST_CHOSEN = 120
CANDIDATES = np.unique(np.geomspace(2, MOST_CHOSEN, 40).round().astype(int))
SILHOUETTE_ROWS = 1_000  # in each run
SILHOUETTE_BASE = 0.3  # so that a doubling of next to nothing does not decide
PRIOR_STRENGTH = 0.09
CLOSEST, USUAL_SCORE = 5, 0.37  # a text's nearest neighbours, and their mean score in a usual corpus
FEWEST_EXPECTED = 6
TOLERANCE = 0.015  # a candidate whose worth is this share under the best counts 1 / e as much


def choose_count(corpus: TrainingSet, runs: list[Run], scores: np.ndarray, population: int) -> int:
    """The number of clusters that keeps neighbours together (modularity) and vectors apart (silhouette), and
    on which the runs agree.

    Modularity alone is too flat to choose by, and lumps small subjects together. The silhouette alone is
    drawn to two huge clusters, or to hundreds of tight ones. Where none has a clear favourite, a weak prior
    decides. Candidates of almost equal worth are averaged, as the best would change with the least noise.
    """
    candidates = CANDIDATES[: np.searchsorted(CANDIDATES, len(runs[0].sums), "right")]
    cuts = [[groups_after(run.merges, count) for count in candidates.tolist()] for run in runs]
    samples = [corpus.draws.first(SILHOUETTE_ROWS) for _ in runs]

    def judge(at: int) -> tuple[list[float], ...]:
        return (
            _modularities(corpus.walk, runs[at], cuts[at]),
            _silhouettes(corpus.vectors, samples[at], runs[at], cuts[at]),
            _agreements(runs[at], cuts[at], runs[at - 1], cuts[at - 1]),
        )

    modularity, apart, agreement = np.mean(corpus.spread(judge, range(len(runs))), axis=0)
    worth = (
        modularity
        * np.maximum(apart + SILHOUETTE_BASE, 0.01)
        * agreement
        * _prior(candidates, scores, population)
    )
    if worth.max(initial=0) <= 0:
        return 1
    shares = np.exp((worth / worth.max() - 1) / TOLERANCE)
    return round(np.exp(np.average(np.log(candidates), weights=shares)))


def _prior(candidates: np.ndarray, scores: np.ndarray, population: int) -> np.ndarray:
    """It favours the cube root of the number of texts, and more where neighbours' scores[n, k] are high.

    Texts that are close paraphrases of one another can be told apart finely. A sample shows fewer subjects
    than its population has, so there the prior is stronger.
    """
    expected = population ** (1 / 3) * (scores[:, :CLOSEST].mean() / USUAL_SCORE) ** 2
    strength = PRIOR_STRENGTH * (population / len(scores)) ** 0.25
    return np.exp(-strength * np.log(candidates / np.clip(expected, FEWEST_EXPECTED, MOST_CHOSEN)) ** 2)


def _modularities(walk: csr_array, run: Run, cuts: list[np.ndarray]) -> list[float]:
    links = _table(
        run.small.repeat(np.diff(walk.indptr)), run.small.take(walk.indices), len(run.sums), walk.data
    )
    joined = (_members(cut) @ links @ _members(cut).T for cut in cuts)
    return [table.trace() - table.sum(axis=0) @ table.sum(axis=1) for table in joined]


def _silhouettes(vectors: np.ndarray, rows: np.ndarray, run: Run, cuts: list[np.ndarray]) -> list[float]:
    columns, sizes = np.ascontiguousarray(vectors[rows].T), np.bincount(run.small).astype(np.float32)
    return [
        silhouette(_members(cut) @ run.sums @ columns, _members(cut) @ sizes, cut[run.small[rows]])
        for cut in cuts
    ]


def _agreements(run: Run, cuts: list[np.ndarray], other: Run, other_cuts: list[np.ndarray]) -> list[float]:
    """The share of texts that are with most of their cluster in the other run too."""
    shared = _table(run.small, other.small, len(run.sums), np.ones(len(run.small)))
    joined = (_members(one) @ shared @ _members(two).T for one, two in zip(cuts, other_cuts, strict=True))
    return [(table.max(axis=0).sum() + table.max(axis=1).sum()) / 2 for table in joined]


def _table(row: np.ndarray, column: np.ndarray, size: int, weights: np.ndarray) -> np.ndarray:
    """[size, size]: the share of the weights at each row and column."""
    table = np.bincount(row * size + column, weights, size * size).reshape(size, size)
    return (table / max(table.sum(), 1)).astype(np.float32)


def _members(cut: np.ndarray) -> np.ndarray:
    return (cut == np.arange(cut.max() + 1)[:, None]).astype(np.float32)


def silhouette(closeness: np.ndarray, sizes: np.ndarray, current: np.ndarray) -> float:
    """The mean silhouette, by cosine distance, from some texts' summed cosines[k, n] with each cluster."""
    texts = np.arange(len(current))
    apart = np.maximum(1 - closeness / sizes[:, None], 1e-6)
    inside = apart[current, texts] * sizes[current] / np.maximum(sizes[current] - 1, 1)
    apart[current, texts] = np.inf
    outside = apart.min(axis=0)
    return float(np.mean((outside - inside) / np.maximum(outside, inside) * (sizes[current] > 1)))
