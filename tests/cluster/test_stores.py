"""Jobs whose blobs are in a shared folder or in S3: what goes wrong there, and what is left afterwards."""

import os
import signal
import subprocess
import time

import pytest

import textcomb
from tests.cluster import toy
from tests.cluster.faults import later
from tests.cluster.test_ledger import BATCH, streamed
from tests.conftest import TICKETS
from tests.servers import S3_KEY, S3_SECRET, free_port, wait_for
from textcomb.execution.cluster.upload import upload
from textcomb_workers.cluster.keys import UPLOAD, job_key
from textcomb_workers.cluster.ledger import Attempt, Worker
from textcomb_workers.cluster.status import read_record
from textcomb_workers.cluster.store import locations
from textcomb_workers.cluster.store.base import Draft
from textcomb_workers.cluster.store.choice import open_store
from textcomb_workers.cluster.store.locations import StoreError, locate
from textcomb_workers.cluster.sweep import FOREIGN_SECONDS, sweep
from textcomb_workers.errors import BrokerError, JobFailed


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    """The URL of an empty store."""
    if request.param == "folder":
        return str(tmp_path / "store")
    return request.getfixturevalue("s3").url.replace("/jobs", f"/{tmp_path.name}")


def contents(store):
    location = locate(store)
    return sorted(entry.path.removeprefix(f"{location.root}/") for entry in location.entries(recursive=True))


def families(store):
    return {path.split("/")[1] for path in contents(store) if path.count("/") == 2}


def test_a_job_larger_than_redis_runs_and_the_workers_clear_up_after_it(make_cluster, store, command):
    cluster = make_cluster("--maxmemory", "8mb")
    worker = cluster.worker("worker", TEXTCOMB_STORE=store)
    rows = ["write 20000000", "pass", "pass"]
    job = cluster.submit(rows, store=store)
    assert cluster.total(job, store) == toy.total(rows)
    assert cluster.total(cluster.submit(rows[1:])) == 1  # a job without a store stays in Redis
    wait_for(lambda: families(store) == {"total"}, interval=0.2)
    shown = [command(*words, "--broker", cluster.redis.url) for words in (["status", job], ["delete", job])]
    assert locate(store).address in shown[0].out and "A worker will clear" in shown[1].err
    wait_for(lambda: not contents(store), interval=0.2)
    assert not any(secret in worker.output() + str(shown) for secret in (S3_KEY, S3_SECRET))


def test_deleted_expired_and_abandoned_jobs_leave_nothing_with_no_worker(cluster, store, tmp_path):
    deleted, expired = (
        cluster.submit(["pass"], store=store),
        cluster.submit(["pass"], store=store, keep_days=1e-9),
    )
    assert S3_SECRET not in str(read_record(cluster.broker, deleted))
    cluster.ledger.control("cancel", expired)

    def batches():
        yield from [BATCH] * 3
        textcomb.attach(deleted, cluster.redis.url, store).delete()
        (uploading,) = {path.partition("/")[0] for path in contents(store)}  # a sweep spares it
        cluster.redis.client.delete(
            job_key(uploading[-10:], UPLOAD)
        )  # as after a killed client's ten minutes
        sweep(cluster.ledger, locate(store))
        yield BATCH

    with pytest.raises(BrokerError, match=r"[Ss]ubmit the job again"):
        upload(cluster.ledger, streamed(tmp_path, batches()), store=store)
    assert contents(store) == []
    assert cluster.redis.keys("textcomb:job:*") == []


def test_a_late_attempt_leaves_nothing_and_a_repeated_commit_loses_nothing(cluster, store):
    job = cluster.submit(["pass"], store=store)
    (message,) = cluster.ledger.heartbeat("id", Worker("tester", 1), []).messages
    opened = open_store(cluster.broker, job, read_record(cluster.broker, job), store, 0)
    first, late = Draft(opened), Draft(opened)
    for draft in (first, late):
        draft.put({"script": {"by": draft.token}})
    for draft in (first, first, late):
        cluster.ledger.commit(Attempt(message.unit, draft.token, "tester"), draft, {"act": ["a"]}, 0)
    assert opened.read("script", opened.find("script")[0]) == {"by": first.token}
    assert late.token not in str(contents(store))


def test_a_sweep_spares_other_files_and_another_clusters_jobs_until_they_are_long_overdue(
    make_cluster, tmp_path
):
    ours, theirs, store = make_cluster(), make_cluster(), tmp_path / "store"
    job = theirs.submit(["pass"], store=str(store), keep_days=10)
    (store / "textcomb-notes").mkdir()
    (store / "notes.txt").touch()
    ours.submit(["pass"], store=str(store))
    for days, kept in ((9, True), (11, False)):
        for path in store.rglob("*"):
            os.utime(path, (0, time.time() - FOREIGN_SECONDS - days * 86_400))
        sweep(ours.ledger, locate(store))
        assert any(store.glob(f"*{job}")) == kept
    assert len(list(store.iterdir())) == 3


def test_a_redis_restored_from_a_backup_spares_the_originals_later_jobs(make_cluster, tmp_path):
    original, restored, store = make_cluster(), make_cluster(), tmp_path / "store"
    original.submit(["pass"], store=str(store))
    for key in original.redis.keys("*"):
        restored.redis.client.restore(key, 0, original.redis.client.dump(key))
    original.submit(["pass"], store=str(store))
    sweep(restored.ledger, locate(store))
    assert len(list(store.iterdir())) == 2


def test_a_worker_without_the_jobs_store_is_named_and_fails_no_job_beside_one_that_has_it(cluster, tmp_path):
    store, rows = str(tmp_path / "store"), ["pass"] * 6
    cluster.worker("wrong", 2, TEXTCOMB_STORE=tmp_path / "other")
    job = cluster.submit(rows, store=store)
    with pytest.raises(JobFailed, match=f"store {store}, and is not in {tmp_path}/other.* was on wrong@"):
        cluster.total(job, store)
    with pytest.raises(StoreError, match="none was given here"):
        cluster.total(job)
    (tmp_path / "mounted").symlink_to(store)
    cluster.worker("right", TEXTCOMB_STORE=tmp_path / "mounted")
    cluster.ledger.control("retry", job)
    assert cluster.total(job, store) == toy.total(rows)


def test_a_full_store_fails_the_job_and_retry_goes_on(cluster, small_disk):
    store = str(small_disk("store", "4m"))
    cluster.worker("worker", TEXTCOMB_STORE=store)
    job = cluster.submit(["pass", "write 6000000"], store=store)
    with pytest.raises(JobFailed, match=rf"The store {store} failed \(No space left on device\). It is full"):
        cluster.total(job, store)
    assert sum(path.startswith("textcomb") and "/part/" in path for path in contents(store)) == 1
    subprocess.run(["mount", "-o", "remount,size=16m", store], check=True)
    cluster.ledger.control("retry", job)
    assert cluster.total(job, store) == 1
    assert len(cluster.attempts(job, 0)) == 1


def test_a_stalled_request_is_made_again(s3, monkeypatch, caplog):
    monkeypatch.setattr(locations, "STALLED_SECONDS", 1)
    location = locate(s3.url, outage_seconds=120)
    s3.signal(signal.SIGSTOP)
    try:
        with pytest.raises(StoreError, match="Check that it is running"):
            locate(s3.url).exists("slow")
    finally:
        with later(2.5, lambda: s3.signal(signal.SIGCONT)):
            location.write("slow", [memoryview(b"in "), memoryview(b"time")])
    assert location.read("slow", 0, 7).tobytes() == b"in time"


@pytest.mark.parametrize(
    ("old", "new", "remedy"),
    [
        (S3_SECRET, f"{S3_SECRET}x", "AWS_SECRET_ACCESS_KEY"),
        (S3_KEY, f"{S3_KEY}x", "AWS_ACCESS_KEY_ID"),
        ("@bucket", "@absent", "Create the bucket"),
        ("ENDPOINT", "UNUSED", "Check that it is running"),
        ("region", "regoin", "Its options are"),
        ("@bucket", "/bucket", "must be a URL"),
        ("s3://", "gs://", "must be a folder"),
        ("s3://", '"s3://', "must be a folder"),
    ],
    ids=["secret", "key", "bucket", "unreachable", "option", "malformed", "scheme", "quoted"],
)
def test_a_bad_store_gets_one_message_without_its_keys(cluster, s3, command, old, new, remedy):
    url = s3.url.replace(
        old.replace("ENDPOINT", s3.endpoint), new.replace("UNUSED", f"127.0.0.1:{free_port()}")
    )
    refused = command("submit", TICKETS, "--broker", cluster.redis.url, "--store", url)
    (message,) = refused.err.splitlines()
    assert refused.code == 2 and remedy in message
    assert S3_SECRET not in message and S3_KEY not in message
    assert cluster.redis.keys("textcomb:job*") == []


def test_a_worker_does_not_start_with_a_store_that_it_cannot_list(cluster, s3, command):
    refused = command("worker", "--broker", cluster.redis.url, "--store", s3.url.replace(S3_SECRET, "wrong"))
    assert refused.code == 2 and "AWS_SECRET_ACCESS_KEY" in refused.err


def test_the_endpoint_region_and_keys_may_come_from_the_usual_variables(cluster, s3, monkeypatch):
    variables = {"AWS_ACCESS_KEY_ID": S3_KEY, "AWS_SECRET_ACCESS_KEY": S3_SECRET, "AWS_REGION": "us-east-1"}
    variables |= {"AWS_ENDPOINT_URL_S3": f"http://{s3.endpoint}", "TEXTCOMB_STORE": "s3://bucket"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    job = textcomb.submit(["some text"], broker=cluster.redis.url)
    assert job.status().store == f"s3://bucket at http://{s3.endpoint}"
    assert any(s3.data.glob(f"bucket/*{job.id}"))
    job.delete()
    assert not any(s3.data.glob(f"bucket/*{job.id}*"))


def test_a_record_cannot_lead_out_of_the_store(cluster, tmp_path):
    record = read_record(cluster.broker, cluster.submit(["pass"], store=str(tmp_path / "store")))
    with pytest.raises(StoreError, match="damaged"):
        open_store(cluster.broker, "/../..", record, str(tmp_path / "store"), 0)


def test_a_misplaced_store_is_not_echoed(command):
    refused = command("run", TICKETS, f"s3://{S3_KEY}:{S3_SECRET}@bucket", "-o", "unwritten")
    assert refused.code == 2 and "--store" in refused.err and S3_SECRET not in refused.err


def test_a_doubled_slash_in_a_prefix_is_one(s3):
    assert locate(s3.url.replace("/jobs", "//none//yet")).entries() == []


@pytest.mark.parametrize(("mode", "made"), [(0o1777, 0o700), (0o3770, 0o2770), (0o770, 0o770)])
def test_a_jobs_folders_are_as_open_as_the_store_unless_that_is_public(cluster, tmp_path, mode, made):
    (store := tmp_path / "store").mkdir()
    store.chmod(mode)
    cluster.submit(["pass"], store=str(store))
    assert {path.stat().st_mode & 0o7777 for path in store.rglob("*") if path.is_dir()} == {made}
