"""Find the terms that `--fuzzy` counts as one: the vocabulary joined with itself, a range to a unit."""

import numpy as np
from scipy import sparse

from textcomb_workers.engine.blobs import Key
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Stage, Unit, planned
from textcomb_workers.weights.data import ALL_TERMS
from textcomb_workers.weights.fuzzy import by_length, earlier_matches, symmetric

UNIT_TERMS = 16_384

BY_LENGTH = Key("join_order", np.ndarray)  # int32: the places of all the terms, shortest first
MATCHES = Key("matches", np.ndarray)  # int32[2, pairs]: places among all the terms
READS = (BY_LENGTH, MATCHES)  # what `load_matches` needs


def order_terms(unit: Unit) -> None:
    terms = unit.load(ALL_TERMS)
    unit.save(BY_LENGTH, by_length(terms))
    starts = range(0, len(terms), UNIT_TERMS)
    unit.plan("join", [f"terms {start + 1}-{min(start + UNIT_TERMS, len(terms))}" for start in starts])


def join(unit: Unit) -> None:
    order, start = unit.load(BY_LENGTH), unit.index * UNIT_TERMS
    assert unit.settings.fuzzy is not None
    pairs = earlier_matches(unit.load(ALL_TERMS).take(order), start, start + UNIT_TERMS, unit.settings.fuzzy)
    unit.save(MATCHES[unit.index], order[pairs])


def load_matches(unit: Unit) -> sparse.csr_array:
    """Terms x terms, in the order of `ALL_TERMS`: 1 where two match. Symmetric, with the diagonal."""
    terms = len(unit.load(BY_LENGTH))
    parts = unit.load_all(MATCHES, -(-terms // UNIT_TERMS))
    return symmetric(np.hstack([np.empty((2, 0), np.int32), *parts]), terms)


def if_fuzzy(job: Job) -> list[str]:
    return ["all terms"] if job.settings.fuzzy is not None else []


STAGES = (
    Stage("order terms", "weigh", order_terms, if_fuzzy, reads=(ALL_TERMS,)),
    Stage("join", "weigh", join, planned, reads=(ALL_TERMS, BY_LENGTH)),
)
