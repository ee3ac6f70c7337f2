import re

import numba
import numpy as np
import pytest

from textcomb_workers.text import windows
from textcomb_workers.text.windows import WIDTH, bits_after_last, differing, first_bit, nth_bit, window_at

PATTERN = r"[a-c]\.|\xc2\xa9|[^\w\s]a"
ENDS = windows.finder(PATTERN)
KEYS = windows.tester({1: PATTERN, 4: r"\x00"})


@numba.njit
def search(data, at):
    window = window_at(data, at)
    ends = ENDS(window)
    places = first_bit(ends), bits_after_last(ends), nth_bit(ends, 2)
    return ends, KEYS(window, windows.below(40)), differing(window, window_at(data, 0)), places


def places_of(mask):
    return [place for place in range(WIDTH) if mask >> place & 1]


@pytest.mark.parametrize("size", [0, 1, 63, 64, 65, 150])
def test_a_window_is_searched_as_by_a_regular_expression_and_has_zeros_past_the_end(size):
    data = np.random.default_rng(size).choice(np.frombuffer(b"abd. \xc2\xa9", np.uint8), size + WIDTH)[:size]
    padded = data.tobytes() + bytes(WIDTH)
    for at in range(size + 1):
        window = padded[at : at + WIDTH]
        expected = [end for end in range(1, WIDTH) if re.match(PATTERN.encode(), window[end - 1 : end + 1])]
        ends, keys, changes, (first, after_last, second) = search(data, at)
        assert places_of(ends) == expected
        assert keys == any(end < 40 for end in expected) + 4 * (0 in window[:40])
        assert places_of(changes) == [place for place in range(WIDTH) if window[place] != padded[place]]
        assert (first, after_last) == (min(expected, default=WIDTH), WIDTH - 1 - max(expected, default=-1))
        assert second == (expected[1] if len(expected) > 1 else WIDTH - 1)
