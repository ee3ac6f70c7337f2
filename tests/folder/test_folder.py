import csv
import errno
import json
from pathlib import Path

import numpy as np
import pytest

import textcomb
from textcomb import InputError, JobFailed
from textcomb.folder import writing

FILES = {"documents.parquet", "neighbours.parquet", "input.parquet", "clusters.csv", "corrections.csv"}
FILES |= {"vocabulary.txt", "report.html", "map.png", "run.json", "model"}


@pytest.fixture
def folder(tickets, tmp_path):
    tickets.save(tmp_path / "out")
    return tmp_path / "out"


def contents(folder):
    return {path: path.read_bytes() for path in folder.parent.rglob("*") if path.is_file()}


def rename(folder, names, encoding="utf-8", delimiter=","):
    with (folder / "clusters.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    for cluster, name in names.items():
        rows[cluster + 1][1] = name
    with (folder / "clusters.csv").open("w", encoding=encoding, errors="replace", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


def names(folder):
    return textcomb.load(folder).clusters["name"].to_pylist()


def test_a_saved_result_loads_whole(tickets, folder):
    loaded = textcomb.load(folder)
    assert {path.name for path in folder.iterdir()} == FILES
    assert {path.suffix for path in (folder / "model").iterdir()} == {".blob"}
    for table in ("documents", "neighbours", "clusters", "corrections", "input"):
        assert getattr(loaded, table) == getattr(tickets, table)
    assert (loaded.tfidf != tickets.tfidf).nnz == 0
    assert np.array_equal(loaded.som.get_weights(), tickets.som.get_weights())
    assert loaded.settings == tickets.settings


def test_only_a_result_is_replaced_and_only_when_asked(tickets, folder, tmp_path):
    with pytest.raises(InputError, match="--overwrite"):
        tickets.save(folder)
    (tmp_path / "run.json").write_text("{}")
    for place in (tmp_path, tmp_path / "run.json", tmp_path / "run.json" / "below"):
        with pytest.raises(InputError, match="not a"):
            tickets.save(place, overwrite=True)


def test_overwriting_keeps_the_users_files_and_edits(tickets, tmp_path):
    textcomb.run(["late refund", "lost refund"], all_pairs=0).save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    for edit in ("first", "second"):
        (tmp_path / "corrections.csv").write_text(edit)
        [kept] = tickets.save(tmp_path, overwrite=True)
        assert kept.read_text() == edit
    extra = {"notes.txt", "corrections.edited.csv", "corrections.edited-2.csv"}
    assert {path.name for path in tmp_path.iterdir()} == FILES | extra


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), JobFailed), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_fault_while_writing_leaves_the_earlier_result_and_no_new_one(
    tickets, folder, monkeypatch, fault, raised
):
    def fail(*arguments, **options):
        raise fault

    before = contents(folder)
    monkeypatch.setattr(writing, "write_page", fail)
    for place in (folder, folder.parent / "new"):
        with pytest.raises(raised):
            tickets.recut(2).save(place, overwrite=True)
    assert contents(folder) == before


@pytest.mark.parametrize("moves", [0, 1, 15, 30])
def test_an_interrupt_between_moves_is_rolled_back(tickets, folder, monkeypatch, moves):
    before, real, made = contents(folder), Path.rename, []

    def interrupted(source, target):
        real(source, target)
        made.append(target)
        if len(made) == moves + 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        tickets.recut(2).save(folder, overwrite=True)
    assert contents(folder) == before


def test_edited_names_follow_their_documents_through_recuts(tickets, folder, command):
    given = {cluster: f"Équipe {cluster}" for cluster in range(6)}
    rename(folder, given, encoding="cp1252", delimiter=";")
    assert names(folder) == list(given.values())

    assert command("recut", folder, "--clusters", 12).code == 0
    finer = textcomb.load(folder)
    keeps_most = np.bincount(finer.groups()[tickets.groups() == 2]).argmax()
    assert names(folder)[keeps_most] == "Équipe 2"
    assert (folder / "clusters.edited.csv").is_file()

    assert command("recut", folder, "--clusters", 2).code == 0
    assert set(names(folder)) < set(given.values())
    assert command("recut", folder, "--clusters", 6).code == 0
    assert names(folder) == list(given.values())
    assert "Équipe 5" in (folder / "clusters.csv").read_text("utf-8")


def test_an_edited_name_follows_its_documents_into_a_new_run(tickets, folder):
    rename(folder, {1: "Mine"})
    textcomb.run(tickets.texts[::-1], clusters=6, seed=1).save(folder, overwrite=True)
    moved = textcomb.load(folder).groups()[::-1][tickets.groups() == 1]
    assert names(folder)[np.bincount(moved).argmax()] == "Mine"


def test_a_name_that_finds_no_place_in_a_new_run_is_kept_in_its_file(folder, command):
    rename(folder, {1: "Mine"})
    command("recut", folder, "--clusters", 6)
    [kept] = textcomb.run(["other things"]).save(folder, overwrite=True)
    assert "Mine" in kept.read_text("utf-8")


def test_a_damaged_or_newer_result_is_refused_clearly(folder):
    (folder / "model" / "weights.blob").write_bytes(b"")
    with pytest.raises(InputError, match="damaged"):
        textcomb.load(folder)
    (folder / "run.json").write_text(json.dumps({"application": "textcomb", "format": 99}))
    with pytest.raises(InputError, match="newer"):
        textcomb.load(folder)
