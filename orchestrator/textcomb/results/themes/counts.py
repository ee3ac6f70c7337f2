"""The tags that count, and what the texts without one are about."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textcomb.results.data import ResultData
from textcomb.results.themes.tagging import THEMES, in_step, theme_numbers
from textcomb_workers.themes.data import CODE_FRAME

LEAST_UNTAGGED = 3  # texts of a cluster, for it to be worth a mention


class Untagged(NamedTuple):
    cluster: int
    name: str
    texts: int  # without a theme
    share: float  # of the cluster's


class Mentions(NamedTuple):
    """The tags, but for those of ignored clusters' texts. They are in the order of the rows."""

    names: list[str]  # of the themes, also those that found nothing
    row: np.ndarray
    theme: np.ndarray  # into `names`
    score: np.ndarray
    quote: pa.ChunkedArray
    counted: np.ndarray  # bool[rows]: the texts that shares are of: on the map or tagged, and not ignored

    @classmethod
    def of(cls, result: ResultData) -> "Mentions | None":
        if THEMES not in result.info:
            return None
        result = in_step(result)
        tags, frame, groups = result.large_tables[THEMES](), result.model.load(CODE_FRAME), result.groups()
        ignored = np.isin(groups, result.ignored)
        tags = tags.filter(~ignored[tags["row"].to_numpy()]) if result.ignored else tags
        rows, counted = tags["row"].to_numpy(), (groups >= 0) & ~ignored
        counted[rows] = True
        return cls(
            frame.names, rows, theme_numbers(tags, frame), tags["score"].to_numpy(), tags["quote"], counted
        )

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.theme, minlength=len(self.names))

    @property
    def per_row(self) -> np.ndarray:
        """How many themes each row has."""
        return np.bincount(self.row, minlength=len(self.counted))

    @property
    def untagged(self) -> np.ndarray:
        return np.flatnonzero(self.counted & (self.per_row == 0))

    def untagged_clusters(self, result: ResultData) -> list[Untagged]:
        """The clusters that the themes miss: first those with many such texts, and few others."""
        counts = np.bincount(result.groups()[self.untagged], minlength=len(result.sizes))
        shares, described = counts / np.maximum(result.sizes, 1), result.describe()
        order = np.argsort(-counts * shares, kind="stable").tolist()
        least = min(LEAST_UNTAGGED, max(counts.max(), 1))
        return [
            Untagged(n, described[n].name, int(counts[n]), shares[n]) for n in order if counts[n] >= least
        ]
