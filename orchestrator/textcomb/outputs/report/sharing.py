"""A page for sharing has no rows. Nor may its names and terms give away the words of a few rows."""

from itertools import chain
from typing import Any

import numpy as np
import pyarrow.compute as pc

from textcomb.results.data import ResultData
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.text.tokens import tokenise
from textcomb_workers.weights.data import TERMS
from textcomb_workers.weights.terms import terms_of

MIN_ROWS = 5  # what fewer rows have in common is left out


def without_rare_words(contents: dict[str, Any], result: ResultData) -> dict[str, Any]:
    """The contents, less the words that few rows use, and all words of cells and regions with few rows."""
    cells, levels = contents["cells"], contents["levels"]
    parts = {key: [name.split(", ") for name in level["names"]] for key, level in levels.items()}
    lists = chain(cells["terms"], *parts.values(), *(level["terms"] for level in levels.values()))
    common = _common(sorted(set(chain(*lists))), result)
    given = {name.name for name in result.given_names}

    def keep(word_lists: list[list[str]], sizes: np.ndarray) -> list[list[str]]:
        pairs = zip(word_lists, sizes, strict=True)
        return [[word for word in words if word in common and size >= MIN_ROWS] for words, size in pairs]

    def shared(key: str, level: dict[str, Any]) -> dict[str, Any]:
        sizes, names = np.bincount(level["ofCell"], cells["hits"]), list[str]()
        for group, (whole, kept) in enumerate(zip(level["names"], keep(parts[key], sizes), strict=True)):
            name = whole if whole in given else ", ".join(kept)
            names.append(name if name and name not in names else f"{name} ({key} {group})".lstrip())
        return level | {"names": names, "terms": keep(level["terms"], sizes)}

    return contents | {
        "cells": cells | {"terms": keep(cells["terms"], cells["hits"])},
        "levels": {key: shared(key, level) for key, level in levels.items()},
    }


def _common(phrases: list[str], result: ResultData) -> set[str]:
    """The phrases whose every term is in at least MIN_ROWS rows."""
    tokens, vocabulary = tokenise(from_list(phrases)), result.model.load(TERMS)
    terms, links = terms_of(tokens.words, result.settings, result.info["language"])
    frequent = vocabulary.terms.filter(vocabulary.df >= MIN_ROWS)
    rare_words = links @ np.invert(pc.is_in(terms, frequent)).astype(np.int64) > 0
    rare_before = np.append(0, np.cumsum(rare_words[tokens.ids]))[tokens.indptr]
    return {phrase for phrase, rare in zip(phrases, np.diff(rare_before), strict=True) if not rare}
