import json
import os
import pty
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from tests.conftest import TICKETS
from tests.servers import free_port
from textcomb.cli import COMMANDS

NOBODY = f"127.0.0.1:{free_port()}"


def test_run_then_similar_and_assign(command, tickets, tmp_path):
    out = tmp_path / "out"
    done = command("run", TICKETS, "-o", out, "--clusters", 6, "--label-column", "topic")
    assert done.code == 0
    assert tickets.clusters["name"][0].as_py() in done.out and "NMI" in done.out and "report.html" in done.out
    assert "pairs" in done.err
    assert pq.read_table(out / "documents.parquet") == tickets.documents

    assert "password" in command("similar", out, "forgot password").out
    lines = command("similar", out, "forgot password", "--json", "-n", 3).out.splitlines()
    assert list(map(json.loads, lines)) == tickets.similar("forgot password", 3).to_pylist()

    assert command("assign", out, TICKETS, "-o", tmp_path / "placed.parquet").code == 0
    assert (
        pq.read_table(tmp_path / "placed.parquet", columns=tickets.documents.column_names)
        == tickets.documents
    )
    assert "part of the result" in command("assign", out, TICKETS, "-o", out / "documents.parquet").err


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, [], "in.jsonl"),
        ('{"text": "late refund"}\n', ["--text-column", "body"], "body"),
        ('{"text": "late refund"}\n{"text": \n{"text": "lost"}\n', [], "line 2"),
        ('{"text": "the and of"}\n{"text": ""}\n', [], "No row has a word"),
        ('{"text": "late refund"}\n', ["--clusters", "0"], "--clusters"),
        ('{"text": "late refund"}\n', ["--broker", f"redis://:secret@{NOBODY}/0"], NOBODY),
        ('{"text": "late refund"}\n', [f"redis://:secret@{NOBODY}/0"], "after --broker"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(command, tmp_path, content, options, message):
    if content:
        (tmp_path / "in.jsonl").write_text(content)
    failed = command("run", tmp_path / "in.jsonl", "-o", tmp_path / "out", *options)
    assert (failed.code, failed.out) == (2, "")
    assert message.lower() in failed.err.lower() and "secret" not in failed.err
    assert [path.name for path in tmp_path.iterdir()] in ([], ["in.jsonl"])


def test_more_clusters_than_texts_gives_what_there_is_and_says_so(command, tmp_path):
    (tmp_path / "in.csv").write_text("text\nlate refund\nlost parcel\n")
    done = command("run", tmp_path / "in.csv", "-o", tmp_path / "out", "--clusters", 5)
    assert done.code == 0 and "too few different texts for --clusters 5" in done.err


def test_an_edited_list_of_changes_is_kept(command, tmp_path):
    arguments = ["correct", TICKETS, "-o", tmp_path / "clean.csv", "--changes", tmp_path / "changes.csv"]
    command(*arguments), command(*arguments)
    assert not (tmp_path / "changes.edited.csv").exists()
    (tmp_path / "changes.csv").write_text("mine")
    assert "was kept" in command(*arguments).err
    assert (tmp_path / "changes.edited.csv").read_text() == "mine"


def test_control_codes_in_texts_never_reach_the_terminal(command, tmp_path):
    hostile = "refund \x1b]0;title\x07 \x1b[2J \x9b31m \u202e [red]late[/red]"
    (tmp_path / "in.jsonl").write_text(json.dumps({"id": hostile, "text": hostile}))
    shown = command("run", tmp_path / "in.jsonl", "-o", tmp_path / "out").out
    shown += command("similar", tmp_path / "out", "refund").out
    assert "[red]late[/red]" in shown
    assert not set("\x1b\x07\x9b\u202e") & set(shown)


def test_a_terminal_gets_progress_bars(tmp_path):
    ours, theirs = pty.openpty()
    arguments = [sys.executable, "-m", "textcomb", "run", TICKETS, "-o", tmp_path]
    with subprocess.Popen(
        arguments, stderr=theirs, stdout=subprocess.DEVNULL, env=os.environ | {"TERM": "xterm"}
    ) as run:
        shown = b""
        while b"write" not in shown:
            shown += os.read(ours, 65536)
    os.close(ours), os.close(theirs)
    assert run.returncode == 0 and "━" in shown.decode(errors="replace")


def test_help_lists_every_command_without_a_slow_import():
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "textcomb", "--help"], capture_output=True, text=True
    )
    assert all(name in shown.stdout for name in COMMANDS)
    imported = {line.split("|")[-1].strip() for line in shown.stderr.splitlines()}
    assert not imported & {"numpy", "pyarrow", "numba", "celery", "redis", "rich"}


def test_correcting_an_empty_column_is_no_success(command, saved, tmp_path):
    rows = saved("in.csv", "note,text\nlate refund,\nlost parcel, \n")
    failed = command("correct", rows, "--text-column", "text", "-o", tmp_path / "out.csv")
    assert failed.code == 2 and "--text-column" in failed.err and not (tmp_path / "out.csv").exists()
