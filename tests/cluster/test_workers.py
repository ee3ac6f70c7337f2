"""Real workers on a real Redis, running scripted units."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, replace

import psutil
import pytest

import textcomb
from tests.cluster import toy
from tests.cluster.conftest import TOY_WORKER
from tests.cluster.faults import later
from tests.servers import PASSWORD, user, wait_for
from textcomb.execution.cluster import execute
from textcomb_workers import __version__
from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.ledger import Attempt, Ledger
from textcomb_workers.cluster.worker.folder import WorkerFolder
from textcomb_workers.cluster.worker.heartbeat import Heartbeat
from textcomb_workers.errors import Cancelled, InputError, JobFailed
from textcomb_workers.pipelines import PIPELINES


def test_each_unit_runs_once_and_only_results_are_left(served):
    rows = ["pass"] * 30
    job = served.submit(rows)
    assert served.total(job) == toy.total(rows)
    assert [len(served.attempts(job, row)) for row in range(30)] == [1] * 30
    assert served.redis.client.hkeys(f"textcomb:job:{job}:blobs") == [b"total"]
    assert len(served.redis.keys(f"textcomb:job:{job}:pack:*")) == 1
    assert all(served.redis.client.ttl(key) > 6 * 86_400 for key in served.redis.keys(f"*{job}*"))
    assert all(key.startswith("textcomb:") for key in served.redis.keys("*"))
    wait_for(lambda: not list(served.only_worker.folder.glob(f"*/blobs/{job}")))
    assert PASSWORD not in served.only_worker.output()


def test_execute_reports_the_phases_that_ran(served, tmp_path):
    events = []
    finished = execute(
        toy.request(["sleep 0.3", "sleep 0.1"], tmp_path), served.redis.url, None, events.append
    )
    assert list(finished.seconds) == ["read", "count", "pairs", "map"]
    assert finished.seconds["pairs"] >= 0.3
    assert [(stage.name, stage.units) for stage in finished.stages] == [("plan", 1), ("act", 2), ("add", 1)]
    assert 0.3 <= finished.stages[1].longest <= finished.stages[1].seconds - 0.099
    assert finished.job.cores == 2
    assert [event.phase for event in events if event.fraction == 1] == [
        "read",
        "submit",
        "count",
        "pairs",
        "map",
    ]


def test_bad_input_fails_the_job_at_once(served):
    job = served.submit(["refuse No row has terms."])
    with pytest.raises(InputError, match=r"^No row has terms\.$"):
        served.total(job)
    assert len(served.attempts(job, 0)) == 1


def test_a_poison_unit_fails_the_job_and_retry_goes_on_from_there(served):
    rows = ["pass", "pass", "pass", "raise out of cheese"]
    job = served.submit(rows)
    with pytest.raises(JobFailed, match=r"act \(row 4\) failed 3 times: ValueError: out of cheese"):
        served.total(job)
    assert len(served.attempts(job, 3)) == 3
    done, attempts = served.status(job).stages[1].done, [served.attempts(job, row) for row in range(3)]
    served.fix(job)
    served.ledger.control("retry", job)
    assert served.total(job) == toy.total(rows)
    assert sum(served.attempts(job, row) == attempts[row] for row in range(3)) == done >= 2


def test_a_client_with_other_stages_is_refused(served, monkeypatch):
    monkeypatch.setitem(PIPELINES, "toy", replace(toy.PIPELINE, stages=toy.PIPELINE.stages[::-1]))
    with pytest.raises(JobFailed, match="different builds"):
        served.total(served.submit(["pass"]))


def test_cancel_stops_a_running_unit_and_frees_its_slot(served):
    job = served.submit(["wait", "wait"])
    wait_for(lambda: served.attempts(job, 0) and served.attempts(job, 1))
    served.ledger.control("cancel", job)
    with pytest.raises(Cancelled):
        served.total(job)
    assert served.total(served.submit(["pass", "pass"])) == 1


def test_a_small_job_overtakes_a_huge_one(served):
    huge = served.submit(["sleep 0.3"] * 1000)
    wait_for(lambda: served.attempts(huge, 2))
    assert served.total(served.submit(["pass"] * 5)) == 30
    status = served.status(huge)
    assert (status.state, status.stage) == ("running", "act")
    assert status.seconds_left > 60
    served.ledger.control("delete", huge)
    wait_for(lambda: not served.redis.keys(f"*{huge}*"))


def test_a_unit_longer_than_its_lease_runs_once_even_through_a_warm_shutdown(cluster):
    leaving = cluster.worker("leaving")
    job = cluster.submit(["wait"])
    wait_for(lambda: cluster.attempts(job, 0))
    leaving.process.terminate()
    cluster.worker("joining")
    wait_for(lambda: cluster.status(job).stages[1].seconds > 8)
    cluster.fix(job)
    assert cluster.total(job) == 0
    assert len(cluster.attempts(job, 0)) == 1
    assert leaving.process.wait(120) == 0
    assert [worker.name.partition("@")[0] for worker in cluster.status(job).workers] == ["joining"]
    assert not list(leaving.folder.iterdir())


def test_a_unit_that_kills_its_process_fails_the_job(cluster):
    cluster.worker("worker", 4)
    job = cluster.submit(["die"])
    with pytest.raises(JobFailed, match=r"act \(row 1\) was lost 12 times: .* out of memory"):
        cluster.total(job)
    cluster.fix(job)
    cluster.ledger.control("retry", job)
    assert cluster.total(job) == 0


def test_a_frozen_process_loses_its_unit_to_its_sibling(cluster):
    cluster.worker("worker", 2)
    job = cluster.submit(["wait"])
    (frozen,) = wait_for(lambda: cluster.attempts(job, 0))
    os.kill(frozen, signal.SIGSTOP)
    wait_for(lambda: psutil.Process(frozen).status() == psutil.STATUS_STOPPED)
    cluster.fix(job)
    assert cluster.total(job) == 0
    assert cluster.status(job).reruns == 1


def test_a_full_redis_fails_the_job_and_spares_the_worker(make_cluster):
    cluster = make_cluster("--maxmemory", "30mb")
    worker = cluster.worker("worker")
    job = cluster.submit(["write 60000000"])
    with pytest.raises(JobFailed, match=r"is full\. Raise its maxmemory"):
        cluster.total(job)
    cluster.redis.client.config_set("maxmemory", "500mb")
    cluster.ledger.control("retry", job)
    assert cluster.total(job) == 0
    worker.check_alive()


def test_a_redis_too_full_for_a_message_fails_the_job_too(make_cluster):
    cluster = make_cluster()
    cluster.worker("worker")
    job = cluster.submit(["sleep 600"])
    cluster.ledger.control("cancel", job)
    cluster.redis.client.config_set("maxmemory", "1")
    cluster.ledger.control("retry", job)
    with pytest.raises(JobFailed, match=r"is full\. Raise its maxmemory"):
        cluster.total(job)


def test_a_worker_of_an_older_version_refuses_the_job(cluster):
    start = "import textcomb_workers as w; w.__version__ = '0.0.1'; from celery.__main__ import main; main()"
    other = cluster.worker("other", command=[sys.executable, "-c", start, *TOY_WORKER[3:]])
    job = cluster.submit(["pass", "pass"])
    with pytest.raises(JobFailed, match=f"version {__version__} and the workers run version 0.0.1"):
        cluster.total(job)
    assert f"Refusing job {job}" in other.output()
    assert not cluster.attempts(job, 0)
    cluster.worker("same")
    cluster.ledger.control("retry", job)
    assert cluster.total(job) == 1


def test_a_memory_error_fails_its_job_and_spares_the_worker(served):
    with pytest.raises(JobFailed, match=r"failed 3 times: it ran out of memory.* was on only@"):
        served.total(served.submit([f"allocate {1 << 60}"]))
    assert served.total(served.submit(["pass", "pass"])) == 1
    served.only_worker.check_alive()


def test_a_worker_with_a_full_disk_is_named_and_fails_no_job_beside_a_healthy_one(cluster, small_disk):
    disk = small_disk("full", "64k")
    cluster.worker("full", 4)
    with suppress(OSError):
        (disk / "filling").write_bytes(bytes(1 << 20))
    rows = ["sleep 0.05"] * 12
    job = cluster.submit(rows)
    with pytest.raises(JobFailed, match=rf"cannot write in {disk}.*No space left.* was on full@"):
        cluster.total(job)
    cluster.worker("healthy")
    cluster.ledger.control("retry", job)
    assert cluster.total(job) == toy.total(rows)
    assert not cluster.redis.keys("*binding*@*")


def test_a_worker_whose_processes_are_dead_offers_no_slots_and_fails_its_health_check(cluster):
    folder = WorkerFolder(cluster.folder)
    with subprocess.Popen(["true"]) as child:
        wait_for(lambda: psutil.Process(child.pid).status() == psutil.STATUS_ZOMBIE)
        heartbeat = Heartbeat(cluster.ledger, "stuck@here", folder, lambda: [child.pid], lambda _: True)
        job = cluster.submit(["pass"])
        heartbeat.start()
        status = wait_for(lambda: cluster.status(job).workers and cluster.status(job))
        heartbeat.end()
        heartbeat.join()
    assert status.slots == 0 and "stuck" in status.obstacle
    assert not (cluster.folder / "alive").exists()


def test_a_hung_process_is_killed_and_its_unit_sent_again(cluster, monkeypatch):
    monkeypatch.setattr("textcomb_workers.cluster.worker.heartbeat.HUNG_SECONDS", 0)
    job, sent, folder = cluster.submit(["pass"]), [], WorkerFolder(cluster.folder)
    with subprocess.Popen(["sleep", "600"]) as child:
        heartbeat = Heartbeat(cluster.ledger, "w", folder, lambda: [child.pid], lambda m: not sent.extend(m))
        heartbeat.start()
        attempt = Attempt(wait_for(lambda: sent)[0].unit, "token", "w")
        assert cluster.ledger.claim(attempt)
        (cluster.folder / "token.attempt").write_text(json.dumps(asdict(attempt) | {"pid": child.pid}))
        assert child.wait(120) == -signal.SIGKILL
        wait_for(lambda: cluster.status(job).reruns == 1)
        heartbeat.end()
        heartbeat.join()


def test_a_user_without_channels_or_info_runs_jobs(make_cluster):
    cluster = make_cluster(*user("few", "~textcomb:* resetchannels +@all -@dangerous"))
    url = cluster.redis.url_of("few")
    worker = cluster.worker("worker", url=url)
    assert execute(toy.request(["pass", "pass"], cluster.folder), url, None).blobs.load(toy.TOTAL) == 1
    assert textcomb.submit(["some text"], broker=url).status().rows == 1
    assert worker.output().count("no channels") == 1


def test_a_read_only_replica_is_waited_out_quietly(cluster):
    worker = cluster.worker("worker")
    job = cluster.submit(["wait", "pass"])
    wait_for(lambda: cluster.attempts(job, 0))
    cluster.redis.client.replicaof("127.0.0.1", cluster.redis.port)  # its own replica, so never in sync
    cluster.fix(job)
    with pytest.raises(textcomb.BrokerError, match=r"takes no work: it is a read-only replica\. [^:]*$"):
        Ledger(Broker(cluster.redis.url)).workers()
    with later(2, lambda: cluster.redis.client.replicaof("NO", "ONE")):
        assert cluster.total(job) == 1
    assert len(worker.output().splitlines()) < 50 and "Traceback" not in worker.output()
