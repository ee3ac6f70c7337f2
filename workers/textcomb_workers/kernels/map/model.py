"""Learns a map from texts, and finds the cells of texts that it has not learned from."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.kernels.map import clusters, fit, layout, som, vectors, votes
from textcomb_workers.kernels.map.products import times, unit_rows

CLUSTER_PULL = 0.5  # how far a text's vector moves towards its cluster's, so that the map shows the votes
SCORED_ROWS = 5_000
BLOCK_VOTES = 1 << 19

Model = dict[str, Any]  # arrays and numbers; docs/clusters.md lists them


class Texts(NamedTuple):
    weights: csr_array  # [n, terms]
    neighbours: np.ndarray  # int32[n, k], best first; -1 pads
    scores: np.ndarray  # float32[n, k]
    embeddings: np.ndarray | None  # [n, e]


class Trained(NamedTuple):
    model: Model
    places: fit.Places
    errors: dict[str, float]


def train(
    texts: Texts, count: int | None, shape: tuple[int, int] | None, seed: int, check: Callable[[], None]
) -> Trained:
    """A map of `count` clusters, or of fewer if there are fewer texts. Neighbours are rows of `texts`."""
    embedding, choosing, finding, training = np.random.default_rng(seed).spawn(4)
    model: Model = {"terms": vectors.shared_terms(texts.weights)}
    if texts.embeddings is not None:
        model["meaning_mean"], model["meaning_axes"] = vectors.meaning_axes(texts.embeddings)
    weights, meaning = vectors.narrowed(texts.weights, model["terms"]), _meaning(model, texts.embeddings)
    walk = vectors.random_walk(texts.neighbours, texts.scores, meaning)
    learned = vectors.learn_vectors(weights, walk, meaning, embedding, check)

    terms = votes.Terms.of(weights, learned.emphasis)
    vector_vote = votes.VECTOR if meaning is None else votes.VECTOR_WITH_MEANING
    corpus = clusters.Corpus(learned.vectors, learned.own.vectors, terms, walk, vector_vote, check)
    rows = weights.shape[0]
    chosen = clusters.choose_count(corpus, choosing)
    count = min(count or chosen, rows)
    shape = shape or layout.map_shape(rows, count)
    count = min(count, shape[0] * shape[1])
    cluster = clusters.find_clusters(corpus, count, finding)

    centres = clusters.directions(learned.vectors, cluster)
    home = layout.lay_out(centres, np.bincount(cluster), shape)
    points = unit_rows(learned.vectors + CLUSTER_PULL * centres[cluster])
    codebook = som.train_regions(points, cluster, home, shape, training, check)
    cell = som.cells_at_home(points, cluster, codebook, home)

    model |= {
        "codebook": codebook.reshape(*shape, -1),
        "home": home,
        "chosen": chosen,
        "centres": centres,
        "anchors": vector_vote * clusters.directions(learned.own.vectors, cluster),
        "term_vectors": learned.term_vectors.astype(np.float16),
        "centre": learned.centre,
    }
    if count <= clusters.MOST_VOTED:
        profiles, _ = votes.learn_profiles(terms, cluster, count)
        model["emphasis"] = learned.emphasis
        model["odds"], model["keywords"] = (table.astype(np.float16) for table in profiles)
    scored = training.permutation(rows)[:SCORED_ROWS]
    errors = som.map_errors(points[scored], cell[scored], codebook, shape)
    places = fit.describe(learned.own, texts.scores, cell, codebook)
    if rows == 1:
        places.agreement[:] = 1  # it has nothing to be compared with but itself
    return Trained(model, places, errors)


def locate(model: Model, texts: Texts) -> fit.Places:
    """Each text's place, by the votes that made the clusters. Neighbours are given as cells."""
    home, centres, term_vectors = model["home"], model["centres"], model["term_vectors"].astype(np.float32)
    codebook = model["codebook"].reshape(len(home), -1)
    voted = "odds" in model
    if voted:
        profiles = votes.Profiles(model["odds"].astype(np.float32), model["keywords"].astype(np.float32))
    all_weights, meaning = vectors.narrowed(texts.weights, model["terms"]), _meaning(model, texts.embeddings)
    step, blocks = BLOCK_VOTES // max(len(centres), codebook.shape[1]), []
    for start in range(0, len(texts.scores), step):
        rows = slice(start, start + step)
        weights, walk = (
            all_weights[rows],
            _walk_to_cells(texts.neighbours[rows], texts.scores[rows], len(home)),
        )
        words = times(weights, term_vectors)
        own = vectors.own_vectors(words, model["centre"], None if meaning is None else meaning[rows])
        tally = own.vectors.astype(np.float64) @ model["anchors"].T + votes.neighbour_votes(
            walk, home, len(centres)
        )
        if voted:
            tally += votes.term_votes(votes.Terms.of(weights, model["emphasis"]), profiles)
        cluster = tally.argmax(axis=1)
        points = unit_rows(
            unit_rows(own.vectors + 2 * times(walk, codebook)) + CLUSTER_PULL * centres[cluster]
        )
        cell = som.cells_at_home(points, cluster, codebook, home)
        blocks.append(fit.describe(own, texts.scores[rows], cell, codebook))
    return fit.Places(*map(np.concatenate, zip(*blocks, strict=True)))


def _meaning(model: Model, embeddings: np.ndarray | None) -> np.ndarray | None:
    if embeddings is None:
        return None
    return vectors.meanings(embeddings, model["meaning_mean"], model["meaning_axes"])


def _walk_to_cells(cells: np.ndarray, scores: np.ndarray, count: int) -> csr_array:
    """[n, count]: each text's neighbours' cells, weighed to sum to 1. The closest neighbours count most."""
    shares = np.where(cells >= 0, scores * scores, 0)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-30)
    starts = np.arange(0, cells.size + 1, cells.shape[1], dtype=np.int32)
    return csr_array((shares.ravel(), np.maximum(cells, 0).ravel(), starts), (len(cells), count))
