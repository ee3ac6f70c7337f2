"""The fine groups' kernels beside plain references, and the groups of whole jobs."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textcomb
from tests.map.test_kernels import random_matrix, seeds
from tests.map.topics import PLAIN, topic_texts
from textcomb_workers.map.clustering import groups
from textcomb_workers.map.data import FineGroups
from textcomb_workers.numerics.arrays import SparseRows


@given(seeds, st.integers(1, 8))
def test_the_largest_entries_of_each_row_are_kept(generator, count):
    matrix = random_matrix(generator, 12, 20)
    dense = matrix.toarray()
    expected = dense * (np.argsort(np.argsort(-dense, axis=1), axis=1) < count)
    assert np.array_equal(groups.largest(matrix, count).toarray(), expected)


@given(seeds)
def test_totals_add_up_over_blocks(generator):
    keywords, key = random_matrix(generator, 30, 9), generator.integers(-1, 6, 30)
    blocks = [
        groups.Totals.of(np.arange(6), key[rows], keywords[rows]) for rows in (slice(0, 11), slice(11, 30))
    ]
    with patch.object(groups, "RUN_GROUPS", 2):
        totals, members = groups.Totals.of_all(blocks, np.array([0, 2, 5])), key == np.array([[0], [2], [5]])
    assert totals.sizes.tolist() == members.sum(axis=1).tolist()
    np.testing.assert_allclose(totals.sums.matrix().toarray(), members @ keywords.toarray(), rtol=1e-5)


@given(seeds)
def test_a_text_joins_the_group_with_most_votes_that_it_may_join(generator):
    keywords, profiles = random_matrix(generator, 25, 7), random_matrix(generator, 7, 9)
    prior, affinity, scores = (generator.random(shape, np.float32) for shape in (9, (3, 3), (25, 2)))
    cluster, around = np.arange(9, dtype=np.int32) // 3, generator.integers(-1, 9, (25, 2))
    members = groups.Members(
        SparseRows.of(keywords), generator.integers(3, size=25), generator.random(25) < 0.5
    )
    fine = FineGroups(np.arange(7), np.ones(7), SparseRows.of(profiles), prior, cluster, affinity)

    shares = (around[:, :, None] == np.arange(9)) * (scores / scores.sum(axis=1, keepdims=True))[:, :, None]
    votes = ((keywords @ profiles).toarray() + groups.NEIGHBOUR_WEIGHT * shares.sum(axis=1)) * prior
    elsewhere = affinity[members.cluster][:, cluster] * members.free[:, None]
    votes *= np.where(cluster == members.cluster[:, None], 1, elsewhere)
    found = groups.vote(members, fine, around, scores)
    assert np.array_equal(found < 0, ~votes.any(axis=1))
    np.testing.assert_allclose(votes[np.arange(25), found], votes.max(axis=1), rtol=1e-5)


@pytest.mark.usefixtures("sampled")
def test_a_subject_that_the_sample_hardly_holds_gets_a_fine_group():
    texts = topic_texts(6000, 6)[0]
    rare = [f"quokka {' '.join(text.split()[:4])}" for text in topic_texts(40, 1, seed=1)[0]]
    result = textcomb.run(texts + rare, **PLAIN)
    fine = result.groups("fine")
    best = np.bincount(fine[6000:]).argmax()
    assert np.sum(fine[6000:] == best) >= 34 and np.sum(fine[:6000] == best) <= 6
    cell = result.assign([f"{rare[0]} {rare[1]}"])["cell"][0].as_py()
    assert result.regions("fine")[cell] == best


def test_a_recut_reaches_the_fine_groups():
    result = textcomb.run(topic_texts(900, 6)[0], **PLAIN)
    fine = result.groups("fine")
    assert fine.max() > 30 and np.array_equal(result.recut(int(fine.max()) + 1).groups(), fine)
