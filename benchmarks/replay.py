"""Records each unit of a run, and replays the units on more machines than there are.

`python -m benchmarks.replay FILE ARGUMENT...` runs textcomb with these arguments, and writes the record.
"""

import heapq
import json
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from textcomb_workers.engine import threads

LINK_BYTES_PER_SECOND = 1.25e9  # assumed: each machine has 10 Gbit/s to a store that keeps up with them all
UNIT_SECONDS = 0.005  # assumed: claiming and committing a unit
BLOB_SECONDS = 0.001  # assumed: each blob that is saved or fetched
SQUARE_STAGES = ("thresholds", "sweep", "merge")  # their work grows with the square of the rows


class Recorded(NamedTuple):
    """A unit that ran."""

    stage: str
    seconds: float
    loaded: dict[str, int]  # bytes, by blob
    saved: dict[str, int]


class Replayed(NamedTuple):
    seconds: float
    machine_bytes: int  # to and from the busiest machine
    store_bytes: int


def _size(fields) -> int:
    return sum(getattr(value, "nbytes", 0) for value in fields.values())


def record(path: Path, arguments: list[str]) -> None:
    from textcomb.cli import main

    units, run = [], threads._Store.run

    def recording(store, unit):
        loaded, saved, fetch, compute = {}, {}, unit.fetch, unit.run

        def fetching(names):
            for name, fields in zip(names, fetch(names), strict=True):
                loaded[name] = _size(fields)
                yield fields

        def computing():
            saved.update((name, _size(fields)) for name, fields in compute().saved.items())

        unit.fetch, unit.run = fetching, computing
        plans, seconds = run(store, unit)
        del unit.fetch, unit.run
        units.append(Recorded(unit.stage.name, seconds, loaded, saved))
        return plans, seconds

    threads._Store.run, sys.argv[1:] = recording, arguments
    try:
        main()
    finally:
        path.write_text(json.dumps(units))


def read_record(path: Path) -> list[Recorded]:
    return [Recorded(*unit) for unit in json.loads(path.read_text())]


def replay(units: list[Recorded], machines: int, cores_each: int) -> Replayed:
    """Each unit goes to the first free core, and a stage starts when the one before has ended.

    A machine fetches each blob once. No transfer overlaps with any work, which errs on the slow side.
    """
    seconds, moved, held = 0.0, Counter(), [set() for _ in range(machines)]
    for _, stage in groupby(units, key=lambda unit: unit.stage):
        cores, traffic = [(0.0, core) for core in range(machines * cores_each)], Counter()
        for unit in sorted(stage, key=lambda unit: unit.stage != "sweep" or -unit.seconds):  # longest first
            free, core = cores[0]
            machine = core // cores_each
            fetched = unit.loaded.keys() - held[machine]
            held[machine] |= fetched
            traffic[machine] += sum(unit.loaded[name] for name in fetched) + sum(unit.saved.values())
            spent = unit.seconds + UNIT_SECONDS + BLOB_SECONDS * (len(fetched) + len(unit.saved))
            heapq.heapreplace(cores, (free + spent, core))
        seconds += max(cores)[0] + max(traffic.values()) / LINK_BYTES_PER_SECOND
        moved += traffic
    return Replayed(seconds, max(moved.values()), moved.total())


def enlarged(units: list[Recorded], times: int) -> list[Recorded]:
    """The units of a job with so many times the rows, if it is swept. A lone unit grows; others multiply."""
    larger = []
    for name, stage in groupby(units, key=lambda unit: unit.stage):
        stage = list(stage)
        readers = Counter(blob for unit in stage for blob in unit.loaded)
        growth = times if name in SQUARE_STAGES or len(stage) == 1 else 1
        for unit in stage:
            for copy in range(times if len(stage) > 1 else 1):
                own = {blob for blob in unit.loaded if readers[blob] == 1 < len(stage)}
                loaded = {f"{blob}#{copy}": unit.loaded[blob] for blob in own}
                loaded |= {blob: size * times for blob, size in unit.loaded.items() if blob not in own}
                saved = {blob: size * (1 if len(stage) > 1 else times) for blob, size in unit.saved.items()}
                larger.append(Recorded(name, unit.seconds * growth, loaded, saved))
    return larger


if __name__ == "__main__":
    record(Path(sys.argv[1]), sys.argv[2:])
