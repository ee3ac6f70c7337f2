"""Puts mistakes into texts, and says what each word was."""

import random
import re
from collections import defaultdict
from functools import cache

import numpy as np

from benchmarks.spelling import Mistake, slip
from fitting import misspellings
from textcomb_workers.languages.stop_words import stop_words
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.spelling.dictionary.lexicon import lexicon
from textcomb_workers.spelling.judge import USUAL_ERROR_RATE

FEWEST_MISTAKES = 5
HABITS, MOST_REPEATS = 0.3, 5  # this share of well-known misspellings recur, as their writer knows no better
JOINED = 0.1  # spaces tried, for each other mistake. Only one beside a function word is left out.
COMMON_ZIPF = 4.0  # above this, a word is misspelt by the square root of its frequency
TRIES = 20  # places drawn for each mistake, since a list has misspellings of only some words
_PROSE_WORD = re.compile(r"(?<!\S)([a-z]+)(?=[.,?!]?(?:\s|$))")


@cache
def kinds_of_mistake() -> dict[Mistake, int]:
    """Each kind, and its part of all mistakes. The first is the well-known ones, by their frequency."""
    typed, by_ear = misspellings.codespell(), misspellings.holbrook()
    zipf = lexicon("en").look_up(from_list([wrong for wrong, _ in typed])).zipf
    return {
        _drawn_from(typed, (zipf > 0) * 10.0**zipf): 2,
        _drawn_from(typed, np.ones(len(typed))): 1,
        _drawn_from(by_ear, np.ones(len(by_ear))): 1,
        slip: 1,
    }


def _drawn_from(pairs: list[misspellings.Pair], weights: np.ndarray) -> Mistake:
    ways: dict[str, dict[str, float]] = defaultdict(dict)
    for (wrong, right), weight in zip(pairs, weights, strict=True):
        if weight:
            ways[right][wrong] = weight

    def draw(word: str, generator: random.Random) -> str | None:
        return generator.choices([*ways[word]], [*ways[word].values()])[0] if word in ways else None

    return draw


def with_mistakes(texts: list[str], generator: random.Random) -> tuple[list[str], dict[str, str]]:
    """The texts with mistakes at the usual rate, and the word that each misspelling stands for."""
    rows, meant, uses = [_PROSE_WORD.split(text) for text in texts], {}, defaultdict(list)
    places = [(row, at) for row in rows for at in range(1, len(row), 2)]
    for row, at in places:
        uses[row[at]].append((row, at))
    zipf = lexicon("en").look_up(from_list([row[at] for row, at in places])).zipf
    chances = 10.0 ** (-np.maximum(zipf, COMMON_ZIPF) / 2)
    wanted, kinds = max(round(USUAL_ERROR_RATE * len(places)), FEWEST_MISTAKES), kinds_of_mistake()
    drawn = iter(generator.choices(places, chances.tolist(), k=TRIES * wanted))
    for mistake in generator.choices([*kinds], [*kinds.values()], k=wanted):
        for row, at in drawn:
            if (right := row[at]) not in meant and (wrong := mistake(right, generator)) and wrong != right:
                habit = mistake is next(iter(kinds)) and generator.random() < HABITS
                for other, place in [(row, at), *uses[right][: habit * generator.randint(1, MOST_REPEATS)]]:
                    other[place], meant[wrong] = wrong, right
                break
    function_words = set(stop_words("en"))
    for row, at in generator.sample(places, round(JOINED * wanted)):
        pair = row[at : at + 3 : 2]
        if row[at + 1] == " " and len(pair) == 2 and function_words & {*pair} and not meant.keys() & pair:
            meant["".join(pair)], row[at + 1] = " ".join(pair), ""
    return ["".join(row) for row in rows], meant
