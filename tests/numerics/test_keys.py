import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from textcomb_workers.numerics.keys import KeyTable, first_places

KEYS = st.lists(st.integers(-5, 30) | st.integers(-(2**63), 2**63 - 1), max_size=70)


@given(KEYS, KEYS)
def test_a_key_is_found_where_it_is_first_listed(listed, others):
    keys = np.array(listed, np.int64)
    assert first_places(keys).tolist() == [listed.index(key) for key in listed]
    found = KeyTable.of(keys).find(np.array(listed + others, np.int64))
    assert found.tolist() == [listed.index(key) if key in listed else -1 for key in listed + others]
