"""Places new texts on a finished map."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.engine.stage import Blob
from textcomb_workers.errors import InputError
from textcomb_workers.map.fit import judge
from textcomb_workers.map.model import Texts, locate
from textcomb_workers.map.online import stages as online_map
from textcomb_workers.pairs.stages import MAP_NEIGHBOURS

if TYPE_CHECKING:
    from minisom import MiniSom

MODEL_BLOBS = ("map", "placement")  # what `place` needs of a finished job
NEIGHBOURS = MAP_NEIGHBOURS  # how many of the nearest stored rows `place` wants


class Placed(NamedTuple):
    cell: np.ndarray  # int32[n]; -1 for a row with nothing to go by
    fit: np.ndarray  # float32[n]
    novel: np.ndarray  # bool[n]


def place(
    model: Mapping[str, Blob],
    weights: csr_array,
    neighbours: np.ndarray,
    scores: np.ndarray,
    embeddings: np.ndarray | None,
) -> Placed:
    """Place rows, given their weights[n, terms] and their nearest stored rows[n, k] (best first, -1 pads).

    Columns past the map's terms are words that it has never seen. With embeddings, those are enough.
    """
    trained = model["map"]
    if trained.get("online"):
        return Placed(*online_map.place(trained, weights[:, : trained["codebook"].shape[2]]))
    if embeddings is not None and embeddings.shape[1] != len(trained["meaning_mean"]):
        raise InputError(
            f"The map was made with embeddings of {len(trained['meaning_mean'])} numbers, and these have "
            f"{embeddings.shape[1]}. Make them with the same model."
        )
    cells = np.where(neighbours >= 0, model["placement"]["cell"][neighbours], -1)
    places = locate(trained, Texts(weights, cells, scores, embeddings))
    fit, novel = judge(places, trained["norms"])
    placed = neighbours[:, 0] >= 0
    if embeddings is not None:
        placed |= embeddings.any(axis=1) & (np.diff(weights.indptr) > 0)
    return Placed(np.where(placed, places.cell, np.int32(-1)), fit * placed, novel)


def as_minisom(trained: Blob) -> "MiniSom":
    """A MiniSom that holds the codebook of the blob `map`."""
    from minisom import MiniSom

    som = MiniSom(*trained["codebook"].shape, topology="hexagonal", random_seed=0)
    som.get_weights()[:] = trained["codebook"]
    return som
