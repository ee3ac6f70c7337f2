"""The real pipelines give the embedded run's tables on workers, whatever happens to them."""

import json
from contextlib import ExitStack

import numpy as np
import pyarrow.parquet as pq
import pytest

import textcomb
from tests.cluster.faults import (
    FAULTS,
    STORE_FAULTS,
    Rig,
    failover,
    frozen_worker,
    killed_child,
    tables,
    write_corpus,
)
from tests.cluster.test_formats import restore
from tests.conftest import TICKETS
from tests.servers import PASSWORD, S3_KEY, S3_SECRET
from textcomb_workers.cluster.keys import UNFINISHED


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rig")
    with ExitStack() as stack:
        yield Rig(stack, folder, write_corpus(folder / "corpus.csv", 4000), seed=0)


@pytest.mark.parametrize("in_s3", [False, True])
def test_submit_then_fetch_writes_the_folder_of_an_embedded_run(rig, command, tmp_path, monkeypatch, in_s3):
    monkeypatch.setenv("TEXTCOMB_STORE", rig.s3.url * in_s3)
    monkeypatch.setenv("TEXTCOMB_BROKER", rig.redis.url)
    job = command("submit", rig.corpus).out.strip()
    fetched = command("fetch", job, "-o", tmp_path / "out")
    assert fetched.code == 0, fetched.err
    assert tables(textcomb.load(tmp_path / "out")) == rig.expected
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*.*") if path.is_file())
    assert PASSWORD.encode() not in written and S3_SECRET.encode() not in written
    status = json.loads(command("status", job, "--json").out)
    assert (status["state"], status["progress"], len(status["workers"])) == ("done", 1, 2)
    stages = textcomb.load(tmp_path / "out").info["stages"]
    assert [stage["name"] for stage in stages] == [
        stage["name"] for stage in status["stages"] if stage["units"]
    ]
    assert all(0 <= stage["longest"] <= stage["seconds"] for stage in stages)
    assert bool(rig.s3.leftovers()) == in_s3
    assert command("delete", job).code == 0 and not rig.s3.leftovers()


@pytest.mark.parametrize(
    "options",
    [
        {"partition": "paper", "measure": "jaccard", "all_pairs": 0.5},
        {"fuzzy": 0.75},
        {"terms": "chars"},
        {"recipe": "v3"},
        {"embeddings": np.random.default_rng(0).normal(size=(300, 8))},
    ],
    ids=lambda options: next(iter(options)),
)
def test_options_give_the_same_tables(rig, options):
    on_workers = textcomb.run(TICKETS, broker=rig.redis.url, **options)
    assert tables(on_workers) == tables(textcomb.run(TICKETS, **options))


@pytest.mark.parametrize("work", ["correct", "duplicates"])
def test_the_other_kinds_of_job_give_the_same_table(rig, work, command, tmp_path):
    expected = getattr(textcomb, work)(TICKETS)
    assert getattr(textcomb, work)(TICKETS, broker=rig.redis.url) == expected
    fetch = ("fetch", textcomb.jobs(rig.redis.url)[-1].id, "-o", tmp_path / "table.parquet")
    assert [command(*fetch, "--broker", rig.redis.url).code for _ in range(2)] == [
        0,
        2,
    ]  # it replaces no file
    assert pq.read_table(tmp_path / "table.parquet").to_pylist() == expected.to_pylist()


def test_assign_gives_the_same_table(rig):
    result = textcomb.run(TICKETS)
    assert result.assign(rig.corpus, broker=rig.redis.url, store=rig.s3.url) == result.assign(rig.corpus)


def test_update_gives_the_same_tables(rig):
    result = textcomb.run(TICKETS, all_pairs=0.8)
    here, there = (result.update(rig.corpus, broker=broker) for broker in (None, rig.redis.url))
    assert tables(there) == tables(here) and len(here.clusters) > len(result.clusters)


@pytest.mark.parametrize("themes", [None, {"money": "refund, charged", "access": "password, log in"}])
def test_tag_gives_the_same_tags(rig, themes):
    result = textcomb.run(TICKETS)
    here, there = (result.tag(themes, broker=broker) for broker in (None, rig.redis.url))
    assert len(here.themes) and there.themes == here.themes
    assert there.assign(rig.corpus, broker=rig.redis.url) == here.assign(rig.corpus)


def test_unusable_input_is_refused_in_the_same_words(rig):
    with pytest.raises(textcomb.InputError) as here:
        textcomb.run(["the", "!"])
    with pytest.raises(textcomb.InputError) as there:
        textcomb.run(["the", "!"], broker=rig.redis.url)
    assert str(there.value) == str(here.value)


# benchmarks/faults.py deals every fault to jobs of both kinds.
IN_S3 = (killed_child, frozen_worker, failover, *STORE_FAULTS)


@pytest.mark.parametrize("fault", [*FAULTS, *STORE_FAULTS], ids=lambda fault: fault.__name__)
def test_a_fault_changes_no_table(rig, fault):
    for job in textcomb.jobs(rig.redis.url):
        textcomb.attach(job.id, rig.redis.url).delete()
    result, _ = rig.run(fault, fault in IN_S3)
    assert result == rig.expected
    logs = "".join(log.read_text() for log in rig.folder.glob("*.log"))
    assert not any(secret in logs for secret in (PASSWORD, S3_KEY, S3_SECRET))


def test_a_job_that_a_release_queued_outlasts_the_upgrade_of_its_workers(rig, tmp_path):
    queued = restore(rig.redis, tmp_path, 1)[-1]
    result = textcomb.attach(queued, rig.url).fetch()
    expected = textcomb.run(tmp_path / "tickets.csv", clusters=4, all_pairs=0.6, label_column="topic")
    assert tables(result) == tables(expected) and result.pairs == expected.pairs
    assert not rig.redis.client.scard(UNFINISHED)
