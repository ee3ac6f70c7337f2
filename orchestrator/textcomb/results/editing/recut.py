"""Groups a map's cells into another number of clusters, and says what that does to the user's edits."""

import logging
from itertools import takewhile

import numpy as np

from textcomb.results.data import Data, ResultData
from textcomb.results.editing import log
from textcomb.results.editing.clusters import described_again
from textcomb.results.editing.levels import nested
from textcomb_workers.map.cut import cut
from textcomb_workers.map.data import MAP, REGIONS, Regions
from textcomb_workers.map.keeping.data import TRAINED_MAP
from textcomb_workers.settings import Settings

logger = logging.getLogger(__name__)


def recut(result: Data, clusters: int | None) -> Data:
    count = Settings.choose(clusters=clusters).clusters
    if any(entry.action not in ("rename", "recut", "undo") for entry in log.entries(result)):
        new = _recut_kept_map(result, count)
    else:
        new = result.regrouped(cut(result.model.load(MAP), count), ignored=[]).changed(described={})
    new = new.changed(info=new.info | {"settings": new.info["settings"] | {"clusters": count}})
    _warn_of_losses(result, new)
    return log.undoable(result, new, "recut", f"Recut into {new.info['counts']['clusters']:,} clusters.")


def _recut_kept_map(result: Data, count: int | None) -> Data:
    """Ignored clusters and the subjects of updates stay as they are, and no number changes its meaning."""
    trained, now = result.model.get_or(TRAINED_MAP, result.model.load(MAP)), result.model.load(REGIONS)
    is_added = np.arange(len(now.cluster)) >= len(trained.hits)
    is_ignored = np.isin(now.cluster, result.ignored)
    counted = (result.hits > 0) & ~is_ignored
    tried = count and max(count - len(np.unique(now.cluster[is_added & counted])), 1)
    while True:
        levels = zip(cut(trained, tried), now, strict=True)
        regions = Regions(*(np.append(new, new.max() + 1 + old[is_added]) for new, old in levels))
        cluster = np.where(is_ignored, regions.cluster.max() + 1 + now.cluster, regions.cluster)
        missing = (count or 0) - len(np.unique(cluster[counted]))  # those that lie in ignored cells
        if not tried or missing <= 0:
            break
        tried += missing

    numbers, next_number = np.empty_like(cluster), result.next_number
    for group in np.unique(cluster):
        cells = cluster == group
        number = now.cluster[cells][0]
        if not np.array_equal(cells, now.cluster == number):
            number, next_number = next_number, next_number + 1
        numbers[cells] = number
    result.describe()
    new = result.regrouped(nested(regions, numbers, result.hits), result.ignored)
    return described_again(new, range(result.next_number, next_number), keep_names=False)


def _warn_of_losses(old: ResultData, new: ResultData) -> None:
    since_last_recut = takewhile(lambda entry: entry.action != "recut", reversed(log.standing(old)))
    replaced = [entry.text for entry in since_last_recut if entry.action in ("merge", "split")][::-1]
    shown, still_shown = (set(one.shown_names.values()) for one in (old, new))
    hidden = ", ".join(map(repr, sorted(shown - still_shown)))
    if replaced:
        logger.warning(
            "\n  ".join(["The new clusters replace these edits (`edit OUT undo` goes back):", *replaced])
        )
    if hidden:
        logger.warning(
            "These names met others in one cluster, and return when a recut parts them: %s.", hidden
        )
