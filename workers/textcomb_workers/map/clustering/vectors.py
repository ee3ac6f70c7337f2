"""From term weights and the neighbour graph to dense vectors in which a subject's texts lie together."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from textcomb_workers.map.data import Projection
from textcomb_workers.numerics.arrays import tally
from textcomb_workers.numerics.products import (
    Spread,
    row_dots,
    times,
    transposed_times,
    unit_rows,
    with_unit_rows,
)

MOST_TERMS = 30_000
WORD_DIMENSIONS = 64
MEANING_DIMENSIONS = 128
ITERATIONS = 3
TRUSTED_AGREEMENT = 0.15  # a phrase whose texts agree less than this counts less
CONTEXT_SHARE = 0.6  # the length of a text's context, beside its own vector
CONTEXT_SELF, LAST_SELF = 0.1, 0.5  # a text's own share in a round of averaging with its neighbours
FEW_TEXTS = 30  # a term in this many texts is half believed
FEW_SHARE = 0.14  # or in this share of the root of the number of weights, if that is less
VECTOR_POWER, KEYWORD_POWER = 1.3, 0.75  # of a term's agreement, in its vector and in its emphasis
COMMON_POWER = 1.8  # of the IDF that the emphasis takes out again: a subject's main terms are common


class TextVectors(NamedTuple):
    """Texts by themselves, without their neighbours."""

    vectors: np.ndarray  # [n, d]
    strength: np.ndarray  # [n]: the length of the weighted sum of a text's terms' vectors
    meaning: np.ndarray | None  # [n, MEANING_DIMENSIONS]


class Learned(NamedTuple):
    own: TextVectors  # each text as if it were new
    term_vectors: np.ndarray  # [terms, d]
    centre: np.ndarray  # [d]
    emphasis: np.ndarray  # [terms]: turns a TF-IDF weight into one that favours the terms of a subject


def shared_terms(df: np.ndarray) -> np.ndarray:
    """The columns worth learning from: those in two rows or more. The commonest come first, for the cache."""
    return np.argsort(-df, kind="stable")[: min(np.count_nonzero(df > 1), MOST_TERMS)].astype(np.int32)


def narrowed(weights: csr_array, terms: np.ndarray) -> csr_array:
    """These columns alone, in rows of length 1."""
    kept = weights[:, terms]
    return with_unit_rows(kept)


def meaning_axes(embeddings: np.ndarray, whitening: float) -> Projection:
    """The mean[e] and the principal axes[e, MEANING_DIMENSIONS] of the embeddings' directions.

    Each axis is divided by its variance to the power `whitening`, so that the first few count less.
    """
    directions = unit_rows(embeddings[:: 1 + len(embeddings) // 20_000].astype(np.float32))
    directions = directions[directions.any(axis=1)]
    mean = directions.sum(axis=0) / max(len(directions), 1)
    directions -= mean
    squares, axes = np.linalg.eigh(directions.T @ directions)
    axes = (axes * np.maximum(squares, 1e-3 * squares[-1] + 1e-12) ** -whitening)[
        :, : -MEANING_DIMENSIONS - 1 : -1
    ]
    return Projection(
        mean, np.pad(axes.astype(np.float32), ((0, 0), (0, MEANING_DIMENSIONS - axes.shape[1])))
    )


def meanings(embeddings: np.ndarray | None, projection: Projection | None) -> np.ndarray | None:
    """Embeddings along their axes. Double precision hides BLAS's rounding, which varies with the batch."""
    if embeddings is None or projection is None:
        return None
    blocks, (mean, axes) = np.array_split(embeddings, 1 + len(embeddings) // 4096), projection
    along = [((unit_rows(block.astype(np.float64)) - mean) @ axes).astype(np.float32) for block in blocks]
    return unit_rows(np.concatenate(along)) * embeddings.any(axis=1, keepdims=True)  # zeros stand for none


def contexts(
    weights: csr_array,
    walk: csr_array,
    meaning: np.ndarray | None,
    share: float,
    basis: np.ndarray,
    rounds: int,
    spread: Spread,
) -> np.ndarray:
    """[n, d]: a first, blurred vector for each text, which is mostly its neighbours'."""
    context = unit_rows(latent_vectors(weights, walk, basis, spread))
    if meaning is not None:
        context = unit_rows(np.hstack([share * context, meaning]))
    context = smoothed(context, walk, spread, rounds, CONTEXT_SELF)
    return unit_rows(context - context.mean(axis=0))


def term_sums(weights: csr_array, vectors: np.ndarray, spread: Spread) -> tuple[np.ndarray, np.ndarray]:
    """The sum of the vectors of each term's texts[terms, d], and their number[terms]."""
    present = csr_array((np.ones_like(weights.data), weights.indices, weights.indptr), weights.shape)
    return transposed_times(present, vectors, spread), tally(weights.indices, weights.shape[1]).astype(
        np.float32
    )


def agreements(sums: np.ndarray, df: np.ndarray) -> np.ndarray:
    """[terms]: the mean cosine between two texts that hold a term. It is high for the terms of a subject."""
    return np.maximum((row_dots(sums, sums) - df) / np.maximum(df * (df - 1), 1), 1e-3)


def with_phrases(weights: csr_array, phrases: csr_array, context: np.ndarray, spread: Spread) -> csr_array:
    """The columns of both, in rows of length 1. A phrase that says nothing of the subject counts less."""
    trust = np.sqrt(np.minimum(agreements(*term_sums(phrases, context, spread)) / TRUSTED_AGREEMENT, 1))
    trusted = csr_array(
        (phrases.data * trust.take(phrases.indices), phrases.indices, phrases.indptr), phrases.shape
    )
    both = hstack([weights, trusted], format="csr")
    return with_unit_rows(both)


def learn_terms(
    weights: csr_array, context: np.ndarray, meaning: np.ndarray | None, share: float, spread: Spread
) -> Learned:
    """A term points where its texts lie, and weighs as much as they agree."""
    sums, df = term_sums(weights, context, spread)
    few = min(FEW_TEXTS, FEW_SHARE * weights.nnz**0.5)
    agreement, belief = agreements(sums, df), df / (df + few)
    scale = agreement**VECTOR_POWER * belief / (df + few)
    term_vectors = sums * scale[:, None]

    # Each text is taken out of its own terms' vectors, or it would only confirm itself.
    words = times(weights, term_vectors, spread)
    words -= (weights @ scale)[:, None] * context
    centre = unit_rows(words.copy()).mean(axis=0)
    idf = np.log((1 + weights.shape[0]) / (1 + df)) + 1
    emphasis = agreement**KEYWORD_POWER * belief / idf**COMMON_POWER
    return Learned(own_vectors(words, centre, meaning, share), term_vectors, centre, emphasis)


def own_vectors(
    words: np.ndarray, centre: np.ndarray, meaning: np.ndarray | None, share: float
) -> TextVectors:
    """From the weighted sums of the terms' vectors, which are used up. `share` is `Space.word_share`."""
    strength = np.sqrt(row_dots(words, words))
    words /= np.maximum(strength, 1e-30)[:, None]
    words -= centre
    words[strength == 0] = 0
    own = unit_rows(words)
    if meaning is not None:
        own *= share
        own[:, -MEANING_DIMENSIONS:] += meaning
        unit_rows(own)
    return TextVectors(own, strength, meaning)


def among_neighbours(
    own: np.ndarray, context: np.ndarray, walk: csr_array, rounds: int, spread: Spread
) -> np.ndarray:
    """[n, d]: the vectors that are clustered."""
    return smoothed(unit_rows(own + np.float32(CONTEXT_SHARE) * context), walk, spread, rounds, LAST_SELF)


def latent_vectors(weights: csr_array, walk: csr_array, basis: np.ndarray, spread: Spread) -> np.ndarray:
    """[n, WORD_DIMENSIONS]: latent semantic analysis by Halko, Martinsson and Tropp's range finder.

    A step along the walk in each iteration favours the axes on which neighbours agree. They stand out from
    the rest, so the random `basis[t, WORD_DIMENSIONS]` that it starts from hardly matters.
    """
    for _ in range(ITERATIONS):
        along = times(walk, times(weights, basis, spread), spread)
        basis = _orthonormal(transposed_times(weights, along, spread))
    return times(weights, basis, spread)


def smoothed(
    vectors: np.ndarray, walk: csr_array, spread: Spread, rounds: int, self_weight: float
) -> np.ndarray:
    """Average each vector with its neighbours', for some rounds. It keeps a share `self_weight`."""
    for _ in range(rounds):
        around = times(walk, vectors, spread)
        around += np.float32(self_weight / (1 - self_weight)) * vectors
        vectors = unit_rows(around)
    return vectors


def _orthonormal(basis: np.ndarray) -> np.ndarray:
    """Orthonormal columns with the same span, and zeros past its rank. Faster than QR on a tall matrix."""
    blocks = (block.astype(np.float64) for block in np.array_split(basis, 1 + len(basis) // 1024))
    squares, axes = np.linalg.eigh(sum(block.T @ block for block in blocks))
    real = squares > max(squares[-1] * 1e-11, 1e-30)
    return basis @ (axes * (real / np.sqrt(np.where(real, squares, 1)))).astype(np.float32)
