"""A logistic regression for each theme, all fitted together."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.numerics.products import Spread, times, transposed_times

STEPS = 40
RATE, MEANING_RATE = 1.5, 3.0
FIRST_BIAS = -3


class Penalty(NamedTuple):
    squares: float
    absolutes: float


class Fitted(NamedTuple):
    weights: np.ndarray  # [features, themes]
    meaning_weights: np.ndarray  # [axes, themes]
    bias: np.ndarray  # [themes]

    def chances(self, features: csr_array, meaning: np.ndarray, spread: Spread) -> np.ndarray:
        from scipy.special import expit  # slow to import

        return expit(times(features, self.weights, spread) + meaning @ self.meaning_weights + self.bias)


def regress(
    features: csr_array,
    meaning: np.ndarray,
    targets: np.ndarray,
    trust: np.ndarray | float,
    penalty: Penalty,
    spread: Spread,
) -> Fitted:
    """By AdaGrad (Duchi et al. 2011). `targets` and the `trust` in each are [texts, themes].

    No word weighs against a theme, so a text does not lose one theme by also speaking of another.
    """
    themes = targets.shape[1]
    fitted = Fitted(
        np.zeros((features.shape[1], themes), np.float32),
        np.zeros((meaning.shape[1], themes), np.float32),
        np.full(themes, FIRST_BIAS, np.float32),
    )
    weights, meaning_weights, bias = fitted
    squares, meaning_squares, bias_squares = (np.full_like(like, 1e-3) for like in (weights, bias, bias))
    for _ in range(STEPS):
        errors = trust * (targets - fitted.chances(features, meaning, spread))
        slope = transposed_times(features, errors, spread) - penalty.squares * weights - penalty.absolutes
        squares += slope * slope
        weights += RATE * slope / np.sqrt(squares)
        np.maximum(weights, 0, out=weights)
        slope = meaning.T @ errors - penalty.squares * meaning_weights
        meaning_squares += (slope * slope).sum(axis=0)
        meaning_weights += MEANING_RATE * slope / np.sqrt(meaning_squares)
        slope = errors.sum(axis=0)
        bias_squares += slope * slope
        bias += slope / np.sqrt(bias_squares)
    return fitted
