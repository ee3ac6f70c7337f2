import weakref

import numpy as np
import pyarrow.compute as pc
import pytest

from textcomb_workers.numerics.kept import kept
from textcomb_workers.numerics.lookup import places_in
from textcomb_workers.numerics.strings import from_list


@pytest.mark.parametrize("count", [0, 1, 7, 3000])
def test_places_are_those_that_arrow_finds(count):
    generator = np.random.default_rng(count)
    words = from_list("".join(generator.choice(list("abcé"), generator.integers(7))) for _ in range(4000))
    stored, wanted = words[5 : 5 + count], words[3500:]
    assert places_in(stored, wanted).tolist() == pc.index_in(wanted, stored).fill_null(-1).to_pylist()


def test_a_kept_value_lives_as_long_as_its_array():
    doubled, array = kept(lambda array: 2 * array), np.arange(3)
    value = weakref.ref(doubled(array))
    assert doubled(array) is value()
    assert doubled(array + 1).tolist() == [2, 4, 6]
    del array
    assert value() is None
