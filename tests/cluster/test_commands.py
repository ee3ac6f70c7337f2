"""What the job commands print, and their exit codes."""

import json
import signal

import pytest
from click.testing import CliRunner

from tests.servers import PASSWORD, ROOT, TEXTCOMB, Process, wait_for
from textcomb import detached
from textcomb.cli import cli

TICKETS = ROOT / "examples" / "tickets.csv"


def command(cluster, *arguments, code=0):
    result = CliRunner().invoke(cli, list(map(str, arguments)), env={"TEXTCOMB_BROKER": cluster.redis.url})
    assert result.exit_code == code, result.output
    assert PASSWORD not in result.output
    return result


def state(cluster, job):
    return json.loads(command(cluster, "status", job, "--json").stdout)["state"]


def test_a_job_with_no_worker_can_be_listed_cancelled_retried_and_deleted(cluster, tmp_path):
    submitted = command(cluster, "submit", TICKETS, "--keep-days", 2)
    job = submitted.stdout.removesuffix("\n")
    assert "textcomb worker" in submitted.stderr
    shown = command(cluster, "status", job).stdout
    assert "queued" in shown and "2 days after it ends" in shown and "textcomb worker" in shown
    assert command(cluster, "jobs").stdout.splitlines()[1].split()[:2] == [job, "queued"]
    command(cluster, "cancel", job)
    assert state(cluster, job) == "cancelled"
    assert "Kept       until" in command(cluster, "status", job).stdout
    assert f"retry {job}" in command(cluster, "fetch", job, "-o", tmp_path / "out", code=1).stderr
    assert not (tmp_path / "out").exists()
    command(cluster, "retry", job)
    assert state(cluster, job) == "queued"
    command(cluster, "delete", job)
    assert json.loads(command(cluster, "jobs", "--json").stdout) == []
    for name in ("status", "cancel", "retry", "delete"):
        assert "There is no job" in command(cluster, name, job, code=2).stderr


@pytest.mark.parametrize("option", [("--keep-days", 0), ("--keep-days", "nan"), ("--cores", 0)])
def test_submit_refuses_a_bad_number(cluster, option):
    assert option[0] in command(cluster, "submit", TICKETS, *option, code=2).stderr
    assert cluster.redis.keys("*") == []


def test_status_shows_stage_time_left_workers_and_errors(staffed):
    job = staffed.submit(["pass", "wait", "wait", "raise \x1b[31mred"])
    wait_for(lambda: staffed.attempts(job, 2))
    shown = command(staffed, "status", job).stdout
    assert "act (2 of 4), 1 of 4 units done" in shown and " left" in shown and "staff@" in shown
    failing = staffed.submit(["raise \x1b[31mred"])
    staffed.cure(job)
    wait_for(lambda: state(staffed, failing) == "failed")
    assert "ValueError: \ufffd[31mred" in command(staffed, "status", failing).stdout


@pytest.mark.parametrize("words", [["jobs"], ["submit", TICKETS], ["worker"], ["flower"]])
def test_an_unreachable_broker_gets_one_message(cluster, words):
    cluster.redis.kill()
    (message,) = command(cluster, *words, code=2).stderr.splitlines()
    assert "Cannot reach Redis" in message


def test_ctrl_c_says_how_to_go_on_and_leaves_the_job(cluster, tmp_path):
    words = [*TEXTCOMB, "run", TICKETS, "-o", tmp_path / "out"]
    with Process(words, tmp_path / "run.log", {"TEXTCOMB_BROKER": cluster.redis.url}) as run:
        wait_for(lambda: run.check_alive() or "No worker is running" in run.output())
        run.signal(signal.SIGINT)
        assert run.process.wait(60) == 130
    (job,) = detached.jobs(cluster.redis.url)
    assert job.state == "queued"
    assert f"textcomb fetch {job.id}" in run.output() and f"textcomb cancel {job.id}" in run.output()


def test_a_handle_hides_the_password(cluster):
    assert PASSWORD not in repr(detached.submit(["some text"], broker=cluster.redis.url))
