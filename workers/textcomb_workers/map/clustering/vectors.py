"""From term weights and the neighbour graph to dense vectors in which a subject's texts lie together."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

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
WORD_SHARE = 0.5  # the length of a text's word vector, beside an embedding of length 1
FEW_TEXTS = 10  # a term in this many texts is half believed
CONTEXT_SHARE = 0.5


class TextVectors(NamedTuple):
    """Texts by themselves, without their neighbours."""

    vectors: np.ndarray  # [n, d]
    strength: np.ndarray  # [n]: the length of the weighted sum of a text's terms' vectors
    meaning: np.ndarray | None  # [n, MEANING_DIMENSIONS]


class Learned(NamedTuple):
    vectors: np.ndarray  # [n, d]: each text among its neighbours
    own: TextVectors  # each text as if it were new
    term_vectors: np.ndarray  # [terms, d]
    centre: np.ndarray  # [d]
    emphasis: np.ndarray  # [terms]: turns a TF-IDF weight into one that favours the terms of a subject


def shared_terms(weights: csr_array) -> np.ndarray:
    """The columns worth learning from: those in two rows or more. The commonest come first, for the cache."""
    df = np.bincount(weights.indices, minlength=weights.shape[1])
    return np.argsort(-df, kind="stable")[: min(np.count_nonzero(df > 1), MOST_TERMS)].astype(np.int32)


def narrowed(weights: csr_array, terms: np.ndarray) -> csr_array:
    """These columns alone, in rows of length 1."""
    kept = weights[:, terms]
    return with_unit_rows(kept, kept.data)


def meaning_axes(embeddings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean[e] and the principal axes[e, MEANING_DIMENSIONS] of the embeddings' directions."""
    directions = unit_rows(embeddings[:: 1 + len(embeddings) // 20_000].astype(np.float32))
    directions = directions[directions.any(axis=1)]
    mean = directions.sum(axis=0) / max(len(directions), 1)
    directions -= mean
    axes = np.linalg.eigh(directions.T @ directions)[1][:, : -MEANING_DIMENSIONS - 1 : -1]
    return mean, np.pad(axes, ((0, 0), (0, MEANING_DIMENSIONS - axes.shape[1])))


def meanings(embeddings: np.ndarray, mean: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Embeddings along their axes. Double precision hides BLAS's rounding, which varies with the batch."""
    blocks = np.array_split(embeddings, 1 + len(embeddings) // 4096)
    along = [((unit_rows(block.astype(np.float64)) - mean) @ axes).astype(np.float32) for block in blocks]
    return unit_rows(np.concatenate(along)) * embeddings.any(axis=1, keepdims=True)  # zeros stand for none


def learn_vectors(
    weights: csr_array,
    walk: csr_array,
    meaning: np.ndarray | None,
    generator: np.random.Generator,
    spread: Spread,
) -> Learned:
    context = unit_rows(latent_vectors(weights, generator, spread))
    if meaning is not None:
        context = unit_rows(np.hstack([WORD_SHARE * context, meaning]))
    context = smoothed(context, walk, spread, rounds=4, self_weight=0.1)
    context = unit_rows(context - context.mean(axis=0))

    # A term points where its texts lie. How well they agree, as their mean cosine, shows a subject.
    df = np.bincount(weights.indices, minlength=weights.shape[1]).astype(np.float32)
    present = csr_array((np.ones_like(weights.data), weights.indices, weights.indptr), weights.shape)
    sums = transposed_times(present, context, spread)
    agreement = np.maximum((row_dots(sums, sums) - df) / (df * (df - 1)), 1e-3)
    topical = agreement * df / (df + FEW_TEXTS)
    scale = topical / (df + FEW_TEXTS)
    term_vectors = sums * scale[:, None]

    # Each text is taken out of its own terms' vectors, or it would only confirm itself.
    words = times(weights, term_vectors, spread)
    words -= (weights @ scale)[:, None] * context
    centre = unit_rows(words.copy()).mean(axis=0)
    own = own_vectors(words, centre, meaning)
    vectors = smoothed(
        unit_rows(own.vectors + CONTEXT_SHARE * context), walk, spread, rounds=3, self_weight=0.5
    )
    idf = np.log((1 + weights.shape[0]) / (1 + df)) + 1
    return Learned(vectors, own, term_vectors, centre, topical / idf)


def own_vectors(words: np.ndarray, centre: np.ndarray, meaning: np.ndarray | None) -> TextVectors:
    """From the weighted sums of the texts' terms' vectors."""
    strength = np.sqrt(row_dots(words, words))
    own = unit_rows(words - strength[:, None] * centre)
    if meaning is not None:
        own[:, WORD_DIMENSIONS:] += meaning
        unit_rows(own)
    return TextVectors(own, strength, meaning)


def latent_vectors(weights: csr_array, generator: np.random.Generator, spread: Spread) -> np.ndarray:
    """[n, WORD_DIMENSIONS]: latent semantic analysis by Halko, Martinsson and Tropp's range finder."""
    basis = generator.random((weights.shape[1], WORD_DIMENSIONS), np.float32) - np.float32(0.5)
    for _ in range(2):
        basis = _orthonormal(transposed_times(weights, times(weights, basis, spread), spread))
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
