"""Labels a corpus in which each text has one theme, so that the themes compete for it."""

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.numerics.products import Spread, times, transposed_times
from textcomb_workers.themes.spreading import Evidence, propagated

ROUNDS, FOLDS = 6, 3
SEED_WEIGHT = 5  # of an example or a hint, against a text that the last round labelled
MOST_SEEDS, RIDGE = 3000, 0.5  # of the first guess, a ridge regression on them alone
FIRST_VOTE, MEANING_VOTE, LATENT_VOTE = 1.5, 0.1, 0.02  # beside 1 for the terms' vote
FIRST_TEMPERATURE, TEMPERATURE, MEANING_TEMPERATURE = 0.05, 0.15, 0.3  # from votes to chances
FIRST_PROPAGATION, PROPAGATION = (0.85, 8), (0.6, 2)  # reach, steps
EVENNESS = 0.8  # at 1, all themes would have the same size


def one_theme(evidence: Evidence, spread: Spread) -> np.ndarray:
    """[n, themes]: each text's chance of each theme. Rounds of votes and of propagation refine it."""
    weights, meaning, walk = evidence.weights, evidence.meaning, evidence.walk
    listed = evidence.is_example | evidence.is_hint
    allowed = np.where(listed.any(axis=1, keepdims=True), listed, evidence.has_keyword)
    held = np.flatnonzero(allowed.sum(axis=1) == 1)
    barred = np.where(allowed | ~allowed.any(axis=1, keepdims=True), 0, -np.inf).astype(np.float32)
    seeds = np.flatnonzero(listed.any(axis=1))
    seeds = seeds[:: 1 + len(seeds) // MOST_SEEDS]

    targets = listed[seeds] - np.float32(1 / listed.shape[1])
    kernel = (weights[seeds] @ weights[seeds].T).toarray() + meaning[seeds] @ meaning[seeds].T
    dual = np.linalg.solve(kernel + RIDGE * np.eye(len(seeds)), targets).astype(np.float32)
    first = times(weights, transposed_times(weights[seeds], dual)) + meaning @ (meaning[seeds].T @ dual)

    chances = propagated(_evened(first / FIRST_TEMPERATURE + barred), held, walk, *FIRST_PROPAGATION, spread)
    folds = [weights[fold::FOLDS] for fold in range(FOLDS)]
    for _ in range(ROUNDS):
        chances[seeds] *= SEED_WEIGHT
        votes = _term_votes(folds, chances, spread) + FIRST_VOTE * first
        votes += LATENT_VOTE * _discriminant(evidence.latent, chances)
        if meaning.size:
            votes += MEANING_VOTE * _discriminant(meaning, chances)
        temperature = MEANING_TEMPERATURE if meaning.size else TEMPERATURE
        chances = propagated(_evened(votes / temperature + barred), held, walk, *PROPAGATION, spread)
    return chances


def _term_votes(folds: list[csr_array], chances: np.ndarray, spread: Spread) -> np.ndarray:
    """Naive Bayes, in which a term counts as much as it keeps to few themes. Each fold is judged by the
    others, or a text would only confirm itself."""
    counts = [transposed_times(fold, chances[at::FOLDS], spread) for at, fold in enumerate(folds)]
    votes = np.empty_like(chances)  # the small numbers below keep a rare term's figures finite and modest
    for at, fold in enumerate(folds):
        others = np.sum(counts[:at] + counts[at + 1 :], axis=0)
        uses, sizes = others.sum(axis=1, keepdims=True), others.sum(axis=0) + 1e-9
        purity = np.sqrt((others * others).sum(axis=1, keepdims=True) / (uses + 0.5) ** 2 + 0.01)
        odds = np.log1p(others / (uses / len(sizes) + 0.003)) - np.log1p(sizes / sizes.mean())
        votes[at::FOLDS] = times(fold, purity * odds, spread) / np.maximum(fold @ purity, 1e-9)
    return votes


def _discriminant(vectors: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Fisher's linear discriminant, with the covariance shrunk halfway to a sphere."""
    sizes = chances.sum(axis=0) + 1e-9
    means = vectors.T @ chances / sizes
    within = vectors.T @ vectors / len(vectors) - (means * sizes) @ means.T / sizes.sum()
    within += np.eye(len(within)) * max(np.trace(within) / len(within), 1e-4)
    axes = np.linalg.solve(within, means)
    return vectors @ axes - (means * axes).sum(axis=0) / 2


def _evened(votes: np.ndarray) -> np.ndarray:
    """Chances, pulled some way towards themes of equal size: else a large theme swallows its neighbours."""
    from scipy.special import softmax  # slow to import

    chances, boost = softmax(votes, axis=1), np.ones(votes.shape[1], np.float32)
    for _ in range(5):
        sizes = boost * ((1 / (chances @ boost)) @ chances) + 1
        boost = (boost * sizes.mean() / sizes) ** EVENNESS
    return chances * boost / (chances @ boost)[:, None]
