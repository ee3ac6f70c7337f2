"""Moves texts to another cluster, and pins them there so that new texts like them follow."""

from collections.abc import Iterable
from numbers import Integral

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb.results.data import Data, ResultData
from textcomb.results.editing.clusters import Cluster, described_again, label, number_of
from textcomb.results.editing.log import undoable
from textcomb_workers.engine.blobs import Blobs
from textcomb_workers.errors import InputError
from textcomb_workers.map.data import MAP, PLACEMENT, Placement
from textcomb_workers.map.keeping.data import PINNED
from textcomb_workers.numerics.products import unit_rows

IDS_LOGGED = 5


def rows_with_ids(result: ResultData, ids: Iterable[str | int] | str | int) -> np.ndarray:
    """Every row that has one of these ids."""
    listed = [ids] if isinstance(ids, str | Integral) or not isinstance(ids, Iterable) else ids
    wanted = pa.array([str(one).encode(errors="replace").decode() for one in listed], pa.string())
    rows = np.flatnonzero(pc.is_in(result.documents["id"], wanted))
    missing = wanted.filter(pc.invert(pc.is_in(wanted, result.documents["id"].take(rows).combine_chunks())))
    if len(missing):
        raise InputError(f"No text has the id {missing[0].as_py()!r}. documents.parquet lists the ids.")
    return rows


def move(result: Data, rows: Iterable[int], to: Cluster) -> Data:
    number, (cell, fit) = number_of(result, to), result.model.load(PLACEMENT)
    moved = np.unique(np.asarray(list(rows)))
    if not len(moved) or moved.dtype.kind not in "iu" or moved[0] < 0 or moved[-1] >= len(cell):
        raise InputError(f"Give at least one text to move. The rows are numbered from 0 to {len(cell) - 1}.")
    if len(unplaced := moved[cell[moved] < 0]):
        name = result.documents["id"][unplaced[0]].as_py()
        raise InputError(f"The text {name!r} has no word to compare, so it is not on the map. Leave it out.")
    moved = moved[result.regions()[cell[moved]] != number].astype(np.int32)
    if not len(moved):
        raise InputError(f"Those texts are already in cluster {label(result, number)}.")

    changed = result.with_rows_placed(
        moved, _closest_cells(result, Placement(cell[moved], fit[moved]), number)
    )
    model = Blobs(changed.model)
    model.save(PINNED, np.append(moved, result.pinned[~np.isin(result.pinned, moved)]))
    touched = [number, *np.unique(result.regions()[cell[moved]]).tolist()]
    changed = described_again(changed.changed(model=model), touched, keep_names=True)
    ids = ", ".join(map(repr, result.documents["id"].take(moved[:IDS_LOGGED]).to_pylist()))
    more = f" and {len(moved) - IDS_LOGGED:,} more" if len(moved) > IDS_LOGGED else ""
    return undoable(result, changed, "move", f"Moved {ids}{more} to {label(result, number)}.", moved)


def _closest_cells(result: ResultData, old: Placement, number: int) -> Placement:
    """For each text, the cluster's cell that is most like the text's own. Its fit falls by the difference."""
    codebook = result.model.load(MAP).codebook.reshape(len(result.hits), -1)
    targets = np.flatnonzero((result.regions() == number) & (result.hits > 0))
    sources, source = np.unique(old.cell, return_inverse=True)
    cosines = unit_rows(codebook[sources]) @ unit_rows(codebook[targets]).T
    return Placement(
        targets[cosines.argmax(axis=1)][source], old.fit * cosines.max(axis=1).clip(0, 1)[source]
    )
