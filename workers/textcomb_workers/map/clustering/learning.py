"""Learns the clusters from some texts, and what it takes to give any other text one of them."""

from functools import partial
from operator import call
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textcomb_workers.map.clustering import clusters, graph, vectors, votes
from textcomb_workers.map.clustering.count import choose_count
from textcomb_workers.map.clustering.draws import Draws
from textcomb_workers.map.clustering.kmeans import directions
from textcomb_workers.map.data import Classifier, Profiles, Space, VoteWeights
from textcomb_workers.numerics.arrays import tally
from textcomb_workers.numerics.products import Spread, row_blocks

# The weights of the votes, and of that of a text's own vector: without embeddings, and with them.
BY_WORDS = VoteWeights(likelihood=0.75, keywords=2.5, neighbours=1.0), 0.3
WITH_MEANING = VoteWeights(likelihood=1.0, keywords=2.5, neighbours=2.0), 3.0
EMBEDDED_BALANCE = 0.75
WORD_SHARE = 0.6  # the length of the words' part of a vector, beside an embedding of length 1
FEW_WEIGHTS = 2_000  # with this many in all, words say half as much beside embeddings as in a large corpus

# From the first of these mean numbers of terms in a text to the second, each of the rest goes from its first
# value to its second. Long texts say their subject in their own words: neighbours and embeddings blur it.
LENGTHS = 15, 50
SMOOTHING, BALANCES, WORD_LINKS, WHITENINGS = (5, 3), (0.6, 1), (0.65, 0.9), (0, 0.25)


class Blend(NamedTuple):
    """How much words, neighbours and embeddings count in a corpus."""

    smoothing: int  # the rounds of averaging along the walk
    balance: float  # see `merge_order`
    word_share: float
    word_links: float  # their share of the walk
    whitening: float
    votes: tuple[VoteWeights, float]

    @classmethod
    def of(cls, weights: csr_array, embedded: bool) -> "Blend":
        length, all_ends = weights.nnz / weights.shape[0], (SMOOTHING, BALANCES, WORD_LINKS, WHITENINGS)
        rounds, balance, links, whitening = (float(np.interp(length, LENGTHS, ends)) for ends in all_ends)
        if not embedded:
            return cls(round(rounds), balance, 1, 1, 0, BY_WORDS)
        trust, (usual, vector) = (weights.nnz / (weights.nnz + FEW_WEIGHTS)) ** 0.5, WITH_MEANING
        trusted = VoteWeights(trust * usual.likelihood, trust * usual.keywords, usual.neighbours), vector
        balance = max(balance, EMBEDDED_BALANCE)
        return cls(round(rounds), balance, WORD_SHARE * trust**2, trust * links, whitening, trusted)


class Texts(NamedTuple):
    weights: csr_array  # [n, terms]
    terms: pa.Array
    neighbours: np.ndarray  # int32[n, k]: rows of `weights`, best first; -1 pads
    scores: np.ndarray  # float32[n, k]
    embeddings: np.ndarray | None  # [n, e]
    phrases: csr_array | None  # [n, phrases]
    copies: np.ndarray  # [n]: the input rows that each text stands for; in a sample, 1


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
    space, corpus, own, voters = _training_set(texts, seed, spread)
    most = min(most, len(corpus.vectors))
    runs = clusters.make_runs(corpus, count or 1)
    chosen = choose_count(corpus, runs, texts.scores, population)
    cluster = clusters.find_clusters(corpus, runs, min(count or chosen, most))
    if count is None:
        cluster = clusters.with_stock_answers(cluster, texts.neighbours[:, 0] < 0, texts.copies, most)
        chosen = int(cluster.max()) + 1

    profiles = None
    if cluster.max() < clusters.MOST_VOTED:
        profiles = Profiles(*spread(_halved, votes.Totals.of(voters, cluster, spread).profiles()))
    term_vectors, smoothed, alone = spread(_halved, (space.term_vectors, corpus.vectors, own.vectors))
    space = space._replace(term_vectors=term_vectors)
    anchors = corpus.vector_weight * directions(own.vectors, cluster)
    classifier = Classifier(space, directions(corpus.vectors, cluster), anchors, profiles, corpus.weights)
    return classifier, Clustered(cluster, smoothed, alone, own.strength, chosen)


def _halved(table: np.ndarray) -> np.ndarray:
    """NumPy's cast gives the same bits, but takes twenty times as long on the smallest numbers."""
    return pa.array(table.ravel()).cast(pa.float16()).to_numpy().reshape(table.shape)


def _training_set(
    texts: Texts, seed: int, spread: Spread
) -> tuple[Space, clusters.TrainingSet, vectors.TextVectors, list[votes.Voters]]:
    """The space and the training set; then the texts as vectors and as voters by their terms alone.

    Phrases help to find the clusters, but a new text is placed without them.
    """
    terms = vectors.shared_terms(tally(texts.weights.indices, texts.weights.shape[1]))

    def narrow() -> tuple[csr_array, Draws]:
        plain = vectors.narrowed(texts.weights, terms)
        return plain, Draws.of(plain, texts.terms.take(terms), seed)

    (plain, draws), walk = spread(call, (narrow, partial(graph.word_walk, texts.neighbours, texts.scores)))
    blend = Blend.of(texts.weights, texts.embeddings is not None)
    projection = None if texts.embeddings is None else vectors.meaning_axes(texts.embeddings, blend.whitening)
    meaning = vectors.meanings(texts.embeddings, projection)
    if meaning is not None:
        walk = graph.meaning_walk(
            texts.neighbours, texts.scores, meaning, 1 - blend.word_links, draws, spread
        )
    context = vectors.contexts(plain, walk, meaning, blend.word_share, draws.signs(), blend.smoothing, spread)
    features = plain
    if texts.phrases is not None:
        features = vectors.with_phrases(texts.weights[:, terms], texts.phrases, context, spread)

    def read(weights: csr_array) -> tuple[vectors.Learned, list[votes.Voters]]:
        learned = vectors.learn_terms(weights, context, meaning, blend.word_share, spread)
        block = partial(votes.Voters.of, weights=weights, emphasis=learned.emphasis)
        return learned, spread(block, row_blocks(weights))

    by_terms, voters = read(plain)
    by_all, all_voters = (by_terms, voters) if features is plain else read(features)
    smoothed = vectors.among_neighbours(by_all.own.vectors, context, walk, blend.smoothing, spread)
    space = Space(
        terms, by_terms.term_vectors, by_terms.centre, by_terms.emphasis, projection, blend.word_share
    )
    corpus = clusters.TrainingSet(
        smoothed, by_all.own, all_voters, walk, *blend.votes, blend.balance, draws, spread
    )
    return space, corpus, by_terms.own, voters
