import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from textcomb.results.scores import confusion


@given(st.lists(st.tuples(st.sampled_from("abcde"), st.integers(-1, 6)), min_size=1, max_size=60))
def test_scores_are_scikit_learns(pairs):
    labels, clusters = zip(*pairs, strict=True)
    table, expected = confusion(labels, clusters), contingency_matrix(labels, clusters)
    assert table.counts.tolist() == expected.tolist()
    assert (table.labels, table.clusters) == (sorted(set(labels)), sorted(set(clusters)))
    assert table.nmi == pytest.approx(normalized_mutual_info_score(labels, clusters), abs=1e-9)
    assert table.accuracy == expected[linear_sum_assignment(expected, maximize=True)].sum() / len(pairs)
