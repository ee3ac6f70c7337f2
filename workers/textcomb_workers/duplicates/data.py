"""The duplicates of a corpus."""

from typing import NamedTuple

import numpy as np

from textcomb_workers.engine.blobs import Key


class Duplicates(NamedTuple):
    duplicate_of: np.ndarray  # int32[rows]: the first member of a row's group, or -1
    score: np.ndarray  # float32[rows]: against that member


DUPLICATES = Key("duplicates", Duplicates)
