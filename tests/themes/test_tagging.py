"""Tags as users meet them: keywords, examples, quotes, and a map that goes on changing."""

import random

import numpy as np
import pyarrow.parquet as pq
import pytest

import textcomb
from textcomb_workers.embeddings import stages as embedding
from textcomb_workers.errors import InputError
from textcomb_workers.themes import stages

SUBJECTS = {
    "delivery": "parcel courier delivery late tracking driver doorstep",
    "staff": "staff waiter rude manager polite cashier greeted",
    "billing": "invoice charged refund payment card overcharged receipt",
}
OWN = [
    "slow delivery and rude staff",
    "The WI-FI kept dropping, but the cat was friendly.",
    "My friends checked out of there.",
    "Please check, out of kindness",
    "Reinstalling helped",
    "the delivry was a mess",
    "<p>Caf&eacute; <b>staff</b> were 😀</p>",
    "",
    "the of and",
    "配送太慢了",
]
KEYWORDS = {"delivery": ["delivery", "courier"], "staff": "staff; waiter", "aliens": "ufo"}


def texts_of(count, seed):
    draw = random.Random(seed)
    return [" ".join(draw.sample(words.split(), 4)) for _ in range(count) for words in SUBJECTS.values()]


@pytest.fixture(scope="module")
def result():
    return textcomb.run(OWN + texts_of(60, 0), clusters=3, language="en")


@pytest.fixture(scope="module")
def tagged(result):
    return result.tag(KEYWORDS)


def tags(result):
    found = {}
    for tag in result.themes.to_pylist():
        found.setdefault(tag["row"], {})[tag["theme"]] = tag["quote"]
    return found


def test_a_text_gets_each_of_its_themes_with_the_words_that_earned_it(tagged):
    assert tagged.themes.column_names == ["row", "theme", "score", "quote"]
    assert tags(tagged)[0] == {"delivery": "slow delivery", "staff": "and rude staff"}
    assert tags(tagged)[5] == {"delivery": "the delivry was a mess"}
    assert tags(tagged)[6]["staff"].split() == ["Café", "staff", "were", "😀"]
    assert not {7, 8} & tags(tagged).keys()


def test_the_corpus_teaches_words_that_the_keywords_lack_and_no_others(tagged):
    found, rows = tags(tagged), range(len(OWN), len(OWN) + 180, 3)
    unsaid = [row for row in rows if not {"delivery", "courier"} & {*tagged.texts[row].as_py().split()}]
    assert len(unsaid) > 3 and all([*found.get(row, ())] == ["delivery"] for row in unsaid)
    assert not any(row + 2 in found for row in rows)
    assert "aliens" not in tagged.themes["theme"].to_pylist()


@pytest.mark.parametrize(
    ("keyword", "rows"),
    [
        ("wi-fi", [1]),
        ("Wi Fi", [1]),
        ("friendly", [1]),
        ("check out", [2]),
        ("*install*", [4]),
        ("kept drop*", [1]),
        ("install*", []),
        ("café", [6]),
        ("😀", [6]),
        ("配送太", [9]),
        ("慢", [9]),
        ("?!", []),
    ],
)
def test_keywords(result, keyword, rows):
    found = result.tag({"it": keyword}).themes.to_pylist()
    assert [tag["row"] for tag in found if tag["score"] == 1] == rows


def test_with_one_each_text_with_a_term_gets_exactly_its_best(result):
    examples = [{"theme": name, "example": " ".join(words.split()[:2])} for name, words in SUBJECTS.items()]
    found = result.tag(examples, one=True).themes
    statuses = result.documents["status"].to_pylist()
    assert found["row"].to_pylist() == [row for row, status in enumerate(statuses) if status == "ok"]
    assert found["theme"].to_pylist()[-180:] == [*SUBJECTS] * 60


def test_an_example_keeps_the_theme_that_it_was_listed_under(result):
    listed = [{"theme": "odd", "example": OWN[0]}, {"theme": "staff", "keywords": "staff"}]
    assert [*tags(result.tag(listed, one=True))[0]] == ["odd"]
    assert [*tags(result.tag(listed))[0]] == ["odd", "staff"]


def test_tags_do_not_depend_on_threads_or_ranges(result, tagged, monkeypatch):
    monkeypatch.setattr(stages, "UNIT_ROWS", 17)
    monkeypatch.setattr(stages, "MOST_SCORES", 9)
    assert result.tag(KEYWORDS, jobs=1).themes.equals(tagged.themes)


def test_new_texts_are_tagged_as_stored_ones_are(tagged):
    placed, exported = tagged.assign(tagged.texts.to_pylist()), tagged.export()
    assert placed.select(["themes", "theme_quotes"]).equals(exported.select(["themes", "theme_quotes"]))
    assert sorted(exported["themes"][0].as_py().split("; ")) == ["delivery", "staff"]
    assert tagged.assign(["", "nothing known"])["themes"].to_pylist() == [None, None]


def test_the_users_themes_outlast_edits_and_updates(tagged):
    edited = tagged.merge(0, 1).recut(2).update(["the waiter lost it", "zebra crossing"])
    assert tags(edited) == tags(tagged) | {len(tagged.documents): {"staff": "the waiter lost it"}}


def test_clusters_as_themes_give_a_text_its_own_and_the_others_that_it_names(result):
    tagged = result.tag()
    names = result.export()["name"].to_pylist()
    assert {row: next(iter(found)) for row, found in tags(tagged).items()} == {
        row: name for row, name in enumerate(names) if name
    }
    assert {*tags(tagged)[0]} == {names[len(OWN)], names[len(OWN) + 1]}
    assert result.tag(one=True).themes["theme"].to_pylist() == list(filter(None, names))


def test_clusters_as_themes_follow_edits(result):
    tagged = result.tag()
    for edited in tagged.rename(0, "Mine"), tagged.merge(0, 1), tagged.ignore(2), tagged.recut(2):
        assert {*edited.themes["theme"].to_pylist()} == {*edited.clusters["name"].to_pylist()}
    assert tagged.merge(0, 1).undo().themes.equals(tagged.themes)


def test_the_command_says_what_it_missed_and_the_folder_keeps_the_themes(result, command, saved, tmp_path):
    result.save(out := tmp_path / "out")
    done = command(
        "tag", out, "--themes", saved("t.csv", 'theme,keywords\nstaff,"staff, rude"\naliens,ufo\n')
    )
    assert done.code == 0, done.err
    assert "Found nothing: aliens" in done.out
    assert "themes.xlsx" not in done.out  # the export that it suggests would replace a table of that name
    billing = result.export()["name"][len(OWN) + 2].as_py()
    assert billing in done.out.partition("without a theme")[2]
    before = pq.read_table(out / "themes.parquet")
    assert command("edit", out, "merge", 0, 1).code == 0
    assert command("update", out, saved("new.csv", "text\nsuch a rude man\n")).code == 0
    after = pq.read_table(out / "themes.parquet")
    assert after[:-1].equals(before) and after["quote"][-1].as_py() == "such a rude man"


def test_trends_count_a_text_under_each_of_its_themes():
    texts = ["slow delivery and rude staff", "late delivery", "rude staff", "fine weather"]
    result = textcomb.run({"text": texts, "date": ["2024-01-05", "2024-01-20", "2024-02-15", "2024-02-16"]})
    with pytest.raises(InputError, match="textcomb tag"):
        result.trends(themes=True)
    table = result.tag({"delivery": "delivery", "staff": "staff"}).trends(by="month", themes=True)
    assert [tuple(row.values()) for row in table.to_pylist()] == [
        ("delivery", "2024-01-01", 2, 1.0),
        ("delivery", "2024-02-01", 0, 0.0),
        ("staff", "2024-01-01", 1, 0.5),
        ("staff", "2024-02-01", 1, 0.5),
    ]


@pytest.mark.parametrize("options", [{"terms": "chars"}, {"recipe": "v1"}, {"clean": False}, {"fuzzy": 0.8}])
def test_any_kind_of_map_can_be_tagged(options):
    result = textcomb.run(OWN + texts_of(10, 0), **options)
    assert {*tags(result.tag(KEYWORDS))[0]} == {"delivery", "staff"}
    assert len(result.tag(one=True).themes) == result.info["counts"]["ok"]


@pytest.mark.parametrize("one", [False, True])
def test_a_single_text_and_a_single_theme(one):
    result = textcomb.run(["lonely words"])
    assert tags(result.tag([{"theme": "a", "example": "lonely words"}], one)) == {0: {"a": "lonely words"}}


@pytest.mark.parametrize("by_terms", [False, True])
def test_a_map_with_a_model_tags_by_meaning(by_terms, monkeypatch, tmp_path):
    if by_terms:
        monkeypatch.setattr(embedding, "MOST_TOKENS", 0)
    texts = ["puppy", "terrier barks", "poodle", "dog", "guitar", "violin music", "piano", "drums"]
    textcomb.run(texts, model="english").tag({"pets": "dog", "music": "music"}, one=True).save(tmp_path)
    result = textcomb.load(tmp_path)
    assert result.themes["theme"].to_pylist() == ["pets"] * 4 + ["music"] * 4
    assert result.assign(["piano drums", "poodle puppy"])["themes"].to_pylist() == ["music", "pets"]


def test_a_map_of_the_users_own_embeddings_is_tagged_by_its_words():
    result = textcomb.run(OWN, embeddings=np.eye(len(OWN))).tag(KEYWORDS)
    assert {*tags(result)[0]} == {"delivery", "staff"}


def test_a_lone_common_keyword_leaves_unrelated_texts_alone():
    draw, words = random.Random(0), [one + other + "ex" for one in "bdfgklmnp" for other in "aeiou"]
    texts = [" ".join(draw.sample(words, 6) + ["sound"] * (row % 5 == 0)) for row in range(600)]
    rows = textcomb.run(texts, language="en", correct=False).tag(["sound"]).themes["row"].to_numpy()
    assert (rows % 5 == 0).sum() == 120 and (rows % 5 > 0).sum() < 10


def test_with_one_the_command_names_a_theme_that_only_guessed(result, command, saved, tmp_path):
    result.save(out := tmp_path / "out")
    themes = saved("t.csv", "theme,keywords\nstaff,staff\ndelivery,courier\naliens,ufo\n")
    assert "No keyword matched: aliens. " in command("tag", out, "--themes", themes, "--one").out


def test_what_cannot_be_tagged_gets_a_message(result):
    with pytest.raises(InputError, match="no option 'theme'"):
        result.tag(theme=KEYWORDS)
    with pytest.raises(InputError, match="Every cluster is ignored"):
        result.ignore(0).ignore(1).ignore(2).tag()
