"""What the two ways to label a corpus have in common."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.numerics.products import Spread, times


class Evidence(NamedTuple):
    """Of n texts: the user's examples, the hints, and then a sample of the corpus."""

    present: csr_array  # [n, features]: see `matrix_of`
    weights: csr_array  # the same as TF-IDF, in rows of length 1
    meaning: np.ndarray  # [n, axes]; no axes without a model
    latent: np.ndarray  # [n, axes]: latent semantic analysis of `weights`
    walk: csr_array  # [n, n]
    is_example: np.ndarray  # bool[n, themes]
    is_hint: np.ndarray  # the same, for a theme's name or one of its keywords
    has_keyword: np.ndarray


def propagated(
    labels: np.ndarray, held: np.ndarray, walk: csr_array, reach: float, steps: int, spread: Spread
) -> np.ndarray:
    """Label propagation (Zhou et al. 2004): a text takes the share `reach` of its labels[n, themes] from its
    neighbours. The `held` texts keep their own."""
    spreading = labels
    for _ in range(steps):
        spreading = (1 - reach) * labels + reach * times(walk, spreading, spread)
        spreading[held] = labels[held]
    return spreading
