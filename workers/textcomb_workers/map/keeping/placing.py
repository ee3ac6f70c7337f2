"""Places new texts on a map that may have been edited and updated."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textcomb_workers.engine.blobs import Reader
from textcomb_workers.map.data import (
    CLASSIFIER,
    FINE_GROUPS,
    NORMS,
    ONLINE,
    PLACEMENT,
    REGIONS,
    Assigned,
    Placement,
)
from textcomb_workers.map.keeping.data import PINNED, SUBJECTS, TRAINED_MAP
from textcomb_workers.map.online.place import place_online
from textcomb_workers.map.place import place
from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.pairs.data import DISTINCT, MAP_NEIGHBOURS
from textcomb_workers.pairs.nearest import nearest
from textcomb_workers.settings import Settings
from textcomb_workers.weights.data import WEIGHTS
from textcomb_workers.weights.new_texts import weigh_new

UNIT_ROWS = 10_000  # the fewest new rows that are worth a unit of their own
SAME = 1 - 1e-6  # the score of two rows with the same weights
# A neighbour's vote is its score to this power, so that one close text can outvote many that are further.
# `python -m benchmarks.update moves` shows what other powers do.
SHARPNESS = 8
READS = (TRAINED_MAP, CLASSIFIER, FINE_GROUPS, NORMS, ONLINE, PINNED, SUBJECTS, PLACEMENT, REGIONS, DISTINCT)


def place_texts(
    texts: pa.Array,
    model: Reader,
    settings: Settings,
    embed: Callable[[csr_array], np.ndarray | None],
    check: Callable[[], None] = lambda: None,
) -> Assigned:
    """`embed` gives the texts' embeddings, if there are any, from their weights."""
    weights = weigh_new(texts, model, settings)
    stored, distinct = model.load(WEIGHTS), model.load(DISTINCT)
    closest = nearest(
        SparseRows.of(weights), stored, MAP_NEIGHBOURS, settings.measure, distinct, False, check
    )
    return place_new(model, settings, weights, *closest, embed(weights))


def place_new(
    model: Reader,
    settings: Settings,
    weights: csr_array,
    neighbours: np.ndarray,
    scores: np.ndarray,
    embeddings: np.ndarray | None,
) -> Assigned:
    """The trained map places each row, unless its words or its nearest stored rows[n, k] say otherwise."""
    trained, stored = model.load(TRAINED_MAP), model.load(PLACEMENT)
    near = np.where(neighbours >= 0, stored.cell[neighbours], -1)
    if settings.trainer == "online":
        cell, fit, novel = place_online(trained.codebook, model.load(ONLINE), weights, settings)
    else:  # the classifier knows nothing of the cells that updates added
        cells = np.where(near < len(trained.hits), near, -1)
        cell, fit, novel = place(model, trained, weights, cells, scores, embeddings)
    if len(model.load(SUBJECTS).of_cell):
        _claim_for_subjects(model, weights, near, scores, Placement(cell, fit))

    if len(model.load(PINNED)):
        pinned = _pinned_copies(model, neighbours)
        leader = _leaders(pinned, scores, model.load(REGIONS).cluster[stored.cell[pinned]])
        follows = np.flatnonzero(leader >= 0)
        rows, closeness = pinned[follows, leader[follows]], scores[follows, leader[follows]]
        cell[follows], fit[follows] = stored.cell[rows], stored.fit[rows] * np.minimum(closeness, 1)
        neighbours = np.where(pinned >= 0, pinned, neighbours)

    # A stored text in other capitals or spacing has its weights, and goes where it went.
    same = scores[:, 0] >= SAME
    rows = neighbours[same, 0]
    cell[same], fit[same] = stored.cell[rows], stored.fit[rows]
    is_known = same | (cell >= len(trained.hits))
    return Assigned(cell, fit, novel & ~is_known & (np.diff(weights.indptr) > 0))


def _claim_for_subjects(
    model: Reader, weights: csr_array, near: np.ndarray, scores: np.ndarray, placed: Placement
) -> None:
    """Move the rows that have the words of a subject to it: to the closest of their `near` cells there."""
    (profiles, of_cell), first = model.load(SUBJECTS), len(model.load(TRAINED_MAP).hits)
    products = (weights[:, : profiles.columns] @ profiles.matrix().T).toarray()
    rows = np.flatnonzero(products.max(axis=1) >= 1)
    subject = products[rows].argmax(axis=1)
    is_there = (near[rows] >= first) & (of_cell[np.maximum(near[rows] - first, 0)] == subject[:, None])
    closest, any_cell = is_there.argmax(axis=1), first + np.unique(of_cell, return_index=True)[1][subject]
    placed.cell[rows] = np.where(is_there.any(axis=1), near[rows, closest], any_cell)
    placed.fit[rows] = np.minimum(scores[rows, closest], 1) * is_there.any(axis=1)


def _pinned_copies(model: Reader, neighbours: np.ndarray) -> np.ndarray:
    """For each neighbour, the latest pinned row that has its weights, or -1."""
    pinned, vector_of = model.load(PINNED), model.load(DISTINCT).of_row
    vectors, latest = np.unique(vector_of[pinned], return_index=True)
    wanted = np.where(neighbours >= 0, vector_of[neighbours], -1)
    return np.where(
        np.isin(wanted, vectors), np.append(pinned[latest], -1)[np.searchsorted(vectors, wanted)], -1
    )


def _leaders(pinned: np.ndarray, scores: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Which neighbour each text follows, or -1. Where pinned neighbours have most of the vote, it is the
    closest of those in the cluster that they favour."""
    votes = scores.astype(np.float64) ** SHARPNESS
    pinned_votes = votes * (pinned >= 0)
    leader, led = np.full(len(votes), -1), 2 * pinned_votes.sum(axis=1) > votes.sum(axis=1)
    is_ally = clusters[led, :, None] == clusters[led, None, :]
    support = (is_ally * pinned_votes[led, None, :]).sum(axis=2) * (pinned[led] >= 0)
    leader[led] = support.argmax(axis=1)
    return leader
