"""Each tuned kernel beside a plain reference."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from minisom import MiniSom
from scipy import sparse
from sklearn.metrics import silhouette_score

from textcomb_workers.map.clustering import clusters, graph, vectors, votes
from textcomb_workers.map.clustering.count import silhouette
from textcomb_workers.map.clustering.kmeans import k_means
from textcomb_workers.map.clustering.merging import groups_after, merge_order
from textcomb_workers.map.data import VoteWeights
from textcomb_workers.map.grid import hexgrid, som
from textcomb_workers.numerics import products
from textcomb_workers.numerics.products import in_turn, unit_rows

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def random_matrix(generator, rows, columns):
    dense = generator.random((rows, columns), np.float32) * (generator.random((rows, columns)) < 0.3)
    return sparse.csr_array(dense)


@given(seeds, st.integers(1, 40), st.integers(0, 40), st.integers(1, 70), st.sampled_from([50, 200_000]))
def test_products_are_scipys(generator, rows, columns, width, block):
    matrix, group = random_matrix(generator, rows, columns), generator.integers(5, size=rows)
    right, left = (generator.random((count, width), np.float32) for count in (columns, rows))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(products, "BLOCK_ENTRIES", block)
        np.testing.assert_allclose(products.times(matrix, right), matrix @ right, rtol=1e-5)
    np.testing.assert_allclose(products.transposed_times(matrix, left), matrix.T @ left, rtol=1e-5)
    np.testing.assert_allclose(products.group_sums(left, group, 5), np.eye(5)[group].T @ left, rtol=1e-5)
    np.testing.assert_allclose(products.row_sums(matrix, matrix.data), matrix.sum(axis=1), rtol=1e-5)


@given(seeds, st.integers(1, 12), st.integers(1, 5))
def test_latent_vectors_of_a_small_matrix_keep_its_products(generator, rows, columns):
    matrix = sparse.csr_array(
        np.eye(rows, columns, dtype=np.float32) + 0.1 * random_matrix(generator, rows, columns)
    )
    found = vectors.latent_vectors(
        matrix, sparse.eye_array(rows, format="csr"), generator.normal(size=(columns, 64)), in_turn
    )
    np.testing.assert_allclose(found @ found.T, (matrix @ matrix.T).toarray(), atol=1e-3)


def plain_merges(sums, touching, family):
    """The groups at each step."""
    groups = [(member,) for member in range(len(sums))]

    def cost(pair):
        one, other = (sums[list(group)].sum(axis=0) for group in pair)
        loss = np.linalg.norm(one) + np.linalg.norm(other) - np.linalg.norm(one + other)
        return len(set(family[[*pair[0], *pair[1]]])) > 1, loss

    while len(groups) > 1:
        pair = min((p for p in combinations(groups, 2) if touching[np.ix_(*p)].any()), key=cost)
        groups = [group for group in groups if group not in pair] + [tuple(sorted(pair[0] + pair[1]))]
        yield set(groups)


@given(seeds, st.integers(2, 12), st.integers(2, 5), st.booleans())
def test_merges_are_the_cheapest_at_each_step(generator, count, width, chain):
    sums, order = generator.standard_normal((count, width)), np.arange(count)
    touching = abs(order[:, None] - order) == 1 if chain else ~np.eye(count, dtype=bool)
    family = order >= generator.integers(count)
    merges = merge_order(sums, np.nonzero(touching), family)
    for expected in plain_merges(sums, touching, family):
        group = groups_after(merges, len(expected))
        assert {tuple(np.flatnonzero(group == number)) for number in range(len(expected))} == expected


@pytest.mark.parametrize("chain", [False, True])
def test_merges_of_many_groups_are_the_cheapest_too(chain):
    sums, order = np.random.default_rng(0).standard_normal((200, 4)), np.arange(200)
    touching = abs(order[:, None] - order) == 1 if chain else ~np.eye(200, dtype=bool)
    for one, taken in merge_order(sums, np.nonzero(touching)):
        lengths = np.linalg.norm(sums, axis=1)
        losses = lengths[:, None] + lengths - np.linalg.norm(sums[:, None] + sums, axis=2)
        assert touching[one, taken]
        assert losses[one, taken] == pytest.approx(losses[touching].min())
        sums[one] += sums[taken]
        touching[one] = touching[:, one] = touching[one] | touching[taken]
        touching[taken] = touching[:, taken] = touching[one, one] = False


@given(seeds, st.integers(2, 4))
def test_a_texts_own_vote_is_that_of_a_cluster_without_it(generator, count):
    dense = unit_rows(
        random_matrix(generator, 24, 9).toarray() + np.eye(9, dtype=np.float32)[np.arange(24) % 9]
    )
    emphasis, cluster = 0.1 + generator.random(9, np.float32), np.arange(24) % count
    voters = votes.Voters.of(slice(0, 24), sparse.csr_array(dense), emphasis)
    totals, keywords = votes.Totals.of([voters], cluster, in_turn), unit_rows(dense * emphasis)

    weights = VoteWeights(0.7, 2.0, 1.0)

    def vote(row, among):
        prior = dense.sum(axis=0) / count
        odds = (dense[among].sum(axis=0) + prior) / (dense[among].sum() + prior.sum()) / (prior / prior.sum())
        centre = keywords[among].sum(axis=0)
        cosine = keywords[row] @ centre / np.linalg.norm(centre)
        return weights.likelihood * dense[row] @ np.log(odds) / dense[row].sum() + weights.keywords * cosine

    expected = [[vote(row, cluster == number) for number in range(count)] for row in range(24)]
    found = votes.term_votes(voters, totals.profiles(), weights, count)
    np.testing.assert_allclose(found, expected, atol=1e-4)
    expected = [vote(row, (cluster == cluster[row]) & (np.arange(24) != row)) for row in range(24)]
    np.testing.assert_allclose(votes.own_votes(voters, cluster, totals, weights), expected, atol=1e-4)


def test_the_walk_doubles_mutual_links_and_discounts_hubs():
    neighbours = np.array([[1], [0], [0], [-1]], np.int32)
    walk = graph.word_walk(neighbours, np.array([[0.5], [0.5], [0.2], [0]], np.float32))
    np.testing.assert_allclose(walk.toarray(), [[0, 0.5, 0.5, 0], [1, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]])


@given(seeds, st.integers(1, 20), st.integers(1, 4))
def test_k_means_leaves_no_group_empty_among_copies(generator, groups, distinct):
    points = np.eye(4, dtype=np.float32)[generator.integers(distinct, size=20)]
    assert set(k_means(points, groups, generator.permutation(20), in_turn)) == set(range(groups))


@given(seeds)
def test_the_silhouette_is_scikit_learns(generator):
    points, cluster = unit_rows(generator.standard_normal((30, 4))), np.append(np.arange(29) % 3, 3)
    closeness = np.eye(4)[cluster].T @ points @ points.T
    found = silhouette(closeness, np.bincount(cluster), cluster)
    assert found == pytest.approx(silhouette_score(points, cluster, metric="cosine"))


@pytest.mark.parametrize("shape", [(5, 4), (4, 5), (1, 6)])
def test_training_and_its_errors_are_minisoms(shape):
    points = np.random.default_rng(1).standard_normal((400, 5), np.float32)
    codebook, (near, distances) = points[: shape[0] * shape[1]], hexgrid.within(*shape, 7)
    for sigma in (2, 1, 0.5):
        peer = MiniSom(*shape, 5, sigma, learning_rate=1, topology="hexagonal")
        peer.get_weights()[:] = codebook.reshape(*shape, 5)
        peer.train_batch_offline(points, 1)
        pull = som.neighbourhood(near, np.exp(-0.5 * (distances / sigma) ** 2))
        codebook = som.epoch(points, som.best_cells(points, codebook), codebook, pull)
        np.testing.assert_allclose(codebook, peer.get_weights().reshape(-1, 5), atol=1e-4)
    errors = som.map_errors(points, som.best_cells(points, codebook), codebook, shape)
    assert errors[0] == pytest.approx(peer.quantization_error(points), abs=1e-4)
    assert errors[1] == pytest.approx(peer.topographic_error(points))


@given(seeds, st.integers(1, 70))
def test_a_text_takes_the_nearest_cell_of_its_group_or_else_of_its_cluster(generator, width):
    patch = generator.permutation(np.arange(30) % 6)
    points, codebook = (generator.standard_normal((count, width), np.float32) for count in (20, 30))
    points[10:], points[15:, -1], group = points[9], 9, generator.integers(-1, 6, 20)  # rows may repeat
    cluster = np.where(group < 0, generator.integers(3, size=20), group // 2)
    allowed = np.where(group[:, None] < 0, patch // 2 == cluster[:, None], patch == group[:, None])
    distances = np.where(allowed, np.linalg.norm(points[:, None] - codebook, axis=2), np.inf)
    found = som.best_among(points, codebook, som.Choices.of(patch // 2, patch, cluster, group))
    np.testing.assert_allclose(distances[np.arange(20), found], distances.min(axis=1), rtol=1e-5)


def test_the_consensus_mends_what_each_run_gets_wrong_by_itself():
    generator, truth = np.random.default_rng(0), np.arange(600) % 6
    runs = [
        np.where(np.arange(600) // 100 == run, generator.integers(6, size=600), truth) for run in range(6)
    ]
    found = clusters.consensus(
        np.column_stack([generator.permutation(6)[run] for run in runs]).astype(np.int32)
    )
    assert len(set(zip(found, truth, strict=True))) == len(set(found)) == 6
