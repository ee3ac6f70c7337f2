"""Each fitting script on a little data."""

import json
import random

import pytest

from benchmarks import spelling
from fitting import disputed_words, edit_costs, misspellings, odds
from textcomb_workers.spelling.dictionary.mistakes import COSTS_FILE, Costs
from textcomb_workers.spelling.odds import WEIGHTS_FILE

pytestmark = pytest.mark.usefixtures("data")


def test_no_scored_misspelling_is_fitted_on():
    fitted = {wrong for wrong, _ in misspellings.codespell() + misspellings.holbrook()}
    scored = (
        spelling.well_known()
        + spelling.pairs("norvig1")
        + spelling.pairs("norvig2")
        + spelling.pairs("aspell")
    )
    assert len(fitted) > 20_000
    assert not fitted & {wrong for wrong, _ in scored}
    assert not fitted & {wrong for wrong, _ in spelling.not_fitted_on("birkbeck")}


def test_words_are_disputed_where_the_dictionaries_disagree():
    found = set(disputed_words.disputed({"skilfully", "Truely", "wierd", "Venmo"}))
    assert {"wierd", "similiar"} <= found
    assert not {"truely", "venmo", "the"} & found


def test_a_cost_that_is_too_high_comes_down():
    pairs = random.Random(0).sample(misspellings.codespell(), 150)
    start = Costs(**json.loads(COSTS_FILE.read_text()))._replace(swap=4.0)
    assert edit_costs.fit(pairs, start, steps=(2.0,)).swap == 2


def test_the_odds_are_fitted_for_the_shipped_features():
    generator = random.Random(0)
    corpus = list(odds.from_corpus("stackoverflow", {30_000: 1}, generator))
    weights = odds.fit([corpus, [odds.from_wordfreq(2000, generator)]])
    assert list(weights) == list(json.loads(WEIGHTS_FILE.read_text()))
    assert weights["gain"] > 0 > weights["cost"]
