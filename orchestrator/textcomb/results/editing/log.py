"""The log of what was done to a result since its run, and what it takes to undo each edit."""

from datetime import datetime
from typing import NamedTuple

import numpy as np

from textcomb.results.data import Data, Names, ResultData
from textcomb.results.editing.levels import nested
from textcomb_workers.engine.blobs import Blobs, Key
from textcomb_workers.errors import InputError
from textcomb_workers.map.data import PLACEMENT, REGIONS, Placement, Regions
from textcomb_workers.map.keeping.data import PINNED

UNDO_STEPS = 100


class Entry(NamedTuple):
    time: str
    action: str  # merge, split, move, rename, ignore, recut, undo or update
    text: str  # for people


class Before(NamedTuple):
    """All that an edit can change, as it was. An update only adds cells and rows, so this outlasts one."""

    regions: Regions
    names: Names
    ignored: list[int]
    clusters: int | None  # the setting
    moved: np.ndarray  # the rows that the edit moved
    placement: Placement  # of those rows
    newly_pinned: np.ndarray


LOG = Key("log", list[list[str]])  # each an `Entry`
BEFORE = Key("before", Before)  # numbered as the edits of `standing` are


def entries(result: ResultData) -> list[Entry]:
    return [Entry(*entry) for entry in result.model.get_or(LOG, [])]


def standing(result: ResultData) -> list[Entry]:
    """The edits that have not been undone, oldest first."""
    edits: list[Entry] = []
    for entry in entries(result):
        if entry.action == "undo":
            edits.pop()
        elif entry.action != "update":
            edits.append(entry)
    return edits


def logged(result: Data, action: str, text: str) -> Data:
    model, now = Blobs(result.model), datetime.now().astimezone().isoformat(" ", "seconds")
    model.save(LOG, [*model.get_or(LOG, []), [now, action, text]])
    return result.changed(model=model)


def undoable(old: ResultData, new: Data, action: str, text: str, moved: np.ndarray | None = None) -> Data:
    """`new`, which knows how to become `old` again."""
    rows = np.zeros(0, np.int32) if moved is None else moved
    old.describe()  # the automatic names are stored too: after an update they would come out otherwise
    before = Before(
        old.model.load(REGIONS),
        Names.of(old.given_names, {"cluster": old.described["cluster"]}),
        old.ignored,
        old.settings.clusters,
        rows,
        Placement(*(column[rows] for column in old.model.load(PLACEMENT))),
        np.setdiff1d(rows, old.pinned),
    )
    model, step = Blobs(new.model), len(standing(old))
    model.save(BEFORE[step], before)
    model.pop(BEFORE[step - UNDO_STEPS].name, None)
    return logged(new.changed(model=model), action, text)


def undo(result: Data) -> Data:
    edits = standing(result)
    if not edits:
        raise InputError("There is no edit to take back. An update cannot be undone.")
    key = BEFORE[len(edits) - 1]
    if key.name not in result.model:
        raise InputError(f"Only the last {UNDO_STEPS} edits can be undone. Make the opposite edit instead.")
    before, now = result.model.load(key), result.model.load(REGIONS)
    joined = Regions(*map(_with_added_cells, before.regions, now))
    given, described = before.names.parsed()
    described["cluster"] += result.described["cluster"][len(described["cluster"]) :]
    for number in np.unique(now.cluster[len(before.regions.cluster) :]).tolist():
        described["cluster"][number] = result.described["cluster"][number]

    earlier = result.with_rows_placed(before.moved, before.placement) if len(before.moved) else result
    earlier = earlier.regrouped(nested(joined, joined.cluster, earlier.hits), before.ignored)
    model = Blobs(earlier.model)
    del model[key.name]
    model.save(PINNED, result.pinned[~np.isin(result.pinned, before.newly_pinned)])
    info = earlier.info | {"settings": earlier.info["settings"] | {"clusters": before.clusters}}
    earlier = earlier.changed(
        info=info, model=model, given_names=given, described=earlier.described | described
    )
    return logged(earlier, "undo", f"Took back: {edits[-1].text}")


def _with_added_cells(earlier: np.ndarray, now: np.ndarray) -> np.ndarray:
    """Cells that an update added since are of new subjects, which stay groups of their own."""
    added, free = now[len(earlier) :], earlier.max() + 1
    return np.append(earlier, added + free - added.min(initial=free))
