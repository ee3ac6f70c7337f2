"""Places new texts on a finished map."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.stage import Blob

if TYPE_CHECKING:
    from minisom import MiniSom

MODEL_BLOBS = ("map", "placement")  # what `place` needs of a finished job
NEIGHBOURS = 15  # how many of the nearest stored rows `place` wants


class Placed(NamedTuple):
    cell: np.ndarray  # int32[n]; -1 for a row without known terms
    fit: np.ndarray  # float32[n]
    novel: np.ndarray  # bool[n]


def place(
    model: Mapping[str, Blob],
    weights: csr_array,
    neighbours: np.ndarray,
    scores: np.ndarray,
    embeddings: np.ndarray | None = None,
    known: np.ndarray | None = None,
) -> Placed:
    """Place rows, given their weights[n, terms] and their nearest stored rows[n, k] (best first, -1 pads).

    `known[n]` is the share of each row's words, stop words aside, that are terms of the map.
    """
    cell = np.where(neighbours[:, 0] >= 0, model["placement"]["cell"][neighbours[:, 0]], -1)
    fit = scores[:, 0].astype(np.float32)
    return Placed(cell.astype(np.int32), fit, fit < 0.2)


def as_minisom(trained: Blob) -> "MiniSom":
    """A MiniSom that holds the codebook of the blob `map`."""
    from minisom import MiniSom

    som = MiniSom(*trained["codebook"].shape, topology="hexagonal", random_seed=0)
    som.get_weights()[:] = trained["codebook"]
    return som
