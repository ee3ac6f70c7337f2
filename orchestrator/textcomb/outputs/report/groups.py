"""The groups that the page and the picture show, at each level of the map."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from textcomb.results import naming, tables
from textcomb.results.data import Level, ResultData
from textcomb_workers.map.data import PLACEMENT
from textcomb_workers.text.cleaning.data import templates_of
from textcomb_workers.weights.data import TERMS

CELLS_TO_DESCRIBE = 4  # for each of the finest groups; with fewer, a cell's terms would repeat its group's


@dataclass(frozen=True)
class Groups:
    """One level. A number that edits have put out of use has no rows."""

    of_cell: np.ndarray  # int[cells]
    sizes: np.ndarray  # int[groups], in rows
    ignored: np.ndarray  # bool[groups]: whether it lies in clusters that the user keeps out of the counts
    described: list[naming.Description]

    @classmethod
    def of(cls, result: ResultData, of_cell: np.ndarray, described: list[naming.Description]) -> "Groups":
        """A group that is only partly ignored counts the rest of its rows."""
        counted = ~np.isin(result.regions(), result.ignored)
        whole, sizes = (np.bincount(of_cell, result.hits * kept, len(described)) for kept in (1, counted))
        ignored = (sizes == 0) & (np.bincount(of_cell, ~counted, len(described)) > 0)
        return cls(of_cell, np.where(ignored, whole, sizes).astype(np.int64), ignored, described)

    def of_rows(self, cells: np.ndarray) -> np.ndarray:
        """The groups of rows that lie in these cells; -1 for a row that is not on the map."""
        return tables.groups_of(cells, self.of_cell)


def groups_at(result: ResultData, level: Level) -> Groups:
    return Groups.of(result, result.regions(level), result.describe(level))


def all_levels(result: ResultData) -> dict[str, Groups]:
    """Coarsest first, without a level that adds nothing. The last is "cell", where each cell is a group."""
    clusters, levels = result.regions(), {}
    with ThreadPoolExecutor() as pool:
        for level in ("broad", "cluster", "fine"):
            regions = result.regions(level)
            if level == "cluster" or (regions.any() and (regions != clusters).any()):
                levels[level], finest = pool.submit(groups_at, result, level), regions
        cells = _cells(result, len(clusters) >= CELLS_TO_DESCRIBE * (finest.max() + 1))
    return {level: groups.result() for level, groups in levels.items()} | {"cell": cells}


def cells_of_rows(result: ResultData) -> np.ndarray:
    return result.model.load(PLACEMENT).cell


def _cells(result: ResultData, with_terms: bool) -> Groups:
    count = len(result.hits)
    described = [naming.Description("", [], [])] * count
    if with_terms:
        corpus, language = (result.texts, result.tfidf, result.model.load(TERMS)), result.info["language"]
        templates = templates_of(result.model, result.settings)
        found = naming.key_terms(*corpus, cells_of_rows(result), count, result.settings, language, templates)
        described = [naming.Description("", words, []) for words in found]
    return Groups.of(result, np.arange(count), described)
