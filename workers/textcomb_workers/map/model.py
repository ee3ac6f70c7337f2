"""Learns a map from texts, and finds the cells of texts that it has not learned from."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.map import fit
from textcomb_workers.map.clustering import clusters, graph, vectors, votes
from textcomb_workers.map.clustering.kmeans import directions
from textcomb_workers.map.data import Classifier, Map, MapErrors, Projection, Space
from textcomb_workers.map.grid import layout, som
from textcomb_workers.numerics.products import Spread, row_blocks, times, unit_rows

CLUSTER_PULL = 0.5  # how far a text's vector moves towards its cluster's, so that the map shows the votes
NEIGHBOUR_PULL = 2.0  # and a new text's towards its neighbours' cells, in place of smoothing
SCORED_ROWS = 5_000
BLOCK_VOTES = 1 << 19


class Texts(NamedTuple):
    weights: csr_array  # [n, terms]
    neighbours: np.ndarray  # int32[n, k], best first; -1 pads
    scores: np.ndarray  # float32[n, k]
    embeddings: np.ndarray | None  # [n, e]


class Trained(NamedTuple):
    map: Map  # its hits count the texts that it learned from
    classifier: Classifier
    places: fit.Places
    errors: MapErrors


def train(
    texts: Texts,
    copies: np.ndarray,
    population: int,
    count: int | None,
    shape: tuple[int, int] | None,
    seed: int,
    spread: Spread,
) -> Trained:
    """A map of `count` clusters, or of fewer if there are fewer texts.

    The texts are all or a sample of a `population`, and their neighbours are rows of `texts`. Each
    stands for `copies[n]` input rows.
    """
    embedding, choosing, finding, training = np.random.default_rng(seed).spawn(4)
    space, corpus = _training_set(texts, embedding, spread)
    rows = len(corpus.vectors)
    chosen = clusters.choose_count(corpus, population, choosing)
    most = min(rows, shape[0] * shape[1]) if shape else rows
    cluster = clusters.find_clusters(corpus, min(count or chosen, most), finding)
    if count is None:
        cluster = clusters.with_stock_answers(cluster, texts.neighbours[:, 0] < 0, copies, most)
        chosen = int(cluster.max()) + 1
    count = int(cluster.max()) + 1
    shape = shape or layout.map_shape(rows, count)

    centres = directions(corpus.vectors, cluster)
    owner = layout.lay_out(centres, np.bincount(cluster), shape)
    points = unit_rows(corpus.vectors + CLUSTER_PULL * centres[cluster])
    codebook = som.train_regions(points, cluster, owner, shape, training, spread)
    cell = som.best_cells_in_regions(points, cluster, codebook, owner, spread)

    profiles = None
    if count <= clusters.MOST_VOTED:
        tables = votes.Totals.of(corpus.voters, cluster, spread).profiles()
        profiles = votes.Profiles(*spread(lambda table: table.astype(np.float16), tables))
    classifier = Classifier(space, centres, clusters.anchors(corpus.own, cluster), profiles)
    scored = training.permutation(rows)[:SCORED_ROWS]
    errors = MapErrors(*som.map_errors(points[scored], cell[scored], codebook, shape))
    places = fit.describe(corpus.own, texts.scores, cell, codebook)
    if rows == 1:
        places.agreement[:] = 1  # it has nothing to be compared with but itself
    hits = np.bincount(cell, minlength=len(owner))
    return Trained(Map(codebook.reshape(*shape, -1), hits, owner, chosen), classifier, places, errors)


def locate(trained: Map, classifier: Classifier, texts: Texts) -> fit.Places:
    """Each text's place, by the votes that made the clusters. Neighbours are given as cells."""
    (space, centres, anchors, profiles), owner = classifier, trained.owner
    codebook, term_vectors = trained.codebook.reshape(len(owner), -1), space.term_vectors.astype(np.float32)
    profiles = profiles and profiles.for_products()
    weights = vectors.narrowed(texts.weights, space.terms)
    meaning = _meaning(space.projection, texts.embeddings)
    walk = graph.cell_walk(texts.neighbours, texts.scores, len(owner))

    def locate_block(rows: slice) -> fit.Places:
        voters = votes.Voters.of(rows, weights, space.emphasis, walk)
        words = times(voters.plain, term_vectors)
        own = vectors.own_vectors(words, space.centre, None if meaning is None else meaning[rows])
        tally = own.vectors.astype(np.float64) @ anchors.T  # see `best_cells_in_regions`
        tally += votes.neighbour_votes(voters.walk, owner, len(centres))
        if profiles:
            tally += votes.term_votes(voters, profiles, len(centres))
        cluster = tally.argmax(axis=1)
        points = unit_rows(own.vectors + NEIGHBOUR_PULL * times(voters.walk, codebook))
        points = unit_rows(points + CLUSTER_PULL * centres[cluster])
        cell = som.best_cells_in_regions(points, cluster, codebook, owner)
        return fit.describe(own, texts.scores[rows], cell, codebook)

    step = BLOCK_VOTES // max(len(centres), codebook.shape[1])
    blocks = [locate_block(slice(start, start + step)) for start in range(0, len(texts.scores), step)]
    return fit.Places(*map(np.concatenate, zip(*blocks, strict=True)))


def _training_set(
    texts: Texts, generator: np.random.Generator, spread: Spread
) -> tuple[Space, clusters.TrainingSet]:
    """The texts as vectors and as voters, and what it takes to see new texts in the same way."""
    terms = vectors.shared_terms(texts.weights)
    projection = None if texts.embeddings is None else Projection(*vectors.meaning_axes(texts.embeddings))
    weights, meaning = vectors.narrowed(texts.weights, terms), _meaning(projection, texts.embeddings)
    if meaning is None:
        walk = graph.word_walk(texts.neighbours, texts.scores)
    else:
        walk = graph.meaning_walk(texts.neighbours, texts.scores, meaning, generator, spread)
    learned = vectors.learn_vectors(weights, walk, meaning, generator, spread)
    space = Space(
        terms, learned.term_vectors.astype(np.float16), learned.centre, learned.emphasis, projection
    )
    voters = spread(lambda rows: votes.Voters.of(rows, weights, learned.emphasis, walk), row_blocks(weights))
    return space, clusters.TrainingSet(learned.vectors, learned.own, voters, walk, spread)


def _meaning(projection: Projection | None, embeddings: np.ndarray | None) -> np.ndarray | None:
    return None if embeddings is None or projection is None else vectors.meanings(embeddings, *projection)
