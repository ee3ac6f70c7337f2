"""A batch SOM epoch beside sparse-som and MiniSom: the same vectors, start and schedule, on one thread."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import sparse_som
from minisom import MiniSom
from scipy.sparse import csr_matrix, eye_array
from threadpoolctl import threadpool_limits

from benchmarks.corpora import weights
from benchmarks.timing import Comparison, race
from textcomb_workers.map.clustering import vectors
from textcomb_workers.map.grid import hexgrid, som
from textcomb_workers.numerics.products import in_turn, unit_rows

SHAPE = (20, 20)
SIGMAS = np.geomspace(6, som.LAST_SIGMA, 10).tolist()
SIGMA_PER_RADIUS = 0.3  # sparse-som takes a radius, past which it ignores the Gaussian


def ours(points: np.ndarray, codebook: np.ndarray) -> np.ndarray:
    for sigma in SIGMAS:
        near, distances = hexgrid.within(*SHAPE, round(sigma / SIGMA_PER_RADIUS))
        pull = som.neighbourhood(near, np.exp(-0.5 * (distances / sigma) ** 2))
        codebook = som.epoch(points, som.best_cells(points, codebook), codebook, pull)
    return codebook


def with_sparse_som(points: csr_matrix, codebook: np.ndarray) -> np.ndarray:
    peer = sparse_som.BSom(*SHAPE, points.shape[1], sparse_som.topology.HEXA)
    peer.codebook = codebook.reshape(*SHAPE, -1).copy()
    first, last = SIGMAS[0] / SIGMA_PER_RADIUS, SIGMAS[-1] / SIGMA_PER_RADIUS
    peer.train(points, len(SIGMAS), first, last, std=SIGMA_PER_RADIUS, cool=sparse_som.cooling.EXPONENTIAL)
    return peer.codebook.reshape(codebook.shape).copy()


def with_minisom(points: np.ndarray, codebook: np.ndarray) -> np.ndarray:
    for sigma in SIGMAS:
        peer = MiniSom(*SHAPE, points.shape[1], sigma, learning_rate=1, topology="hexagonal")
        peer.get_weights()[:] = codebook.reshape(*SHAPE, -1)
        peer.train_batch_offline(points, 1)
        codebook = peer.get_weights().reshape(codebook.shape)
    return codebook


def comparisons(rounds: int) -> Iterator[Comparison]:
    generator, matrix = np.random.default_rng(0), weights("20news")
    matrix = vectors.narrowed(matrix, vectors.shared_terms(np.bincount(matrix.indices)))
    matrix = matrix[np.diff(matrix.indptr) > 0]
    unlinked = eye_array(matrix.shape[0], format="csr")
    points = unit_rows(
        vectors.latent_vectors(matrix, unlinked, generator.normal(size=(matrix.shape[1], 64)), in_turn)
    )
    start = points[generator.choice(len(points), SHAPE[0] * SHAPE[1], replace=False)]
    errors = []

    def agree(*codebooks: np.ndarray) -> None:
        errors[:] = (np.linalg.norm(points - c[som.best_cells(points, c)], axis=1).mean() for c in codebooks)
        assert errors[0] <= errors[1] * 1.002, f"our quantisation error is worse: {errors}"

    peers = (
        ("sparse-som", partial(with_sparse_som, csr_matrix(points), start), 30),
        ("MiniSom `train_batch_offline`", partial(with_minisom, points, start), 60),
    )
    work = "A batch SOM epoch, 20 x 20: `20news`, 64 dimensions"
    for name, peer, target in peers:
        with threadpool_limits(1):
            mine, theirs = race(partial(ours, points, start), peer, agree, rounds)
        note = "one thread; quantisation error {:.4f}, the peer's {:.4f}".format(*errors)
        yield Comparison(work, name, mine / len(SIGMAS), theirs / len(SIGMAS), target, note=note)
