import csv
import json
import pickle

import numpy as np
import pytest

import textcomb
from textcomb import InputError

FILES = {"documents.parquet", "neighbours.parquet", "input.parquet", "clusters.csv", "corrections.csv"}
FILES |= {"vocabulary.txt", "report.html", "map.png", "run.json", "model"}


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


def test_a_stale_clusters_csv_names_the_documents_that_it_listed(tickets, folder, command):
    stale = (folder / "clusters.csv").read_bytes()
    command("recut", folder, "--clusters", 14)
    automatic = names(folder)
    (folder / "clusters.csv").write_bytes(stale)
    assert names(folder) == automatic

    rename(folder, {4: "Mine"})
    automatic[np.bincount(textcomb.load(folder).groups()[tickets.groups() == 4]).argmax()] = "Mine"
    assert names(folder) == automatic


def test_a_stale_clusters_csv_does_not_take_back_a_later_name(folder, command):
    command("edit", folder, "rename", 0, "First")
    stale = (folder / "clusters.csv").read_bytes()
    command("edit", folder, "rename", 0, "Second")
    (folder / "clusters.csv").write_bytes(stale)
    rename(folder, {1: "Typed"})
    assert names(folder)[:2] == ["Second", "Typed"]


def test_a_name_can_be_typed_changed_typed_again_and_cleared(tickets, folder, command):
    for name in ("One", "Two", "One", ""):
        rename(folder, {0: name})
        assert command("similar", folder, "refund").code == 0
        assert names(folder)[0] == (name or tickets.describe()[0].name)


def test_the_clusters_csv_of_another_map_names_nothing(tickets, folder, command, tmp_path):
    textcomb.run(tickets.texts[:100], clusters=6).save(tmp_path / "other")
    before = names(folder)
    (tmp_path / "other" / "clusters.csv").replace(folder / "clusters.csv")
    assert "not of this map" in command("recut", folder).err
    assert names(folder) == before and (folder / "clusters.edited.csv").exists()


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b"\r\n", b"cluster,name\n"])
def test_an_emptied_clusters_csv_edits_nothing(tickets, folder, content):
    (folder / "clusters.csv").write_bytes(content)
    assert textcomb.load(folder).clusters == tickets.clusters


def test_edited_names_reach_the_page_and_the_picture_with_any_command(folder, command, tmp_path):
    picture = (folder / "map.png").read_bytes()
    rename(folder, {0: "Wholly mine"})
    typed = (folder / "clusters.csv").read_bytes()
    assert command("export", folder, "-o", tmp_path / "rows.csv").code == 0
    assert (
        "Wholly mine" in (folder / "report.html").read_text() and (folder / "map.png").read_bytes() != picture
    )
    assert (folder / "clusters.csv").read_bytes() == typed and len(textcomb.load(folder).edits) == 1


def test_a_plain_recut_keeps_the_clusters(tickets, folder, command):
    command("recut", folder, "--clusters", 17)
    assert command("recut", folder).code == 0 and len(names(folder)) == 17
    assert command("recut", folder, "--clusters", "auto").code == 0 and len(names(folder)) < 17
    assert command("recut", folder, "--clusters", "many").code == 2


def test_no_damaged_missing_or_foreign_file_is_believed(tickets, folder, tmp_path):
    textcomb.run(tickets.texts[::-1], clusters=5).save(tmp_path / "other")
    for path in [*folder.glob("model/*"), *folder.glob("*.parquet")]:
        sound, foreign = path.read_bytes(), (tmp_path / "other" / path.relative_to(folder)).read_bytes()
        flipped = bytearray(sound)
        flipped[len(sound) // 2] ^= 1
        for content in {bytes(flipped), foreign, b"", None} - {sound}:
            path.unlink() if content is None else path.write_bytes(content)
            with pytest.raises(InputError, match=f"damaged.*{path.name}"):
                result = textcomb.load(folder)
                assert result.documents and result.input and result.neighbours
            path.write_bytes(sound)


def test_a_damaged_or_newer_run_json_is_refused_clearly(tickets, folder):
    info = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(info))  # only laid out anew
    textcomb.load(folder)
    for wrong, message in [
        (info | {"language": "pl"}, "damaged"),
        (info | {"files": {"../outside": 0}}, "damaged"),
        (info | {"format": "2"}, "damaged"),
        (info | {"format": 99}, "newer"),
    ]:
        (folder / "run.json").write_text(json.dumps(wrong))
        with pytest.raises(InputError, match=message):
            textcomb.load(folder)


def test_a_result_can_leave_a_process_pool(tickets, folder):
    for result in (tickets, textcomb.load(folder)):
        copy = pickle.loads(pickle.dumps(result))
        assert copy.export() == tickets.export() and copy.neighbours == tickets.neighbours
        assert copy.similar("late parcel") == tickets.similar("late parcel")


@pytest.mark.parametrize("name", ["run-12:30", "s3:out", "~out", "caf\udce9"])
def test_a_folder_may_have_any_name(tickets, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    tickets.changed().save(name)
    assert textcomb.load(name).documents == tickets.documents
