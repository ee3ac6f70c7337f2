"""What a map gains when it is edited or updated.

`MAP`, `PLACEMENT` and `REGIONS` always show the map as it is now, so whatever reads them obeys every edit.
"""

import numpy as np

from textcomb_workers.engine.blobs import Blobs, Key
from textcomb_workers.map.data import MAP, Map

# The map as the run left it, before any text was moved or added. Its cells are the first cells of `MAP`.
TRAINED_MAP = Key("trained_map", Map)
# int32, the latest first: the rows that are not where the trained map would put them. The user moved them,
# or they are of a subject that an update found. New texts like them follow them.
PINNED = Key("pinned", np.ndarray)


def with_defaults(model: Blobs) -> Blobs:
    """The model, with these blobs as they are for a map that was never edited, unless it has its own."""
    defaults = Blobs({TRAINED_MAP.name: model[MAP.name]})
    defaults.save(PINNED, np.zeros(0, np.int32))
    return Blobs(defaults | model)
