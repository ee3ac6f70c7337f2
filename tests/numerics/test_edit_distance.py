import numba
import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA, Levenshtein

from textcomb_workers.numerics import edit_distance

PATTERN = edit_distance.empty_pattern()


@numba.njit
def measure(pattern, points, cut):
    edit_distance.load_pattern(pattern, points, 0, cut)
    plain = edit_distance.distance(pattern, cut, points, cut, len(points), False)
    swapping = edit_distance.distance(pattern, cut, points, cut, len(points), True)
    edit_distance.clear_pattern(pattern, points, 0, cut)
    masks = edit_distance.letter_mask(points, 0, cut), edit_distance.letter_mask(points, cut, len(points))
    return plain, swapping, edit_distance.fewest_edits(*masks)


@settings(max_examples=500)
@given(st.text("abcAł😀", max_size=64), st.text("abcAł😀", max_size=90))
@example("ab" * 32, "ba" * 32)
@example("a" * 64, "")
@example("", "abc")
@example("ca", "abc")
def test_distances_equal_rapidfuzz_and_masks_never_overestimate(word, other):
    points = np.array([ord(character) for character in word + other], np.uint32)
    plain, swapping, floor = measure(PATTERN, points, len(word))
    assert plain == Levenshtein.distance(word, other)
    assert swapping == OSA.distance(word, other)
    assert floor <= swapping
