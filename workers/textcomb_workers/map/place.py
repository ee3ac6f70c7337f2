"""Places new texts on a finished map."""

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.engine.blobs import Reader
from textcomb_workers.errors import InputError
from textcomb_workers.map.data import CLASSIFIER, MAP, NORMS, PLACEMENT, Assigned
from textcomb_workers.map.fit import judge
from textcomb_workers.map.model import Texts, locate


def place(
    model: Reader,
    weights: csr_array,
    neighbours: np.ndarray,
    scores: np.ndarray,
    embeddings: np.ndarray | None,
) -> Assigned:
    """Place rows, given their weights[n, terms] and their nearest stored rows[n, k] (best first, -1 pads).

    Columns past the map's terms are words that it has never seen. With embeddings, those are enough.
    """
    classifier = model.load(CLASSIFIER)
    projection = classifier.space.projection
    if embeddings is not None and projection and embeddings.shape[1] != len(projection.mean):
        raise InputError(
            f"The map was made with embeddings of {len(projection.mean)} numbers, and these have "
            f"{embeddings.shape[1]}. Make them with the same model."
        )
    cells = np.where(neighbours >= 0, model.load(PLACEMENT).cell[neighbours], -1)
    places = locate(model.load(MAP), classifier, Texts(weights, cells, scores, embeddings))
    fit, novel = judge(places, model.load(NORMS))
    placed = neighbours[:, 0] >= 0
    if embeddings is not None:
        placed |= embeddings.any(axis=1) & (np.diff(weights.indptr) > 0)
    return Assigned(np.where(placed, places.cell, np.int32(-1)), fit * placed, novel)
