"""What a map gains when it is edited or updated.

`MAP`, `PLACEMENT` and `REGIONS` always show the map as it is now, so whatever reads them obeys every edit.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textcomb_workers.engine.blobs import Blobs, Key
from textcomb_workers.map.data import MAP, Assigned, Map
from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.pairs.data import Graph, Listed
from textcomb_workers.spelling.data import Edits, Spelling
from textcomb_workers.weights.data import Terms


class Subjects(NamedTuple):
    """The subjects that updates have found. The trained map has never seen their words."""

    profiles: SparseRows  # [subjects, terms]: a text whose product with one is 1 or more belongs to it
    of_cell: np.ndarray  # int32[the cells that updates added]: each one's subject


class Learned(NamedTuple):
    """The model's words and terms with those of an update's batch, and the corrections made in that batch."""

    spelling: Spelling
    terms: Terms
    edits: Edits
    corrections: pa.Table


class Linked(NamedTuple):
    """Of a range of an update's batch. Its rows are numbered after the stored ones."""

    placed: Assigned
    graph: Graph  # each row's nearest rows, stored or new
    is_copy: np.ndarray  # bool[rows]: whether a stored row has the same weights


class Found(NamedTuple):
    """The new subjects of an update's batch."""

    subject: np.ndarray  # int32[rows]; -1 for a row of the old clusters
    profiles: SparseRows


# The map as the run left it, before any text was moved or added. Its cells are the first cells of `MAP`.
TRAINED_MAP = Key("trained_map", Map)
# int32, the latest first: the rows that are not where the trained map would put them. The user moved them,
# or they are of a subject that an update found. New texts like them follow them.
PINNED = Key("pinned", np.ndarray)
SUBJECTS = Key("subjects", Subjects)

# Of the job that adds a batch:
LAST_SCORES = Key("last_scores", np.ndarray)  # float32[stored rows]: of each one's k-th neighbour, or 0
LEARNED = Key("learned", Learned)
NEW_WEIGHTS = Key("new_weights", SparseRows)
LINKED = Key("linked", Linked)
CLOSER = Key("closer", Listed)  # stored rows, and the new rows that beat their last neighbour
FOUND = Key("found", Found)


def with_defaults(model: Blobs) -> Blobs:
    """The model, with these blobs as they are for a map that was never edited, unless it has its own."""
    defaults, nothing = Blobs({TRAINED_MAP.name: model[MAP.name]}), np.zeros(0, np.int32)
    defaults.save(PINNED, nothing)
    no_profiles = SparseRows(np.zeros(1, np.int64), nothing, np.zeros(0, np.float32), 0)
    defaults.save(SUBJECTS, Subjects(no_profiles, nothing))
    return Blobs(defaults | model)


def stacked(upper: SparseRows, lower: SparseRows) -> SparseRows:
    """One above the other, with the columns of the wider."""
    indptr = np.append(upper.indptr, upper.indptr[-1] + lower.indptr[1:])
    indices, data = np.append(upper.indices, lower.indices), np.append(upper.data, lower.data)
    return SparseRows(indptr, indices, data, max(upper.columns, lower.columns))
