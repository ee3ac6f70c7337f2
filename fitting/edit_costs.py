"""Fits the cost of each kind of edit: `python -m fitting.edit_costs`.

Among a misspelling's candidates, each has a probability in proportion to 10 ** (Zipf value - cost). The
fit makes the right ones as likely as it can, by coordinate descent through the corrector's own search.
It starts from the present costs. Many sets of costs fit almost equally well, so another start ends elsewhere.
"""

import json
import random

import numpy as np

from fitting import misspellings
from fitting.misspellings import Pair
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.spelling.dictionary.letters import encode
from textcomb_workers.spelling.dictionary.lexicon import lexicon
from textcomb_workers.spelling.dictionary.mistakes import COSTS_FILE, Costs, error_model
from textcomb_workers.spelling.dictionary.search import search

TYPING_ERRORS = 3000  # drawn from codespell's list, so that it does not drown Holbrook's
STEPS = (0.4, 0.2, 0.1)
BOUNDS = 0.1, 4.5  # the lists have few stray letters, and without a bound none would ever be corrected
CANDIDATES, WINDOW = 8, 4.0
UNEXPLAINED = 1e-3  # added to each probability: some misspellings are beyond any costs


def fit(pairs: list[Pair], start: Costs, steps: tuple[float, ...] = STEPS) -> Costs:
    known = lexicon("en")
    wrong, right = (from_list(column) for column in zip(*pairs, strict=True))
    meant = known.look_up(right).target
    usable = (meant >= 0) & ~known.look_up(wrong).known
    typed, meant = encode(wrong.filter(usable)), meant[usable]
    floors = np.full(len(meant), -20.0)

    def loss(costs: Costs) -> float:
        errors = error_model("en", costs)
        found, scores = search(typed, floors, known.index, known.target_zipf, errors, CANDIDATES, WINDOW)
        weights = 10.0 ** scores.astype(float)
        chance = (weights * (found == meant[:, None])).sum(axis=1) / np.maximum(weights.sum(axis=1), 1e-30)
        return -np.log(chance + UNEXPLAINED).mean()

    best, least = start, loss(start)
    for step in steps:
        before = None
        while best != before:
            before = best
            for name in Costs._fields:
                for change in (-step, step):
                    tried = best._replace(
                        **{name: float(np.clip(getattr(best, name) + change, *BOUNDS).round(2))}
                    )
                    if (value := loss(tried)) < least:
                        best, least = tried, value
                        break
    return best


if __name__ == "__main__":
    barred = misspellings.scored("birkbeck")  # the candidates are scored on all of it
    by_ear, typed = (
        [p for p in pairs if p[0] not in barred]
        for pairs in (misspellings.holbrook(), misspellings.codespell())
    )
    sample = by_ear + random.Random(0).sample(typed, TYPING_ERRORS)
    present = Costs(**json.loads(COSTS_FILE.read_text()))
    COSTS_FILE.write_text(json.dumps(fit(sample, present)._asdict(), indent=2) + "\n")
