from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from textcomb_workers.errors import InputError
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.weights import fuzzy

# `a`, `A` and `š` share a class of letters.
WORDS = st.lists(st.text("abcAšł", min_size=1, max_size=12), unique=True, max_size=40)
SIMILARITIES = st.sampled_from(["0.1", "0.5", "0.6", "2/3", "0.7", "0.75", "0.8", "0.9", "1"]).map(Fraction)


def reference(queries, terms, similarity):
    """The paper's equation 9, in whole numbers."""
    longer = np.maximum.outer(list(map(len, queries)), list(map(len, terms)))
    apart = cdist(queries, terms, scorer=Levenshtein.distance)
    return (longer - apart) * similarity.denominator >= similarity.numerator * longer


def self_join(terms, similarity, size):
    order = fuzzy.by_length(from_list(terms))
    ordered, starts = from_list(terms).take(order), range(0, len(terms) + 1, size)
    parts = [fuzzy.earlier_matches(ordered, start, start + size, float(similarity)) for start in starts]
    return fuzzy.symmetric(order[np.hstack(parts)], len(terms)).toarray()


@given(WORDS, WORDS, SIMILARITIES)
def test_matches_equal_the_definition(queries, terms, similarity):
    found = fuzzy.matches(from_list(queries), from_list(terms), float(similarity))
    assert np.array_equal(found.toarray(), reference(queries, terms, similarity))


@given(WORDS, SIMILARITIES, st.integers(1, 50))
def test_the_ranges_of_a_self_join_cover_each_pair_once(terms, similarity, size):
    assert np.array_equal(self_join(terms, similarity, size), reference(terms, terms, similarity))


@pytest.mark.parametrize("length", [6, 20, 64])
def test_many_blocks_and_the_longest_words(length, monkeypatch):
    monkeypatch.setattr(fuzzy, "_BLOCK", 150)
    generator = np.random.default_rng(length)
    sizes = generator.integers(length - 3, length + 1, 900)
    terms = sorted({"".join(generator.choice(list("abc"), size, p=[0.7, 0.2, 0.1])) for size in sizes})
    expected = reference(terms, terms, Fraction(3, 4))
    assert len(terms) < expected.sum() < expected.size
    assert np.array_equal(self_join(terms, 0.75, 333), expected)


def test_a_similarity_that_matches_everything_is_refused(monkeypatch):
    monkeypatch.setattr(fuzzy, "MOST_MATCHES", 100)
    terms = from_list(f"word{number}" for number in range(50))
    with pytest.raises(InputError, match="Raise it"):
        fuzzy.matches(terms, terms, 0.2)
