from contextlib import suppress

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textcomb
from tests.conftest import TICKETS
from textcomb import InputError


def rows_of(result, without=()):
    return [row for row in result.clusters.to_pylist() if row["cluster"] not in without]


def like(result, rows):
    """New texts that differ a little from these stored ones."""
    return [f"{text} regards" for text in result.texts.take(rows).to_pylist()]


def test_a_merge_changes_only_the_clusters_that_it_names(tickets):
    merged = tickets.merge(3, tickets.describe()[1].name.upper(), name="Both")
    assert np.array_equal(merged.groups(), np.where(tickets.groups() == 1, 3, tickets.groups()))
    assert rows_of(merged, [3]) == rows_of(tickets, [1, 3])
    assert set(merged.export().filter(merged.groups() == 3)["name"].to_pylist()) == {"Both"}
    assert tickets.merge(3, 1).describe()[3].name == tickets.describe()[3].name
    placed = merged.assign(like(tickets, tickets.describe()[1].typical))
    assert set(placed["cluster"].to_pylist()) == {3} and set(placed["name"].to_pylist()) == {"Both"}


def test_a_split_parts_that_cluster_alone_and_never_reuses_a_number(tickets):
    split = tickets.merge(0, 5).undo().split(2).undo().rename(2, "Mine").split(2, into=3)
    inside = tickets.groups() == 2
    assert np.array_equal(split.groups()[~inside], tickets.groups()[~inside])
    assert set(split.groups()[inside]) == {2, 7, 8} and split.sizes[2] >= split.sizes[7] >= split.sizes[8]
    assert rows_of(split, [2, 7, 8]) == rows_of(tickets, [2])
    names = split.clusters["name"].to_pylist()
    assert split.describe()[2].name == "Mine" and len(set(names)) == len(names)


def test_a_split_finds_the_two_subjects_that_were_merged(tickets):
    groups = tickets.merge(0, 1).split(0).groups()
    assert np.mean((groups == 0) == (tickets.groups() == 0)) > 0.95


def test_moved_texts_move_alone_and_new_ones_like_them_follow(tickets):
    rows = tickets.describe()[0].typical[:2]
    moved = tickets.move(tickets.documents["id"].take(rows).to_pylist(), to=4)
    assert np.flatnonzero(moved.groups() != tickets.groups()).tolist() == sorted(rows)
    assert rows_of(moved, [0, 4]) == rows_of(tickets, [0, 4])
    assert moved.sizes[4] == tickets.sizes[4] + 2 and not set(rows) & set(moved.describe()[0].typical)
    assert moved.assign(like(tickets, rows))["cluster"].to_pylist() == [4, 4]
    assert moved.undo().assign(like(tickets, rows))["cluster"].to_pylist() == [0, 0]
    others = like(tickets, np.flatnonzero(tickets.groups() > 0))
    assert moved.assign(others)["cluster"] == tickets.assign(others)["cluster"]


def test_a_new_copy_follows_the_one_copy_that_was_moved(tickets):
    result = textcomb.run([*tickets.texts.to_pylist(), *["where is my parcel"] * 3], clusters=6)
    target = (result.groups()[-1] + 1) % 6
    moved = result.move(rows=[len(tickets.texts) + 1], to=target)
    assert moved.assign(["where is my parcel", "Where is my parcel?"])["cluster"].to_pylist() == [target] * 2


def test_an_ignored_cluster_and_later_texts_like_it_are_not_counted(tickets):
    ignored, counts = tickets.ignore(1), tickets.info["counts"]
    assert rows_of(ignored) == rows_of(tickets, [1])
    assert np.array_equal(ignored.export()["status"].to_numpy() == "ignored", tickets.groups() == 1)
    less = {"ok": counts["ok"] - tickets.sizes[1], "ignored": tickets.sizes[1], "clusters": 5}
    assert ignored.info["counts"] == counts | less
    assert set(ignored.assign(like(tickets, tickets.describe()[1].typical))["status"].to_pylist()) == {
        "ignored"
    }
    assert ignored.ignore(1, False).documents == tickets.documents


def test_a_recut_keeps_ignored_texts_and_moves_and_says_what_it_replaces(tickets, caplog):
    row = tickets.describe()[0].typical[0]
    edited = tickets.ignore(1).merge(2, 3).move(rows=[row], to=4)
    recut = edited.recut(9)
    assert "Merged 2" in caplog.text and "Ignored" not in caplog.text
    assert len(recut.clusters) == 9 and np.array_equal(recut.groups() == 1, tickets.groups() == 1)
    assert recut.documents["cell"] == edited.documents["cell"] and recut.ignored == [1]
    for number in set(recut.groups()) & set(edited.groups()):
        assert np.array_equal(recut.groups() == number, edited.groups() == number)
    assert recut.undo().clusters == edited.clusters


def test_a_recut_says_which_names_it_hides(tickets, caplog):
    tickets.rename(0, "One").rename(1, "Two").recut(1)
    assert "'Two'" in caplog.text and "'One'" not in caplog.text


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from("msvric"), st.integers(0, 99), st.integers(0, 299)), max_size=6))
def test_any_edits_keep_the_tables_in_step_and_can_all_be_undone(tickets, steps):
    states = [tickets]
    for action, one, other in steps:
        now = states[-1]
        live = np.flatnonzero(now.sizes)
        first, second = live[one % len(live)], live[other % len(live)]
        edit, arguments, options = {
            "m": (now.merge, [first, second], {}),
            "s": (now.split, [first], {}),
            "v": (now.move, [], {"rows": [other], "to": first}),
            "r": (now.rename, [first, f"Name {other}"], {}),
            "i": (now.ignore, [first], {}),
            "c": (now.recut, [one % 9 + 1], {}),
        }[action]
        with suppress(InputError):
            states.append(edit(*arguments, **options))
    last = states[-1]
    assert last.documents["cluster"].fill_null(-1).to_pylist() == last.groups().tolist()
    assert sum(last.clusters["size"].to_pylist()) == last.documents["status"].to_pylist().count("ok")
    for inner, outer in ("fine", "cluster"), ("cluster", "broad"):
        pairs = set(zip(last.regions(inner), last.regions(outer), strict=True))
        assert len(pairs) == len(set(last.regions(inner)))
    for earlier in reversed(states[:-1]):
        last = last.undo()
        assert (last.documents, last.clusters) == (earlier.documents, earlier.clusters)
    assert not last.edits and not len(last.pinned)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["merge", 1], "at least two"),
        (["merge", 1, 77], "no cluster '77'"),
        (["split", 1, "--into", 1], "--into 2 to"),
        (["move", "nobody", "--to", 1], "No text has the id 'nobody'"),
        (["ignore", 1, "--off"], "not ignored"),
        (["undo"], "no edit"),
    ],
)
def test_a_bad_edit_names_its_remedy_and_changes_nothing(tickets, tmp_path, command, arguments, message):
    tickets.changed().save(tmp_path)
    before = (tmp_path / "run.json").read_bytes()
    refused = command("edit", tmp_path, *arguments)
    assert refused.code == 2 and message in refused.err and (tmp_path / "run.json").read_bytes() == before


def test_each_command_is_in_every_file_at_once_and_in_the_log(tickets, tmp_path, command):
    tickets.changed().save(tmp_path)
    row = tickets.describe()[0].typical[0]
    picture, identifier = (tmp_path / "map.png").read_bytes(), tickets.documents["id"][row].as_py()
    for arguments in (
        ["merge", 1, 2, "--name", "Both of them"],
        ["split", 3],
        ["move", identifier, "--to", "both of them"],
        ["rename", 0, "Zero"],
        ["ignore", 4],
        ["ignore", 5],
        ["undo"],
    ):
        assert command("edit", tmp_path, *arguments).code == 0
    expected = (
        tickets.merge(1, 2, name="Both of them").split(3).move(identifier, to=1).rename(0, "Zero").ignore(4)
    )
    assert pq.read_table(tmp_path / "documents.parquet") == expected.documents
    assert textcomb.load(tmp_path).clusters == expected.clusters
    assert all("Both of them" in (tmp_path / name).read_text() for name in ("clusters.csv", "report.html"))
    assert (tmp_path / "map.png").read_bytes() != picture
    log = (tmp_path / "edits.log").read_text().splitlines()
    assert len(log) == 7 and "Took back: Ignored 5" in log[-1]

    again = command("run", TICKETS, "-o", tmp_path, "--overwrite")
    assert "only its names carry over" in again.err and (tmp_path / "edits.edited.log").exists()
