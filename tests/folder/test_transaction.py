"""A folder is a small database: whole states only, one writer at a time, and nothing left behind."""

import errno
import mmap
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import textcomb
from textcomb import InputError, JobFailed
from textcomb.folder import writing
from textcomb.folder.transaction import transaction
from textcomb_workers.engine import codec

# Stops itself with a signal at one step of replacing a folder's files, in a fresh copy for each step.
KILLER = """
import os, shutil, sys
from pathlib import Path
from textcomb.folder.transaction import transaction

place, number = Path(sys.argv[1]), int(sys.argv[2])
for step in range(1000):
    folder = shutil.copytree(place / "before", place / "killed" / str(step))
    if not (child := os.fork()):
        events = iter(range(1000))
        watched = ("open", "os.rename", "os.remove", "os.rmdir", "os.mkdir")
        is_due = lambda event: event in watched and next(events) == step
        sys.addaudithook(lambda event, _: is_due(event) and os.kill(os.getpid(), number))
        try:
            with transaction(folder) as change:
                for name in ("a.csv", "model/b.blob", "new.csv"):
                    change.write(name, lambda path: path.write_text("after"))
                change.leave("same.csv")
                change.commit({})
        except SystemExit:
            os._exit(1)
        os._exit(0)
    if not os.waitpid(child, 0)[1]:
        break
"""


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_kill_at_any_step_leaves_one_whole_state_and_the_users_edit(tmp_path, number):
    with transaction(tmp_path / "before") as change:
        for name in ("a.csv", "model/b.blob", "gone.csv", "same.csv"):
            change.write(name, lambda path: path.write_text("before"))
        change.commit({})
    (tmp_path / "before" / "a.csv").write_text("edited")
    subprocess.run([sys.executable, "-c", KILLER, tmp_path, str(int(number))], check=True)

    before = {"a.csv": b"edited", "model/b.blob": b"before", "gone.csv": b"before", "same.csv": b"before"}
    after = dict.fromkeys(("a.csv", "model/b.blob", "new.csv"), b"after")
    after |= {"same.csv": b"before", "a.edited.csv": b"edited"}
    states = []
    for folder in (tmp_path / "killed").iterdir():
        assert number == signal.SIGKILL or not list(folder.glob(".textcomb-partial*"))
        with transaction(folder) as change:
            listed = set(change.earlier)
        states.append({name: content for name, content in contents(folder).items() if name != "run.json"})
        assert listed == states[-1].keys() - {"a.edited.csv"}
    assert states.count(before) > 5 and states.count(after) > 5
    assert states.count(before) + states.count(after) == len(states)


def test_a_reader_sees_the_new_state_while_its_files_cannot_be_put_in_place(tickets, folder, monkeypatch):
    real = Path.replace

    def refuse_one(source, target):
        if target.name == "documents.parquet":  # as Windows does while another program has it open
            raise PermissionError(errno.EACCES, "in use")
        return real(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", refuse_one)
        with pytest.raises(JobFailed, match="The change is saved"):
            textcomb.edit(folder, lambda result: result.recut(2))
        assert textcomb.load(folder).documents == tickets.recut(2).documents
    assert len(textcomb.load(folder).clusters) == 2 and not list(folder.glob(".*"))


def test_the_next_command_removes_the_texts_that_a_killed_writer_left(tickets, folder, tmp_path):
    for place in (folder / ".textcomb-partial-0123abcd", tmp_path / "new" / ".textcomb-partial"):
        place.mkdir(parents=True)
        (place / "input.parquet").write_text("texts")
    textcomb.load(folder)
    tickets.changed().save(tmp_path / "new")
    assert not list(tmp_path.rglob(".*"))


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), JobFailed), (KeyboardInterrupt(), KeyboardInterrupt)],
)
@pytest.mark.parametrize("victim", [(writing, "write_page"), (os, "fsync")])
def test_a_fault_while_writing_changes_nothing(tickets, folder, monkeypatch, fault, raised, victim):
    def fail(*arguments, **options):
        raise fault

    before = contents(folder.parent)
    monkeypatch.setattr(*victim, fail)
    for place in (folder, folder.parent / "new"):
        with pytest.raises(raised) as caught:
            tickets.recut(2).save(place, overwrite=True)
        assert ".textcomb" not in str(caught.value)
    assert contents(folder.parent) == before and not (folder.parent / "new").exists()


def test_edits_side_by_side_are_all_kept_and_readers_never_see_a_mix(folder):
    done = threading.Event()

    def read():
        while not done.is_set():
            result = textcomb.load(folder)
            assert result.documents["cluster"].fill_null(-1).to_pylist() == result.groups().tolist()

    def merge(cluster):
        textcomb.edit(folder, lambda result: result.merge(0, cluster), draw=False)

    with ThreadPoolExecutor(5) as pool:
        reading = pool.submit(read)
        try:
            list(pool.map(merge, range(1, 5)))
        finally:
            done.set()
        reading.result()
    assert textcomb.load(folder).clusters["cluster"].to_pylist() == [0, 5]


def test_a_writer_waits_only_as_long_as_asked(folder):
    with transaction(folder), pytest.raises(JobFailed, match="Another command"):
        textcomb.edit(folder, lambda result: result, patience=0)


def test_a_loaded_result_outlasts_its_folder(tickets, folder):
    loaded = textcomb.load(folder)
    textcomb.run(["other things"]).save(folder, overwrite=True)
    assert loaded.input == tickets.input and loaded.neighbours == tickets.neighbours


def test_no_file_is_mapped_on_windows_which_could_not_replace_it(tmp_path):
    (tmp_path / "large").write_bytes(bytes(2 * codec.MAPPED_BYTES))
    assert isinstance(codec.file_bytes(tmp_path / "large").obj, mmap.mmap)
    script = "import mmap, pathlib, sys, numpy, pyarrow; sys.platform = 'win32'; del mmap.mmap\n"
    script += "from textcomb_workers.engine.codec import file_bytes; file_bytes(pathlib.Path(sys.argv[1]))"
    subprocess.run([sys.executable, "-c", script, tmp_path / "large"], check=True)


def test_a_change_writes_only_what_it_changed(folder):
    def inodes():
        return {path.name: path.stat().st_ino for path in folder.rglob("*")}

    result = textcomb.load(folder)
    with (folder / "input.parquet").open("rb"), (folder / "documents.parquet").open("rb"):
        before = inodes()
        result = textcomb.edit(
            folder, lambda result: result.rename(0, "My own name"), known=result, draw=False
        )
        rewritten = {name for name, inode in inodes().items() if before.get(name) != inode}
    assert not rewritten & {"input.parquet", "documents.parquet", "weights.blob", "report.html"}
    assert (
        textcomb.load(folder).origin.is_behind and "My own name" not in (folder / "report.html").read_text()
    )
    textcomb.edit(folder, lambda result: result, known=result)
    assert (
        not textcomb.load(folder).origin.is_behind and "My own name" in (folder / "report.html").read_text()
    )


def test_a_result_that_is_out_of_date_neither_hides_nor_overwrites_a_later_edit(folder):
    stale = textcomb.load(folder)
    textcomb.edit(folder, lambda result: result.merge(0, 1))
    assert len(textcomb.edit(folder, lambda result: result.merge(2, 3), known=stale).clusters) == 4
    with pytest.raises(InputError, match="has changed since"):
        stale.merge(4, 5).save(folder, overwrite=True)
    fresh = textcomb.load(folder).merge(4, 5)
    fresh.save(folder, overwrite=True)
    fresh.undo().save(folder, overwrite=True)
    assert len(textcomb.load(folder).clusters) == 4


def test_a_file_system_without_locks_still_takes_a_result(tickets, tmp_path, monkeypatch, caplog):
    def refuse(*arguments):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", refuse)
    tickets.changed().save(tmp_path)
    assert "one command at a time" in caplog.text and textcomb.load(tmp_path).documents == tickets.documents
