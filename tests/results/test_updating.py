import shutil
from pathlib import Path

import numpy as np
import pytest

import textcomb
from tests.conftest import TICKETS
from tests.folder.test_transaction import contents
from tests.map.topics import PLAIN, topic_texts
from textcomb import InputError
from textcomb.results.updating import duplicates
from textcomb_workers.map.keeping import stages


@pytest.fixture(scope="module")
def old():
    return textcomb.run(topic_texts(600, 4)[0], clusters=4, **PLAIN)


@pytest.fixture(scope="module")
def batch():
    """More of the four subjects, and two that are new."""
    return topic_texts(360, 6, seed=1)


@pytest.fixture(scope="module")
def grown(old, batch):
    old.describe("fine")
    return old.update(batch[0])


def all_scores(result):
    """Every pair's score, from the definitions."""
    rows = result.tfidf.toarray().astype(np.float64)
    products, squares = rows @ rows.T, np.add.outer(*[(rows * rows).sum(axis=1)] * 2)
    divisor = {"cosine": 1, "dice": squares / 2, "jaccard": squares - products}[result.settings.measure]
    return products / np.maximum(divisor, 1e-30) * ~np.eye(len(rows), dtype=bool)


def test_old_rows_stay_as_they_were_and_each_new_subject_gets_a_named_cluster(old, batch, grown):
    assert (
        grown.documents[:600] == old.documents
        and (grown.tfidf[:600, : old.tfidf.shape[1]] != old.tfidf).nnz == 0
    )
    assert grown.describe()[:4] == old.describe() and grown.clusters["cluster"].to_pylist() == list(range(6))
    assert grown.describe("fine")[: len(old.describe("fine"))] == old.describe("fine")
    for number in (4, 5):
        is_member = grown.groups()[600:] == number
        assert len(set(batch[1][is_member])) == 1 and is_member.sum() == 60
        assert grown.describe()[number].terms[0] in " ".join(np.array(batch[0])[is_member])
    assert grown.info["counts"]["rows"] == grown.info["counts"]["ok"] == len(grown.export()) == 960


def test_more_of_the_same_makes_no_cluster_even_if_one_subject_grows_or_a_signature_is_new(old):
    texts = topic_texts(200, 4, seed=2)[0] + topic_texts(400, 1, seed=3)[0]
    texts[::3] = [f"{text} okonkwo" for text in texts[::3]]
    assert len(old.update(texts).clusters) == 4


def test_later_texts_of_a_found_subject_join_it(batch, grown):
    texts, labels = topic_texts(600, 2, seed=4, first_subject=4)
    expected = np.array([grown.groups()[600:][batch[1] == 4 + label][0] for label in (0, 1)])[labels]
    placed = grown.assign(texts)
    assert np.array_equal(placed["cluster"], expected) and not any(placed["novel"].to_pylist())
    assert np.array_equal(grown.update(texts).groups()[960:], expected)


def test_edits_and_updates_obey_each_other(old, batch, tmp_path):
    edited = old.merge(0, 1).split(2).undo().ignore(3)
    edited.update(batch[0]).save(tmp_path)
    new = textcomb.load(tmp_path)
    assert new.clusters["cluster"].to_pylist() == [0, 2, 5, 6] and new.info["counts"]["ignored"] == 210
    undone = new.undo().undo()
    assert undone.clusters["size"].to_pylist() == [210] * 4 + [60] * 2
    assert undone.clusters["name"].to_pylist() == [
        *old.clusters["name"].to_pylist(),
        *new.clusters["name"][2:].to_pylist(),
    ]
    assert len(undone.split(5).merge(6, 0).clusters) == 6
    recut = undone.recut(4)
    assert len(recut.clusters) == 4 and np.array_equal(recut.groups() == 5, new.groups() == 5)


@pytest.mark.parametrize(
    "options",
    [
        {"all_pairs": 0.3},
        {"measure": "jaccard", "neighbours": 40},
        {"terms": "chars", "neighbours": 2},
        {"fuzzy": 0.75, "all_pairs": 0},
        {"recipe": "v2"},
    ],
    ids=str,
)
def test_neighbours_and_pairs_stay_exact(tickets, options):
    texts = tickets.texts.to_pylist()
    result = (
        textcomb.run(texts[:150], **options)
        .update(texts[140:240], repeats=True)
        .update(texts[240:], repeats=True)
    )
    scores, table, k = all_scores(result), result.neighbours.to_pydict(), result.settings.neighbours
    best = -np.sort(-scores, axis=1)[:, :k]
    row, rank = np.nonzero(best > 0)
    assert table["row"] == row.tolist() and table["rank"] == (rank + 1).tolist()
    np.testing.assert_allclose(table["score"], best[row, rank], atol=1e-5)
    np.testing.assert_allclose(table["score"], scores[row, table["neighbour"]], atol=1e-5)
    assert len(set(zip(table["row"], table["neighbour"], strict=True))) == len(row)
    if (least := result.settings.all_pairs) is not None:
        row, other = np.nonzero(np.triu(scores >= least, 1))
        assert (result.pairs["row"].to_pylist(), result.pairs["other"].to_pylist()) == (
            row.tolist(),
            other.tolist(),
        )
        np.testing.assert_allclose(result.pairs["score"], scores[row, other], atol=1e-5)


def test_the_result_does_not_depend_on_how_the_work_is_cut(old, batch, grown, monkeypatch):
    monkeypatch.setattr(stages, "UNIT_ROWS", 1)
    monkeypatch.setattr(stages, "STORED_ENTRIES", 1500)
    cut = old.update(batch[0], cores=5)
    assert (cut.documents, cut.neighbours, cut.clusters) == (
        grown.documents,
        grown.neighbours,
        grown.clusters,
    )


def test_new_words_are_learned_and_new_misspellings_corrected(tickets):
    texts = [
        f"the new parcel tracker is on fleek, {word}" for word in ("honestly", "thanks", "wow", "really")
    ]
    result = tickets.update([*texts, "my passsword does not work", "quantum chromodynamics"])
    assert sorted(result.similar("fleek")["row"].to_pylist()) == [300, 301, 302, 303]
    assert result.corrected_texts()[300:305].to_pylist() == [*texts, "my password does not work"]
    assert result.corrected_texts()[:300] == tickets.corrected_texts()
    assert {"word": "passsword", "correction": "password", "count": 1} in result.corrections.to_pylist()
    assert set(result.documents["status"][300:].to_pylist()) == {"ok"}


@pytest.mark.parametrize("compared", [10**6, 0])
def test_duplicates_are_found_across_batches(tickets, monkeypatch, compared):
    monkeypatch.setattr(duplicates, "ALL_ROWS", compared)
    texts = [*tickets.texts.to_pylist(), "it is what it is"]
    more = [texts[3].upper(), texts[7] + "!", "It is what it is.", "a wholly new text", "A wholly new text!"]
    found = textcomb.run(texts).update(more).documents["duplicate_of"]
    assert found.to_pylist() == textcomb.duplicates(texts + more)["duplicate_of"].to_pylist()
    assert found[301:].null_count == 1


@pytest.mark.parametrize(
    ("stored", "given", "added"),
    [
        ({"id": "abc", "text": "xyz"}, {"id": "cbd", "text": "zyz"}, [2]),
        ({"id": "abcd", "text": "wxyz"}, {"id": "bcde", "text": "xyqq"}, [3]),  # a text was edited
        ({"id": "123", "text": "xyz"}, {"id": "123", "text": "pyq"}, [0, 2]),  # each export counts from 1
        ({"id": "aab", "text": "xyz"}, {"id": "aab", "text": "yqz"}, [1]),  # a conversation's id
        ({"day": "123", "text": "xxy"}, {"day": "234", "text": "xyx"}, [2]),
        ({"text": "xyz"}, {"text": "zpy"}, [1]),
        ({"text": "xxxyz"}, {"text": "xyzxpx"}, [4, 5]),  # x is a stock answer
        ({"text": "xxyyxy"}, {"text": "yyxx"}, [0, 1, 2, 3]),
        ({"text": "xxyyxy"}, {"text": "xxyyxy"}, []),
    ],
)
def test_a_row_that_is_already_there_is_not_added_twice(stored, given, added):
    def table(columns):
        return {
            name: [f"refund {v * 3}" if name == "text" else v for v in values]
            for name, values in columns.items()
        }

    result = textcomb.run(table(stored), **PLAIN).update(table(given))
    assert result.texts[len(stored["text"]) :].to_pylist() == [table(given)["text"][row] for row in added]


def test_text_files_overlap_by_their_lines_whatever_their_names(tickets, saved):
    lines = [
        f"{text} ({row})" for row, text in enumerate(tickets.texts.to_pylist()) if text and "\n" not in text
    ]
    result = textcomb.run(saved("may.txt", "\n".join(lines[:100])), per="line")
    assert len(result.update(saved("june.txt", "\n".join(lines[60:150])), per="line").documents) == 150


def test_other_columns_and_the_index_of_a_frame_are_kept(tickets):
    frame = tickets.input.to_pandas().sample(frac=1, random_state=0)
    later = frame[150:].rename(columns={"text": "body"}).assign(office="Leeds")
    exported = textcomb.run(frame[:200]).update(later, text_column="body").to_pandas()
    assert exported.index.equals(frame.index) and exported["text"].fillna("").equals(frame["text"].fillna(""))
    assert exported["office"].isna().tolist() == [True] * 200 + [False] * 100


def test_embeddings_go_with_the_rows_that_are_added():
    texts, labels = topic_texts(300, 3)
    vectors = np.eye(8)[labels] + np.random.default_rng(0).normal(0, 0.1, (300, 8))
    result = textcomb.run(texts[:200], clusters=3, embeddings=vectors[:200], **PLAIN)
    with pytest.raises(InputError, match="vectors too"):
        result.update(texts[150:])
    groups = result.update(texts[150:], embeddings=vectors[150:]).groups()
    assert len(set(zip(groups, labels, strict=True))) == 3


def test_the_command_updates_a_released_folder_and_a_failure_changes_nothing(
    tickets, tmp_path, command, saved
):
    out = tmp_path / "out"
    shutil.unpack_archive(Path(__file__).parents[1] / "folder" / "format-1.zip", out)
    before, stored = contents(out), textcomb.load(out)
    broken = saved("broken.jsonl", '{"text": "late refund"}\n{"text": \n{"text": "lost"}\n')
    assert command("update", out, broken).code == 2 and contents(out) == before

    done = command("update", out, TICKETS)
    assert done.code == 0 and "Rows added: 240" in done.out and "not added again: 60" in done.err
    assert f"`textcomb trends {out} -o trends.csv`" in done.out
    result = textcomb.load(out)
    assert result.documents[:60] == stored.documents and result.pairs.num_rows > stored.pairs.num_rows
    assert "Added 240 rows" in (out / "edits.log").read_text()
    assert len((out / "vocabulary.txt").read_text("utf-8").splitlines()) == result.tfidf.shape[1]
    before = contents(out)
    assert "no new rows" in command("update", out, TICKETS).out and contents(out) == before


def test_undoing_an_earlier_edit_leaves_a_new_subject_its_own_groups(batch):
    old = textcomb.run(topic_texts(600, 4)[0], clusters=12, **PLAIN)
    back, cells = old.merge(*range(12)).update(batch[0]).undo(), len(old.hits)
    assert len(back.hits) > cells
    for level in ("broad", "cluster", "fine"):
        assert np.array_equal(back.regions(level)[:cells], old.regions(level))
        assert not np.isin(back.regions(level)[cells:], old.regions(level)).any()


def test_what_was_set_aside_is_counted_over_all_batches():
    texts = [f"{text} https://example.com/{row}" for row, text in enumerate(topic_texts(90, 3)[0])]
    result = textcomb.run(texts[:60]).update([f"@ana {text}" for text in texts[60:]])
    assert result.info["set_aside"]["rows"] == {"links": 90, "handles": 30}
