"""Learns the clusters from some texts, and what it takes to give any other text one of them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.map.clustering import clusters, graph, vectors, votes
from textcomb_workers.map.clustering.count import choose_count
from textcomb_workers.map.clustering.kmeans import directions
from textcomb_workers.map.data import Classifier, Profiles, Projection, Space, VoteWeights
from textcomb_workers.numerics.arrays import tally
from textcomb_workers.numerics.products import Spread, row_blocks

# The weights of the votes, and of that of a text's own vector: without embeddings, and with them.
BY_WORDS = VoteWeights(likelihood=0.75, keywords=2.5, neighbours=0.8), 0.5
WITH_MEANING = VoteWeights(likelihood=0.75, keywords=2.5, neighbours=3.0), 3.0


class Texts(NamedTuple):
    weights: csr_array  # [n, terms]
    neighbours: np.ndarray  # int32[n, k]: rows of `weights`, best first; -1 pads
    scores: np.ndarray  # float32[n, k]
    embeddings: np.ndarray | None  # [n, e]
    phrases: csr_array | None  # [n, phrases]
    copies: np.ndarray  # [n]: the input rows that each text stands for


class Clustered(NamedTuple):
    """The texts that the clusters were learned from."""

    cluster: np.ndarray  # int32[n]
    vectors: np.ndarray  # float16[n, d]: each text among its neighbours
    own: np.ndarray  # float16[n, d]: and as if it were new
    strength: np.ndarray  # [n]: see `TextVectors`
    chosen: int  # the number of clusters that the data suggest


def learn_clusters(
    texts: Texts, population: int, count: int | None, most: int, seed: int, spread: Spread
) -> tuple[Classifier, Clustered]:
    """`count` clusters, or as many as the data suggest, but `most` at most.

    The texts are all or a sample of a `population`.
    """
    embedding, running, choosing, finding = np.random.default_rng(seed).spawn(4)
    space, corpus, own, voters = _training_set(texts, embedding, spread)
    most = min(most, len(corpus.vectors))
    runs = clusters.make_runs(corpus, count or 1, running)
    chosen = choose_count(corpus, runs, population, choosing)
    cluster = clusters.find_clusters(corpus, runs, min(count or chosen, most), finding)
    if count is None:
        cluster = clusters.with_stock_answers(cluster, texts.neighbours[:, 0] < 0, texts.copies, most)
        chosen = int(cluster.max()) + 1

    profiles = None
    if cluster.max() < clusters.MOST_VOTED:
        tables = votes.Totals.of(voters, cluster, spread).profiles()
        profiles = Profiles(*spread(lambda table: table.astype(np.float16), tables))
    anchors = corpus.vector_weight * directions(own.vectors, cluster)
    classifier = Classifier(space, directions(corpus.vectors, cluster), anchors, profiles, corpus.weights)
    smoothed, alone = spread(lambda table: table.astype(np.float16), (corpus.vectors, own.vectors))
    return classifier, Clustered(cluster, smoothed, alone, own.strength, chosen)


def _training_set(
    texts: Texts, generator: np.random.Generator, spread: Spread
) -> tuple[Space, clusters.TrainingSet, vectors.TextVectors, list[votes.Voters]]:
    """The space and the training set; then the texts as vectors and as voters by their terms alone.

    Phrases help to find the clusters, but a new text is placed without them.
    """
    terms = vectors.shared_terms(tally(texts.weights.indices, texts.weights.shape[1]))
    projection = None if texts.embeddings is None else Projection(*vectors.meaning_axes(texts.embeddings))
    meaning = vectors.meanings(texts.embeddings, projection)
    if meaning is None:
        walk = graph.word_walk(texts.neighbours, texts.scores)
    else:
        walk = graph.meaning_walk(texts.neighbours, texts.scores, meaning, generator, spread)
    features = plain = vectors.narrowed(texts.weights, terms)
    if texts.phrases is not None:
        features = vectors.side_by_side(texts.weights[:, terms], texts.phrases)
    context = vectors.contexts(features, walk, meaning, generator, spread)

    def read(weights: csr_array) -> tuple[vectors.Learned, list[votes.Voters]]:
        learned = vectors.learn_terms(weights, context, meaning, spread)
        return learned, spread(
            lambda rows: votes.Voters.of(rows, weights, learned.emphasis), row_blocks(weights)
        )

    by_terms, voters = read(plain)
    by_all, all_voters = (by_terms, voters) if features is plain else read(features)
    smoothed = vectors.among_neighbours(by_all.own.vectors, context, walk, spread)
    weights = BY_WORDS if meaning is None else WITH_MEANING
    term_vectors = by_terms.term_vectors.astype(np.float16)
    space = Space(terms, term_vectors, by_terms.centre, by_terms.emphasis, projection, vectors.OWN_WORD_SHARE)
    return (
        space,
        clusters.TrainingSet(smoothed, by_all.own, all_voters, walk, *weights, spread),
        by_terms.own,
        voters,
    )
