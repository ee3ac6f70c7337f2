import json

import numpy as np
import pandas as pd
import pytest
from minisom import MiniSom

import textcomb
from tests.conftest import TICKETS
from textcomb import InputError


def test_the_tables_have_their_documented_columns(tickets):
    assert tickets.documents.column_names == [
        "row",
        "id",
        "status",
        "cell",
        "cluster",
        "fit",
        "duplicate_of",
        "fine",
    ]
    assert tickets.neighbours.column_names == ["row", "neighbour", "rank", "score"]
    assert tickets.clusters.column_names == ["cluster", "name", "size", "terms", "example"]
    assert tickets.corrections.column_names == ["word", "correction", "count"]
    assert tickets.tfidf.shape == (len(tickets.input), len(tickets.vocabulary))
    assert sum(tickets.clusters["size"].to_pylist()) == tickets.info["counts"]["ok"]
    assert isinstance(tickets.som, MiniSom)
    assert json.loads(json.dumps(tickets.info))["counts"]["clusters"] == 6


def test_labels_score_the_result_but_never_feed_it(tickets):
    assert textcomb.run(TICKETS, clusters=6).documents == tickets.documents
    assert tickets.info["quality"]["nmi"] > 0.5


def test_every_row_gets_a_status():
    texts = ["late refund", "", " \u200b\n", None, "the and of", "?!", "refund missing", "?!", "it is"]
    rows = textcomb.run(texts).documents.to_pydict()
    assert rows["status"] == [
        "ok",
        "empty",
        "empty",
        "empty",
        "no_terms",
        "no_terms",
        "ok",
        "no_terms",
        "no_terms",
    ]
    for column in ("cell", "cluster", "fit"):
        assert [value is not None for value in rows[column]] == [status == "ok" for status in rows["status"]]
    assert rows["duplicate_of"] == [None] * 7 + [5, None]


@pytest.mark.parametrize("texts", [["one refund"], ["late refund", "lost parcel"], ["same text"] * 5])
def test_tiny_inputs_give_a_whole_folder(texts, tmp_path):
    textcomb.run(texts).save(tmp_path / "out")
    assert textcomb.load(tmp_path / "out").documents["status"].to_pylist() == ["ok"] * len(texts)


def test_copies_share_a_cell_and_a_group(tickets):
    copies = textcomb.run(tickets.texts.to_pylist() + ["my zebra ate the invoice"] * 500).documents[-500:]
    assert len(copies["cell"].unique()) == 1
    assert copies["duplicate_of"].to_pylist() == [None] + [len(tickets.texts)] * 499


def test_stock_answers_that_share_no_word_are_clusters_of_their_own():
    answers = ["Too expensive", "too slow", "More options", "good"] * 25
    assert textcomb.run(answers).clusters["size"].to_pylist() == [25] * 4
    assert len(textcomb.run(answers, map="1x3").clusters) == 3


def test_ties_go_to_the_lower_row_and_never_to_the_row_itself():
    neighbours = textcomb.run(["same text"] * 5, neighbours=2).neighbours
    assert neighbours["neighbour"].to_pylist() == [1, 2, 0, 2, 0, 1, 0, 1, 0, 1]


def test_recut_regroups_cells_and_leaves_the_original_alone(tickets):
    fewer = tickets.recut(3)
    assert fewer.documents["cell"] == tickets.documents["cell"]
    assert (len(fewer.clusters), len(tickets.clusters)) == (3, 6)
    assert fewer.info["quality"]["nmi"] != tickets.info["quality"]["nmi"]
    assert fewer.recut(6).documents == tickets.documents


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cluster": 3}, "no option 'cluster'"),
        ({"clusters": 0}, "--clusters"),
        ({"map": "big"}, "ROWSxCOLS"),
        ({"map": "2x2", "clusters": 5}, "cannot hold 5"),
        ({"measure": "euclid"}, "cosine, dice, jaccard"),
        ({"fuzzy": 75}, "try 0.75"),
        ({"fuzzy": "high"}, "try 0.75"),
        ({"jobs": 0}, "--jobs"),
        ({"language": "klingon"}, "klingon"),
        ({"embeddings": np.ones((3, 2))}, "3 rows and the input has 2"),
        ({"embeddings": np.full((2, 2), np.nan)}, "NaN"),
        ({"embeddings": "missing.npy"}, "missing.npy"),
        ({"embeddings": np.full((2, 2), 1e300)}, "Scale each row"),
        ({"map": 5}, "ROWSxCOLS"),
        ({"map": (2, "3")}, "ROWSxCOLS"),
        ({"stop_words": 5}, "list of words"),
        ({"stop_words": [5]}, "list of words"),
        ({"corrections": ["teh"]}, "a dict"),
        ({"recipe": "v1", "model": "any"}, "words alone"),
        ({"recipe": "v1", "embeddings": np.ones((2, 2))}, "words alone"),
    ],
)
def test_bad_options_name_their_remedy(options, message):
    with pytest.raises(InputError, match=message):
        textcomb.run(["late refund", "lost parcel"], **options)


@pytest.mark.parametrize(("method", "argument"), [("similar", None), ("groups", "x"), ("describe", "x")])
def test_bad_questions_get_an_input_error(tickets, method, argument):
    with pytest.raises(InputError):
        getattr(tickets, method)(argument)


@pytest.mark.parametrize("index", [None, "id", ["topic", "id"]])
@pytest.mark.parametrize("whole_frame", [True, False])
def test_to_pandas_lines_up_with_the_frame_that_was_given(tmp_path, index, whole_frame):
    frame = pd.read_csv(TICKETS).sample(60, random_state=0)
    frame = frame.set_index(index) if index else frame
    result = textcomb.run(frame if whole_frame else frame["text"], clusters=4)
    result.save(tmp_path)
    for exported in (result.to_pandas(), textcomb.load(tmp_path).recut(3).to_pandas()):
        assert exported.index.equals(frame.index) and not set(exported) & set(frame.index.names)
        assert frame.assign(theirs=exported["text"]).eval("theirs == text or text != text").all()
