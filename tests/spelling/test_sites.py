from itertools import pairwise

import numpy as np

from textcomb_workers.spelling.sites import find_sites


def test_a_site_has_its_own_texts_neighbours_and_the_level_that_it_has_alone():
    random = np.random.default_rng(0)
    indptr = np.append(0, random.choice([0, 1, 2, 12], 300).cumsum())
    ids = random.integers(0, 30, indptr[-1], np.int32)
    flags = np.packbits(random.random((len(ids), 8)) < 0.2)
    watched, votes = random.random(30) < 0.5, random.integers(-3, 3, 30, np.int8)
    neighbours, levels = [], []
    for start, stop in pairwise(indptr):
        padded = [-1, *ids[start:stop], -1]
        neighbours += [padded[at : at + 3] for at in range(stop - start) if watched[padded[at + 1]]]
        alone = find_sites(ids[start:stop], flags[start:stop], np.array([0, stop - start]), watched, votes)
        levels += alone.level.tolist()
    sites = find_sites(ids, flags, indptr, watched, votes)
    assert np.column_stack([sites.left, sites.word, sites.right]).tolist() == neighbours
    assert sites.level.tolist() == levels
