"""Finds the rows that have equal hashes, with no unit holding them all.

Each range of rows deals its hashes out to buckets, by value. Each bucket is a unit, which tells every range
which of its rows are copies.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from textcomb_workers.engine.blobs import Key, concatenated
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Stage, Unit
from textcomb_workers.numerics.hashing import bucket_of
from textcomb_workers.numerics.keys import first_equal

BUCKET_ROWS = 1_000_000


class Hashed(NamedTuple):
    rows: np.ndarray  # int32, ascending
    hashes: np.ndarray  # uint64[rows, width]


class Copies(NamedTuple):
    rows: np.ndarray  # int32
    originals: np.ndarray  # int32: the first row with the same hash


def bucket_labels(count: int) -> list[str]:
    return [f"hashes, part {bucket + 1} of {count}" for bucket in range(count)]


def _buckets(job: Job) -> int:
    return -(-job.rows // BUCKET_ROWS)


class CopyFinder:
    def __init__(self, name: str, phase: str, ranges: Callable[[Unit], int], *reads: Key) -> None:
        """`ranges` counts the units that send hashes, and may load `reads`."""
        self.hashes, self.copies = Key(f"{name}_hashes", Hashed), Key(f"{name}_copies", Copies)
        self._ranges = ranges
        self.stage = Stage(
            f"equal {name}",
            phase,
            self._compare,
            lambda job: bucket_labels(_buckets(job)),
            (self.hashes, *reads),
        )

    def send(self, unit: Unit, rows: np.ndarray, hashes: np.ndarray) -> None:
        buckets = _buckets(unit.job)
        unit.send(
            self.hashes, Hashed(rows.astype(np.int32), hashes), bucket_of(hashes[:, 0], buckets), buckets
        )

    def receive(self, unit: Unit) -> Copies:
        """The copies in the range that has this unit's number."""
        return concatenated(unit.receive(self.copies, _buckets(unit.job)))

    def _compare(self, unit: Unit) -> None:
        received = unit.receive(self.hashes, self._ranges(unit))
        rows, hashes = concatenated(received)
        originals = rows[first_equal(hashes)]
        copies = np.flatnonzero(originals != rows)
        senders = np.searchsorted(np.cumsum([len(part.rows) for part in received]), copies, "right")
        unit.send(self.copies, Copies(rows[copies], originals[copies]), senders, len(received))
