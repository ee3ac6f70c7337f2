"""What the job commands print, and their exit codes."""

import json
import signal

import pytest

import textcomb
from tests.conftest import TICKETS
from tests.servers import PASSWORD, TEXTCOMB, Process, wait_for


@pytest.fixture
def on(command):
    """Runs a command against a cluster, and checks its exit code."""

    def run(cluster, *arguments, code=0):
        outcome = command(*arguments, "--broker", cluster.redis.url)
        assert outcome.code == code, outcome.err
        assert PASSWORD not in outcome.out + outcome.err
        return outcome

    return run


def state(on, cluster, job):
    return json.loads(on(cluster, "status", job, "--json").out)["state"]


def test_a_job_with_no_worker_can_be_listed_cancelled_retried_and_deleted(on, cluster, tmp_path):
    submitted = on(cluster, "submit", TICKETS, "--keep-days", 2)
    job = submitted.out.removesuffix("\n")
    assert "textcomb worker" in submitted.err
    shown = on(cluster, "status", job).out
    assert "queued" in shown and "2 days after it ends" in shown and "textcomb worker" in shown
    assert on(cluster, "jobs").out.splitlines()[1].split()[:3] == [job, "run", "queued"]
    on(cluster, "cancel", job)
    assert state(on, cluster, job) == "cancelled"
    assert "Kept       until" in on(cluster, "status", job).out
    assert f"retry {job}" in on(cluster, "fetch", job, "-o", tmp_path / "out", code=1).err
    assert not (tmp_path / "out").exists()
    on(cluster, "retry", job)
    assert state(on, cluster, job) == "queued"
    on(cluster, "delete", job)
    assert json.loads(on(cluster, "jobs", "--json").out) == []
    for name in ("status", "cancel", "retry", "delete"):
        assert "There is no job" in on(cluster, name, job, code=2).err


@pytest.mark.parametrize("option", [("--keep-days", 0), ("--keep-days", "nan"), ("--cores", 0)])
def test_submit_refuses_a_bad_number(on, cluster, option):
    assert option[0] in on(cluster, "submit", TICKETS, *option, code=2).err
    assert cluster.redis.keys("*") == []


def test_status_shows_stage_time_left_workers_and_errors(on, served):
    job = served.submit(["pass", "wait", "wait", "raise \x1b[31mred"])
    wait_for(lambda: served.attempts(job, 2))
    shown = on(served, "status", job).out
    assert "act, 1 of 4 units done" in shown and " left" in shown and "only@" in shown
    failing = served.submit(["raise \x1b[31mred"])
    served.fix(job)
    wait_for(lambda: state(on, served, failing) == "failed")
    assert "ValueError: \ufffd[31mred" in on(served, "status", failing).out


@pytest.mark.parametrize("words", [["jobs"], ["submit", TICKETS], ["worker"], ["flower"]])
def test_an_unreachable_broker_gets_one_message(on, cluster, words):
    cluster.redis.kill()
    (message,) = on(cluster, *words, code=2).err.splitlines()
    assert "Cannot reach Redis" in message


def test_ctrl_c_says_how_to_go_on_and_leaves_the_job(cluster, tmp_path):
    words = [*TEXTCOMB, "run", TICKETS, "-o", tmp_path / "out"]
    with Process(words, tmp_path / "run.log", {"TEXTCOMB_BROKER": cluster.redis.url}) as run:
        wait_for(lambda: run.check_alive() or "No worker is running" in run.output())
        run.signal(signal.SIGINT)
        assert run.process.wait(60) == 130
    (job,) = textcomb.jobs(cluster.redis.url)
    assert job.state == "queued"
    assert f"textcomb fetch {job.id}" in run.output() and f"textcomb cancel {job.id}" in run.output()


def test_a_handle_hides_the_password(cluster):
    assert PASSWORD not in repr(textcomb.submit(["some text"], broker=cluster.redis.url))
