"""Find the terms that `--fuzzy` counts as one: the vocabulary joined with itself, a range to a unit."""

import numpy as np
from scipy import sparse

from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Stage, Unit, planned
from textcomb_workers.weights.fuzzy import by_length, earlier_matches, symmetric

READS = ("join_order", "matches")  # what `load_matches` needs
UNIT_TERMS = 16_384


def order_terms(unit: Unit) -> None:
    terms = unit.load("all_terms")["terms"]
    order = by_length(terms)
    unit.save("join_order", order=order, terms=terms.take(order))
    starts = range(0, len(terms), UNIT_TERMS)
    unit.plan("join", [f"terms {start + 1}-{min(start + UNIT_TERMS, len(terms))}" for start in starts])


def join(unit: Unit) -> None:
    ordered, start = unit.load("join_order"), unit.index * UNIT_TERMS
    assert unit.settings.fuzzy is not None
    pairs = earlier_matches(ordered["terms"], start, start + UNIT_TERMS, unit.settings.fuzzy)
    unit.save(f"matches/{unit.index}", pairs=ordered["order"][pairs])


def load_matches(unit: Unit) -> sparse.csr_array:
    """Terms x terms, in the order of `all_terms`: 1 where two match. Symmetric, with the diagonal."""
    terms = len(unit.load("join_order")["order"])
    parts = [unit.load(f"matches/{index}")["pairs"] for index in range(-(-terms // UNIT_TERMS))]
    return symmetric(np.hstack([np.empty((2, 0), np.int32), *parts]), terms)


def _if_fuzzy(job: Job) -> list[str]:
    return ["all terms"] if job.settings.fuzzy is not None else []


STAGES = (
    Stage("order terms", "weigh", order_terms, _if_fuzzy, reads=("all_terms",)),
    Stage("join", "weigh", join, planned, reads=("join_order",)),
)
