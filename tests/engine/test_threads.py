"""Parts, shuffles, spilling, timings and progress, on a toy pipeline."""

import mmap
import threading
from typing import NamedTuple

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from textcomb_workers.engine import spill
from textcomb_workers.engine.blobs import Blobs, Key, concatenated
from textcomb_workers.engine.job import Columns, Job
from textcomb_workers.engine.stage import Pipeline, Stage, per_shard, planned, single
from textcomb_workers.engine.threads import one_blas_thread, run_stages
from textcomb_workers.errors import JobFailed
from textcomb_workers.settings import Settings

JOB = Job("run", Settings(), Columns(("text",)), (0, 3, 3, 10, 12), 2)


class Ragged(NamedTuple):
    indptr: np.ndarray
    values: np.ndarray
    name: str


class Numbers(NamedTuple):
    values: np.ndarray


RAGGED, DEALT, GOT = Key("ragged", Ragged), Key("dealt", Numbers), Key("got", Numbers)


def ragged(rows):
    values = np.repeat(rows, rows)
    return Ragged(np.append(0, np.cumsum(rows)), np.array([values, -values]).T, "all")


def start(unit):
    unit.join(RAGGED, unit.job.shards)
    unit.plan("gather", ["a", "b", "c"])


def deal(unit):
    rows = np.arange(*unit.job.shard_starts[unit.index : unit.index + 2])
    unit.save(RAGGED[unit.index], ragged(rows))
    unit.send(DEALT, Numbers(rows), rows % 3, 3)


def gather(unit):
    assert len(unit.load(RAGGED).indptr) == 13
    unit.save(GOT[unit.index], concatenated(unit.receive(DEALT, unit.job.shards)))


def run(report=lambda phase, share: None):
    stages = (
        Stage("start", "toy", start, single, ()),
        Stage("deal", "toy", deal, per_shard, ()),
        Stage("skipped", "toy", gather, planned, (), work=18),
        Stage("gather", "toy", gather, planned, (RAGGED, DEALT), work=18),
    )
    blobs = Blobs()
    return blobs, run_stages(Pipeline(stages, (RAGGED, GOT)), JOB, blobs, 2, report)


@pytest.mark.parametrize("budget", [0, 300, 1 << 20])
def test_parts_join_and_records_are_dealt_in_order(monkeypatch, budget):
    monkeypatch.setattr(spill, "MEMORY_BYTES", budget)
    monkeypatch.setattr(spill, "FILE_BYTES", 256)
    blobs, _ = run()
    assert sorted(blobs) == ["got/0", "got/1", "got/2", "ragged"]
    assert all(map(np.array_equal, blobs.load(RAGGED), ragged(np.arange(12))))
    assert [got.values.tolist() for got in blobs.load_all(GOT)] == [list(range(at, 12, 3)) for at in range(3)]


def test_blobs_past_the_budget_are_mapped_until_room_is_freed():
    store, blob = spill.Spill(1000), {"value": np.arange(100)}
    assert store.keep("a/0", blob) is blob
    spilled = store.keep("b/0", blob)["value"]
    assert isinstance(spilled.base.base.obj, mmap.mmap)
    assert np.array_equal(spilled, blob["value"])
    store.keep_only({"b"})
    assert store.keep("b/1", blob) is blob


def test_a_full_disk_names_the_folder_and_the_remedy(monkeypatch):
    def full(**_):
        return open("/dev/full", "r+b", buffering=0)  # noqa: PTH123

    monkeypatch.setattr(spill.tempfile, "TemporaryFile", full)
    with pytest.raises(JobFailed, match=r"cannot take the rest.*TMPDIR"):
        spill.Spill(0).keep("a", {"value": np.arange(9)})


def test_each_stage_that_ran_is_timed_and_progress_follows_the_work():
    shares = []
    _, timings = run(lambda phase, share: shares.append(share))
    assert [stage[:2] for stage in timings.stages] == [("start", 1), ("deal", 4), ("gather", 3)]
    assert all(0 < stage.longest <= stage.seconds for stage in timings.stages)
    assert shares[-5:] == pytest.approx([0.1, 0.4, 0.7, 0.99, 1])


def test_overlapping_jobs_keep_blas_on_one_thread_until_the_last_ends():
    def blas_threads():
        return [library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"]

    before, entered, leave = blas_threads(), threading.Event(), threading.Event()

    def other_job():
        with one_blas_thread():
            entered.set()
            leave.wait()

    other = threading.Thread(target=other_job)
    with one_blas_thread():
        other.start()
        entered.wait()
    during = blas_threads()
    leave.set()
    other.join()
    assert (set(during), blas_threads()) == ({1}, before)
