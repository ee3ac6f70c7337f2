import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from textcomb_workers.map.keeping.neighbours import with_neighbours
from textcomb_workers.pairs.data import Listed

PAIRS = st.lists(st.tuples(st.integers(0, 5), st.sampled_from([0.25, 0.5, 1.0])), max_size=20)


def in_order(pairs):
    return sorted(pairs, key=lambda pair: (pair[0], -pair[2], pair[1]))


@given(old=PAIRS, new=PAIRS, k=st.integers(1, 4), chunk=st.integers(1, 7))
def test_merged_neighbours_are_each_rows_best(old, new, k, chunk):
    old, new = (
        in_order((row, first + at, score) for at, (row, score) in enumerate(pairs))
        for first, pairs in ((0, old), (100, new))
    )
    stored = pa.table(list(np.array(old).reshape(-1, 3).T), names=["row", "neighbour", "score"])
    stored = pa.Table.from_batches(stored.to_batches(chunk), stored.schema)
    merged = with_neighbours(stored, Listed(*np.array(new).reshape(-1, 3).T), k)
    assert [tuple(pair.values()) for pair in merged.to_pylist()] == [
        (row, other, rank, score)
        for row in range(6)
        for rank, (_, other, score) in enumerate([p for p in in_order(old + new) if p[0] == row][:k], 1)
    ]
