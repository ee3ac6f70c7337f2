"""One contiguous range of rows for each core. Ranges are 0-based and half-open, and may be empty."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import isqrt

import numpy as np

MERGED_AT_ONCE = 16

Range = tuple[int, int]


def pairs_in(start: int, stop: int, rows: int) -> int:
    """The pairs that rows start:stop own, when each row meets every later row."""
    return (stop - start) * (2 * rows - start - stop - 1) // 2


def ranges(rows: int, cores: int, partition: str) -> list[Range]:
    """Ranges for comparing each row with every later row: `balanced` gives them equal pairs."""
    if partition == "paper":
        return _equal_rows(rows, cores)
    total = pairs_in(0, rows, rows)

    def cut(core: int) -> int:
        def excess(row: int) -> int:
            return pairs_in(0, row, rows) * cores - total * core

        above = bisect_left(range(rows), 0, key=excess)
        return min(above, max(above - 1, 0), key=lambda row: abs(excess(row)))

    return list(pairwise([*map(cut, range(cores)), rows]))


def linear_ranges(
    rows: int, cores: int, partition: str, work: np.ndarray | None = None, at: np.ndarray | None = None
) -> list[Range]:
    """Ranges for work done once per row: `balanced` gives them equal work.

    `work` is a running total with rows + 1 entries, such as the offsets of the rows' tokens; or with one
    for each of the rows `at`, which are then the only places to cut. Without it, all rows cost the same.
    """
    if partition == "paper":
        return _equal_rows(rows, cores)
    if work is None or work[-1] == work[0]:
        return list(pairwise(rows * core // cores for core in range(cores + 1)))
    shares = np.linspace(work[0], work[-1], cores + 1)[:-1]
    cuts = np.searchsorted(work, shares)
    return list(pairwise([*(cuts if at is None else at[cuts]).tolist(), rows]))


def pieces(whole: Iterable[Range], most: int) -> list[Range]:
    """Each range cut into equal pieces of at most `most` rows. Empty ranges give none."""
    cut: list[Range] = []
    for start, stop in whole:
        if count := -((start - stop) // most):
            cut += pairwise(start + (stop - start) * piece // count for piece in range(count + 1))
    return cut


def by_piece(rows: np.ndarray, starts: Sequence[int]) -> Iterator[tuple[int, np.ndarray]]:
    """Each piece `starts[i]:starts[i + 1]` that holds some of the rows, and where in it they are."""
    cuts = np.searchsorted(rows, starts)
    for piece in np.flatnonzero(np.diff(cuts)).tolist():
        yield piece, rows[cuts[piece] : cuts[piece + 1]] - starts[piece]


def root_runs(parts: int) -> list[Range]:
    """Many parts are merged in two steps, so that no unit takes more than the root of their number.

    These are the runs of parts that the first step merges. Few parts need none.
    """
    return pieces([(0, parts)], isqrt(parts - 1) + 1) if parts > MERGED_AT_ONCE else []


def _equal_rows(rows: int, cores: int) -> list[Range]:
    """Niewiarowski's cut: floor(rows / cores) each, and the last core runs on to the end."""
    return list(pairwise([*(core * (rows // cores) for core in range(cores)), rows]))
