"""Jobs that releases left in Redis must go on opening. Never rewrite an archive; add one for a new format.

Each holds the commands that restore four jobs on tickets.csv, with their bytes as Latin-1: a finished `run
--clusters 4 --label-column topic --all-pairs 0.6`, a `correct`, a `duplicates`, and that `run` again, queued.
Beside them are the tables that the release itself wrote.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

import textcomb
from textcomb_workers.cluster.keys import BLOBS, job_key
from textcomb_workers.cluster.ledger import Attempt, Worker
from textcomb_workers.cluster.store.in_redis import RedisStore
from textcomb_workers.cluster.worker.upgrade import take_over
from textcomb_workers.engine.blobs import from_fields


def restore(server, folder, version):
    """Returns the ids of the four jobs."""
    shutil.unpack_archive(Path(__file__).with_name(f"format-{version}.zip"), folder)
    for words in json.loads((folder / "commands.json").read_text()):
        server.client.execute_command(words[0], *(word.encode("latin-1") for word in words[1:]))
    return [job.id for job in textcomb.jobs(server.url)][:4]


@pytest.mark.parametrize("version", [1])
def test_a_released_job_opens_whole(version, cluster, command, tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTCOMB_BROKER", cluster.redis.url)
    run, correct, duplicates, queued = restore(cluster.redis, tmp_path, version)
    assert "done" in command("status", run).out and "queued" in command("status", queued).out
    assert command("fetch", run, "-o", tmp_path / "out").code == 0
    result = textcomb.load(tmp_path / "out")
    for name in ("documents", "neighbours", "pairs"):
        released = pq.read_table(tmp_path / f"{name}.parquet")
        assert getattr(result, name).select(released.column_names).to_pylist() == released.to_pylist()
    assert result.assign(result.texts)["cluster"] == result.documents["cluster"]
    for kind, job in {"correct": correct, "duplicates": duplicates}.items():
        assert command("fetch", job, "-o", tmp_path / "out.csv", "--overwrite").code == 0
        assert (tmp_path / "out.csv").read_bytes() == (tmp_path / f"{kind}.csv").read_bytes()


def test_a_job_that_an_older_version_began_starts_again_and_its_old_attempts_are_refused(cluster):
    vectors = np.eye(3, dtype=np.float32)
    job = textcomb.submit(["one text", "two texts", "more"], broker=cluster.redis.url, embeddings=vectors).id
    (message,) = cluster.ledger.heartbeat("old", Worker("old", 1), []).messages
    old = Attempt(message.unit, "token", "old")
    assert cluster.ledger.claim(old)
    client, blobs = cluster.redis.client, job_key(job, BLOBS)
    client.hset(job_key(job), mapping={"version": "0.1.0", "format": 1})
    client.hset(blobs, "embeddings/0", client.hget(blobs, "embeddings/0").replace(b'"value"', b'"vectors"'))
    take_over(cluster.ledger, job, "0.1.0")
    status = cluster.status(job)
    assert (status.state, status.version, status.progress) == ("queued", textcomb.__version__, 0)
    assert cluster.ledger.heartbeat("old", Worker("old", 1), [old]).unwanted == ["token"]
    store = RedisStore(cluster.broker, job)
    stored = store.read("embeddings/0", store.find("embeddings/0")[0])
    np.testing.assert_array_equal(from_fields(np.ndarray, stored), vectors)
