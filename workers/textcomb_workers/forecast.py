"""The work of each phase of a job, from its size alone, as it was measured on public corpora.

The seconds are one machine's, so only their ratios count: a running job, or a trial on a sample, gives the
scale. fitting/phase_costs.py fits the seconds for each measure of size, and writes phase_costs.json.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

COSTS_FILE = Path(__file__).with_name("phase_costs.json")
TERMS_PER_BYTE = {"words": 0.08, "chars": 0.75}
SEARCHED_TERMS = 30  # rows with fewer terms are usually searched, and others swept
SEARCH_GROWTH = 1.45  # the power of the rows that searching them all takes
LEARNT_WHOLE, LEARNT_SAMPLE = 100_000, 32_000  # the rows that the clusters are learned from: see the map


class Cost(NamedTuple):
    """In seconds of one core."""

    serial: float  # of the stages that are one unit
    parallel: float

    def on(self, cores: int) -> float:
        return self.serial + self.parallel / cores


def sizes(rows: int, text_bytes: int, kind_of_terms: str, fuzzy: float | None) -> dict[str, float]:
    """The measures of a job that its costs are sums of."""
    terms = text_bytes * TERMS_PER_BYTE[kind_of_terms]
    swept = terms > SEARCHED_TERMS * rows or fuzzy is not None
    learnt = (rows if rows <= LEARNT_WHOLE else LEARNT_SAMPLE) / rows
    return {
        "job": 1,
        "rows": rows,
        "bytes": text_bytes,
        "words": text_bytes**0.5,  # distinct ones, by Heaps' law
        "terms": terms,
        "root_rows": rows**0.5,
        "learnt_rows": learnt * rows,
        "learnt_terms": learnt * terms,
        "linked_rows": learnt * rows * (rows > LEARNT_WHOLE),  # a sample needs a graph of its own
        "linked_terms": learnt * terms * (rows > LEARNT_WHOLE),
        "swept_terms": swept * terms * rows,
        "searched_terms": (not swept) * terms * rows ** (SEARCH_GROWTH - 1),
    }


def forecast(phase: str, size: dict[str, float]) -> Cost | None:
    """None for a phase whose cost depends on more than the size, such as a model's."""
    if phase not in _costs():
        return None
    return Cost(
        *(sum(each * size[name] for name, each in _costs()[phase][part].items()) for part in Cost._fields)
    )


@cache
def _costs() -> dict[str, dict[str, dict[str, float]]]:
    return json.loads(COSTS_FILE.read_text())
