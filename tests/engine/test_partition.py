from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from textcomb_workers.engine.partition import linear_ranges, pairs_in, pieces, ranges


@given(st.integers(0, 300), st.integers(1, 40), st.sampled_from(["paper", "balanced"]), st.integers(1, 50))
def test_ranges_cover_each_row_and_pair_once(rows, cores, partition, most):
    work = np.cumsum([7, *(row % 5 for row in range(rows))])
    for cut in (
        ranges(rows, cores, partition),
        linear_ranges(rows, cores, partition),
        linear_ranges(rows, cores, partition, work),
    ):
        assert len(cut) == cores
        assert all(before[1] == after[0] for before, after in pairwise(cut))
        assert sum(pairs_in(*one, rows) for one in cut) == rows * (rows - 1) // 2
        assert [row for piece in pieces(cut, most) for row in range(*piece)] == list(range(rows))
        assert all(0 < stop - start <= most for start, stop in pieces(cut, most))


@given(st.integers(1, 10**9), st.integers(1, 64))
def test_balanced_ranges_are_within_a_row_of_equal(rows, cores):
    longest = max(pairs_in(*one, rows) for one in ranges(rows, cores, "balanced"))
    assert longest <= pairs_in(0, rows, rows) // cores + rows


def test_linear_ranges_follow_the_work():
    work = np.cumsum([0, 90, *[1] * 90])
    assert linear_ranges(91, 2, "balanced", work) == [(0, 1), (1, 91)]
    assert linear_ranges(91, 2, "paper", work) == [(0, 45), (45, 91)]
