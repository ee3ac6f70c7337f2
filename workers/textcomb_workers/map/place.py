"""Places texts that the clusters were not learned from. A text's place never depends on its batch."""

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.engine.blobs import Reader
from textcomb_workers.errors import InputError
from textcomb_workers.map import fit
from textcomb_workers.map.clustering import graph, groups, vectors, votes
from textcomb_workers.map.data import (
    CLASSIFIER,
    FINE_GROUPS,
    NORMS,
    Assigned,
    Classifier,
    FineGroups,
    Map,
    Profiles,
    Space,
)
from textcomb_workers.map.grid import som
from textcomb_workers.numerics.arrays import SparseRows, in_columns, row_range
from textcomb_workers.numerics.products import padded, times, unit_rows, with_unit_rows

CLUSTER_PULL = 0.5  # how far a text's vector moves towards its cluster's, so that the map shows the votes
NEIGHBOUR_PULL = 2.0  # and a new text's towards its neighbours' cells, in place of smoothing
BLOCK_VOTES = 1 << 19


def place(
    model: Reader,
    trained: Map,
    weights: csr_array,
    cells: np.ndarray,
    scores: np.ndarray,
    embeddings: np.ndarray | None,
) -> Assigned:
    """Place rows, given their weights[n, terms] and the cells and scores[n, k] of their nearest stored rows.

    Columns past the map's terms are words that it has never seen. With embeddings, those are enough.
    """
    classifier, fine = model.load(CLASSIFIER), model.load(FINE_GROUPS)
    projection, codebook = classifier.space.projection, trained.codebook.reshape(len(trained.hits), -1)
    if embeddings is not None and projection and embeddings.shape[1] != len(projection.mean):
        raise InputError(
            f"The map was made with embeddings of {len(projection.mean)} numbers, and these have "
            f"{embeddings.shape[1]}. Make them with the same model."
        )
    walk = graph.cell_walk(cells, scores, len(codebook))
    plain, classifier = _for_terms_of(weights, classifier)
    own = own_vectors(classifier.space, plain, vectors.meanings(embeddings, projection))
    cluster = voted_clusters(classifier, plain, own.vectors, walk, trained.owner)
    keywords = SparseRows.of(groups.keywords_of(in_columns(weights, fine.terms).matrix(), fine.emphasis))
    members = groups.Members(keywords, cluster, np.full(len(cluster), len(fine.affinity) > 0))
    group = groups.vote(members, fine, np.where(cells >= 0, trained.group[cells], -1), scores)
    points = unit_rows(own.vectors + NEIGHBOUR_PULL * times(walk, codebook))
    cell = best_cells(trained, classifier.centres, fine, points, cluster, group)
    fits, novel = fit.judge(fit.describe(own, scores, cell, codebook), model.load(NORMS))
    placed = scores[:, 0] > 0
    if embeddings is not None:
        placed |= embeddings.any(axis=1) & (np.diff(weights.indptr) > 0)
    return Assigned(np.where(placed, cell, np.int32(-1)), fits * placed, novel)


def own_vectors(space: Space, plain: csr_array, meaning: np.ndarray | None) -> vectors.TextVectors:
    """From the texts' weights of the space's terms, in rows of length 1."""
    return vectors.own_vectors(times(plain, space.term_vectors), space.centre, meaning, space.word_share)


def voted_clusters(
    classifier: Classifier,
    plain: csr_array,
    own: np.ndarray,
    walk: csr_array | None = None,
    owner: np.ndarray | None = None,
) -> np.ndarray:
    """int32[n]: each text's cluster, by the votes that made them. `walk` leads to cells with an `owner`."""
    count, weights, cluster = len(classifier.centres), classifier.weights, np.empty(len(own), np.int32)
    profiles = classifier.profiles and Profiles(*map(padded, classifier.profiles))
    step = BLOCK_VOTES // max(count, own.shape[1])
    for rows in (slice(start, start + step) for start in range(0, len(own), step)):
        # Double precision hides BLAS's rounding, which varies with the batch.
        tally = own[rows].astype(np.float64) @ classifier.anchors.T
        if walk is not None and owner is not None:
            tally += weights.neighbours * votes.neighbour_votes(row_range(walk, rows), owner, count)
        if profiles:
            voters = votes.Voters.of(rows, plain, classifier.space.emphasis)
            tally += votes.term_votes(voters, profiles, weights, count)
        cluster[rows] = tally.argmax(axis=1)
    return cluster


def on_the_map(points: np.ndarray, centres: np.ndarray, cluster: np.ndarray) -> np.ndarray:
    """Texts' vectors as the SOM sees them."""
    pulled = (CLUSTER_PULL * centres).take(cluster, axis=0)
    pulled += points
    return unit_rows(pulled)


def best_cells(
    trained: Map,
    centres: np.ndarray,
    fine: FineGroups,
    points: np.ndarray,
    cluster: np.ndarray,
    group: np.ndarray,
) -> np.ndarray:
    """int32[n]: each point's nearest cell in its fine group, or in its cluster where its group is -1."""
    points = on_the_map(points, centres, np.where(group < 0, cluster, fine.cluster[group]))
    choices = som.Choices.of(trained.owner, trained.group, cluster, group)
    return som.best_among(points, trained.codebook.reshape(len(trained.owner), -1), choices)


def _for_terms_of(weights: csr_array, classifier: Classifier) -> tuple[csr_array, Classifier]:
    """The weights of those of the classifier's terms that the texts hold, and its tables for them alone.

    So a few texts never wait for whole tables to be widened to float32.
    """
    space, kept = classifier.space, in_columns(weights, classifier.space.terms)
    held, columns = np.unique(kept.indices, return_inverse=True)
    plain = with_unit_rows(kept._replace(indices=columns.astype(np.int32), columns=len(held)).matrix())
    space = space._replace(term_vectors=space.term_vectors[held], emphasis=space.emphasis[held])
    profiles = classifier.profiles and Profiles(*(table[held] for table in classifier.profiles))
    return plain, classifier._replace(space=space, profiles=profiles)
