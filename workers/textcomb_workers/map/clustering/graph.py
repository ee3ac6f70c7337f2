"""The neighbour graph as a random walk: a row for each text, with its shares of its neighbours."""

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.map.clustering.draws import Draws
from textcomb_workers.map.clustering.kmeans import k_means, sample_size
from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.numerics.products import Spread, members, row_dots, row_sums

MEANING_NEIGHBOURS = 8
SEARCHES = 2
SEARCH_ROWS = 1_000


def word_walk(neighbours: np.ndarray, scores: np.ndarray) -> csr_array:
    """Links go both ways, so mutual neighbours count twice. Everyone's neighbour counts less."""
    count, linked = len(neighbours), neighbours >= 0
    starts = np.append(0, linked.sum(axis=1).cumsum()).astype(np.int32)
    links = csr_array((scores[linked], neighbours[linked], starts), (count, count))
    links = links + links.T
    links.data /= row_sums(links, links.data).take(links.indices)
    links.data /= row_sums(links, links.data).repeat(np.diff(links.indptr))
    return links


def meaning_walk(
    neighbours: np.ndarray,
    scores: np.ndarray,
    meaning: np.ndarray,
    share: float,
    draws: Draws,
    spread: Spread,
) -> csr_array:
    """A neighbour that shares words but not meaning counts less. Texts close in meaning are linked too.

    Those links get a `share` of the walk. They are what joins languages, which share no words.
    """
    cosines = np.column_stack(spread(lambda column: row_dots(meaning, meaning[column]), neighbours.T))
    known = cosines != 0  # a link to a text without an embedding is taken to be a usual one
    cosines[~known] = cosines.sum() / max(known.sum(), 1)
    walk = word_walk(neighbours, scores * _strength(cosines)) * np.float32(1 - share)
    for _ in range(SEARCHES):
        close = _close_in_meaning(meaning, draws, spread)
        walk += word_walk(*close) * np.float32(share / SEARCHES)
    return walk


def cell_walk(cells: np.ndarray, scores: np.ndarray, count: int) -> csr_array:
    """[n, count]: the walk from new texts to their neighbours' cells. The closest neighbours count most."""
    shares = np.where(cells >= 0, scores * scores, 0)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-30)
    starts = np.arange(0, cells.size + 1, cells.shape[1], dtype=np.int32)
    return SparseRows(starts, np.maximum(cells, 0).ravel(), shares.ravel(), count).matrix()


def _close_in_meaning(meaning: np.ndarray, draws: Draws, spread: Spread) -> tuple[np.ndarray, np.ndarray]:
    """Each text's nearest within its k-means group, and the links' strengths. A zero vector has none."""
    neighbours = np.full((len(meaning), MEANING_NEIGHBOURS), -1, np.int32)
    scores = np.zeros(neighbours.shape, np.float32)

    def search(rows: np.ndarray) -> None:
        cosines, count = meaning[rows] @ meaning[rows].T, min(MEANING_NEIGHBOURS, len(rows))
        np.fill_diagonal(cosines, -1)
        best = np.argpartition(cosines, -count, axis=1)[:, -count:]
        cosines = np.take_along_axis(cosines, best, axis=1)
        neighbours[rows, :count] = np.where(cosines > 0, rows[best], -1)
        scores[rows, :count] = _strength(cosines)

    groups = 1 + len(meaning) // SEARCH_ROWS
    found = members(k_means(meaning, groups, draws.first(sample_size(groups)), spread), groups)
    parts = [part for rows in found for part in np.array_split(rows, 1 + len(rows) // (4 * SEARCH_ROWS))]
    spread(search, parts)
    return neighbours, scores


def _strength(cosines: np.ndarray) -> np.ndarray:
    return np.maximum(cosines, 0.05)
