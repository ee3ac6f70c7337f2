import pytest

from benchmarks import spelling

pytestmark = pytest.mark.usefixtures("data")


@pytest.mark.parametrize(("name", "target"), spelling.TARGETS.items())
def test_the_best_candidate_is_right(name, target):
    assert spelling.right_share(name, spelling.best_candidates) >= target


def test_planted_misspellings_are_restored_and_little_else_changes():
    mistakes = spelling.real_mistakes("norvig1", "norvig2")
    _, restored, changed = spelling.planted(spelling.texts_of("bbc"), mistakes, 0.1, spelling.our_texts)
    assert restored >= 0.84
    assert changed <= 0.0003


def test_well_known_misspellings_are_restored_without_a_hint_from_the_corpus():
    _, restored, changed = spelling.planted_once(
        spelling.texts_of("bbc"), spelling.well_known(), spelling.our_texts
    )
    assert restored >= 0.82
    assert changed <= 0.00015
