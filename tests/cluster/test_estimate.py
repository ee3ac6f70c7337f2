"""The time left, at each moment of a real run, against the time that the rest then took."""

import time

import pytest

from benchmarks.timing import corpus
from textcomb.execution.embedded import execute
from textcomb.execution.options import prepare
from textcomb_workers.cluster.estimate import Estimate, StageStatus
from textcomb_workers.engine import threads
from textcomb_workers.forecast import sizes
from textcomb_workers.pipelines import PIPELINES
from textcomb_workers.warmup import warm_up

CORES, RUNS = 4, 4


def timed_units(texts, monkeypatch):
    """The job, and its units in turn, with the least CPU time of a few runs: noise only adds to it."""
    units, run = [], threads._Store.run

    def timed(store, unit):
        started, outcome = time.thread_time(), run(store, unit)
        units.append((unit, time.thread_time() - started))
        return outcome

    warm_up()
    monkeypatch.setattr(threads._Store, "run", timed)
    job, *_ = [execute(prepare(texts), 1, CORES).job for _ in range(RUNS)]
    count = len(units) // RUNS
    return job, [(units[at][0], min(seconds for _, seconds in units[at::count])) for at in range(count)]


def moments(job, units):
    """Halfway through each unit: the estimate, and the seconds gone."""
    stages, size = PIPELINES["run"].stages, sizes(job.rows, job.text_bytes, "words", None)
    counts, spent = {s.name: len(s.units(job)) for s in stages}, {s.name: [] for s in stages}
    for unit, seconds in units:
        known, position = [], list(spent).index(unit.stage.name)
        for stage, own in zip(stages, spent.values(), strict=True):
            times = sum(own) + seconds / 2 * (stage.name == unit.stage.name), sum(own), 0
            weights = stage.work, stage.falling
            known.append(StageStatus(stage.name, stage.phase, counts[stage.name], len(own), *times, *weights))
        yield Estimate(known, position, size, CORES), sum(stage.seconds for stage in known)
        counts |= {name: len(labels) for name, labels in unit.plans.items()}
        spent[unit.stage.name].append(seconds)


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(("name", "rows"), [("messages", 250_000), ("arxiv", 40_000)])
def test_the_time_left_is_within_30_percent(monkeypatch, name, rows):
    job, units = timed_units([row["text"] for row in corpus(name, rows)], monkeypatch)
    whole = sum(seconds for _, seconds in units)
    checked = [(estimate, gone) for estimate, gone in moments(job, units) if 0.1 < gone / whole < 0.7]
    assert len(checked) > 10
    for estimate, gone in checked:
        assert estimate.seconds_left(1) == pytest.approx(whole - gone, rel=0.3)


def test_the_pairs_progress_follows_their_time_whichever_method_is_skipped():
    pairs = [stage for stage in PIPELINES["run"].stages if stage.phase == "pairs"]

    def share(**counts):
        units = {stage.name: (1, 1) for stage in pairs if stage.work <= 5} | counts
        known = [
            StageStatus(s.name, "pairs", *units.get(s.name, (0, 0)), 0, 0, 0, s.work, s.falling)
            for s in pairs
        ]
        return Estimate(known, 0, sizes(10**7, 10**9, "words", None), 2).shares["pairs"]

    assert share() < 0.05
    assert share(index=(9, 9), search=(600, 300)) == pytest.approx(0.5, abs=0.05)
    assert share(thresholds=(9, 9), sweep=(600, 300), merge=(8, 0)) == pytest.approx(0.75, abs=0.05)
