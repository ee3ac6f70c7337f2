"""The main job on public corpora."""

import os
import subprocess
import sys

import numpy as np
import pytest

import textcomb


@pytest.fixture(scope="module")
def news(data):
    return textcomb.run(data / "20news.jsonl.gz", clusters=20, label_column="label", jobs=2)


@pytest.mark.parametrize("name", ["chat1000", "chat1000b"])
def test_chats_split_into_their_two_groups(data, name):
    result = textcomb.run(data / f"{name}.jsonl.gz", clusters=2, label_column="label")
    assert result.info["quality"]["accuracy"] >= 0.998


def test_newsgroups_are_found(news):
    assert news.info["quality"]["nmi"] >= 0.68


def test_neighbours_equal_a_brute_force_product(news):
    weights, table = news.tfidf.astype(np.float64), news.neighbours.to_pydict()
    starts = np.searchsorted(table["row"], np.arange(weights.shape[0] + 1))
    rows = np.random.default_rng(0).choice(weights.shape[0], 1500, replace=False)
    for row, scores in zip(rows, (weights[rows] @ weights.T).toarray(), strict=True):
        scores[row] = 0
        found = slice(starts[row], starts[row + 1])
        best = np.sort(scores[scores > 0])[::-1][:15]
        # A score is a float32 sum, whose rounding grows with the root of the number of its terms.
        rounding = max(1e-6, np.finfo(np.float32).eps * weights[[row]].nnz ** 0.5)
        np.testing.assert_allclose(table["score"][found], best, atol=rounding)
        np.testing.assert_allclose(scores[table["neighbour"][found]], best, atol=1e-6)


def test_threads_ranges_and_the_hash_seed_do_not_change_the_tables(data, news, tmp_path):
    arguments = ["run", data / "20news.jsonl.gz", "-o", tmp_path, "--clusters=20"]
    arguments += ["--jobs=1", "--cores=5", "--partition=paper"]
    subprocess.run(
        [sys.executable, "-m", "textcomb", *arguments], env=os.environ | {"PYTHONHASHSEED": "7"}, check=True
    )
    other = textcomb.load(tmp_path)
    for table in ("documents", "neighbours", "clusters", "corrections"):
        assert getattr(other, table) == getattr(news, table)
