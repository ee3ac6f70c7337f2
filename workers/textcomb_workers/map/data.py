"""A finished map. Arrays over cells go row by row; d is the length of a text's dense vector."""

from typing import NamedTuple

import numpy as np

from textcomb_workers.engine.blobs import Key
from textcomb_workers.numerics.arrays import SparseRows


class Map(NamedTuple):
    codebook: np.ndarray  # [rows, cols, d]
    hits: np.ndarray  # int64[cells]: the input rows in each cell
    owner: np.ndarray  # int32[cells]: the trained cluster whose region holds each cell
    chosen: int  # the number of clusters that the data suggest
    group: np.ndarray  # int32[cells]: the trained fine group whose patch holds each cell


class Projection(NamedTuple):
    """From embeddings of e numbers to their principal axes."""

    mean: np.ndarray  # [e]
    axes: np.ndarray  # [e, MEANING_DIMENSIONS]


class Space(NamedTuple):
    """What turns a text into a dense vector."""

    terms: np.ndarray  # int32[t]: the columns of the weights that were learned from
    term_vectors: np.ndarray  # float16[t, d]
    centre: np.ndarray  # [d]
    emphasis: np.ndarray  # [t]: turns a TF-IDF weight into one that favours the terms of a subject
    projection: Projection | None  # None without embeddings
    word_share: float  # the length of the terms' part of a text's vector, beside an embedding of length 1


class Profiles(NamedTuple):
    """What each cluster's texts say."""

    odds: np.ndarray  # [t, k]: ln of how much likelier a term is in the cluster than in the corpus
    keywords: np.ndarray  # [t, k]: the direction of the cluster's sum of keyword rows


class VoteWeights(NamedTuple):
    likelihood: float  # of naive Bayes over a text's terms
    keywords: float  # of the cosine of its keywords
    neighbours: float  # of the share of its neighbours in a cluster


class Classifier(NamedTuple):
    """What gives a text one of the k trained clusters."""

    space: Space
    centres: np.ndarray  # [k, d]
    anchors: np.ndarray  # [k, d]: a text's own vector times these is its vote
    profiles: Profiles | None  # None where there are too many clusters for terms to vote
    weights: VoteWeights


class FineGroups(NamedTuple):
    """What gives a text one of the g trained fine groups."""

    terms: np.ndarray  # int32[t]: columns of the weights
    emphasis: np.ndarray  # [t]: turns a TF-IDF weight into a keyword's
    profiles: SparseRows  # [t, g]: each term's weight in the few groups where it weighs most
    prior: np.ndarray  # [g]: a factor on each group's votes, which favours the large
    cluster: np.ndarray  # int32[g], ascending
    affinity: np.ndarray  # [k, k]: a factor on the votes for another cluster's group. Empty: there are none

    @classmethod
    def of_clusters(cls, count: int) -> "FineGroups":
        """One group for each cluster."""
        terms, none = np.zeros(0, np.int32), np.zeros(0, np.float32)
        profiles, cluster = (
            SparseRows(np.zeros(1, np.int64), terms, none, count),
            np.arange(count, dtype=np.int32),
        )
        return cls(terms, none, profiles, np.ones(count, np.float32), cluster, none.reshape(0, 0))


class Online(NamedTuple):
    steps: int
    novel_below: float  # the fit under which a new text is novel


class Placement(NamedTuple):
    cell: np.ndarray  # int32[rows]; -1 for a row with nothing to go by
    fit: np.ndarray  # float32[rows]


class Assigned(NamedTuple):
    """The placement of new rows."""

    cell: np.ndarray
    fit: np.ndarray
    novel: np.ndarray  # bool[rows]


class Regions(NamedTuple):
    """Each cell's group at three nested levels: int32[cells], numbered from the largest group."""

    cluster: np.ndarray
    broad: np.ndarray
    fine: np.ndarray


class MapErrors(NamedTuple):
    quantisation_error: float  # the mean distance from a text's vector to its cell's
    topographic_error: float  # the share of texts whose two best cells are not adjacent


MAP = Key("map", Map)
CLASSIFIER = Key("classifier", Classifier)  # of the batch trainer
FINE_GROUPS = Key("fine_groups", FineGroups)  # of the batch trainer
NORMS = Key("norms", np.ndarray)  # of the batch trainer: see `fit.norms`
ONLINE = Key("online", Online)  # of the online trainer
PLACEMENT = Key("placement", Placement)
REGIONS = Key("regions", Regions)
MAP_ERRORS = Key("map_scores", MapErrors)
ASSIGNED = Key("assigned", Assigned)
