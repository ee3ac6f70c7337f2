"""What stands out in a table of counts beyond chance: a group's share in some columns, against the others."""

from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

FALSE_ALARMS = 0.01  # the chance that a table with nothing in it has any finding
LEAST_RATIO = 1.2  # of two shares; among a million texts, far less would be beyond chance and of no interest
LEAST_TEXTS = 5
NEW_RATIO = 20  # a group is new if its share grew so many times
LONGEST_PEAK = 3  # periods
PEAK_MARGIN = 2  # a peak must be this much surer than a lasting change, or the change is reported

Kind = Literal["new", "rose", "fell", "peaked", "higher", "lower"]


class Finding(NamedTuple):
    group: int
    kind: Kind
    start: int  # it is about the columns start:stop
    stop: int
    inside: float  # the group's share of the texts in those columns
    outside: float  # and in the others
    texts: int  # of the group, in those columns
    evidence: float  # the G statistic


def changes(counts: np.ndarray, totals: np.ndarray) -> list[Finding]:
    """At most one for each group: a change from some period to the end, or a short peak."""
    periods = len(totals)
    spans = [(start, periods) for start in range(1, periods)]
    spans += [(at, at + length) for length in range(1, LONGEST_PEAK + 1) for at in range(1, periods - length)]
    best: dict[int, tuple[float, Finding]] = {}
    for found in _beyond_chance(counts, totals, spans):
        kind: Kind = "rose" if found.kind == "higher" else "fell"
        if found.stop < periods:
            if kind == "fell":
                continue
            kind = "peaked"
        elif found.inside >= NEW_RATIO * found.outside:
            kind = "new"
        worth = found.evidence / (PEAK_MARGIN if kind == "peaked" else 1)
        if worth > best.get(found.group, (0,))[0]:
            best[found.group] = worth, found._replace(kind=kind)
    return sorted((found for _, found in best.values()), key=lambda found: -found.evidence)


def contrasts(counts: np.ndarray, totals: np.ndarray) -> list[Finding]:
    """Each value against all the others. Of only two, one is the other's mirror and is left out."""
    found = _beyond_chance(counts, totals, [(value, value + 1) for value in range(len(totals))])
    return [one for one in found if len(totals) > 2 or one.kind == "higher"]


def _beyond_chance(counts: np.ndarray, totals: np.ndarray, spans: list[tuple[int, int]]) -> list[Finding]:
    """A G-test of each group in each span of columns, with Bonferroni's correction. The surest come first."""
    if len(totals) < 2:
        return []
    start, stop = np.array(spans).T
    running, running_totals = np.pad(counts, ((0, 0), (1, 0))).cumsum(axis=1), np.append(0, totals.cumsum())
    inside, room = running[:, stop] - running[:, start], running_totals[stop] - running_totals[start]
    whole, texts = running[:, -1:], running_totals[-1]
    apart = _log_likelihood(inside, room) + _log_likelihood(whole - inside, texts - room)
    evidence = 2 * (apart - _log_likelihood(whole, texts))
    here, elsewhere = inside / room, (whole - inside) / (texts - room)
    higher = (here >= LEAST_RATIO * elsewhere) & (inside >= LEAST_TEXTS)
    lower = (elsewhere >= LEAST_RATIO * here) & (whole - inside >= LEAST_TEXTS)
    least = NormalDist().inv_cdf(FALSE_ALARMS / evidence.size / 2) ** 2  # chi-squared, one degree of freedom
    sure = (evidence > least) & (higher | lower)
    found = []
    for group, span in np.argwhere(sure).tolist():
        figures = (table[group, span].item() for table in (here, elsewhere, inside, evidence))
        found.append(Finding(group, "higher" if higher[group, span] else "lower", *spans[span], *figures))
    return sorted(found, key=lambda one: -one.evidence)


def _log_likelihood(hits: np.ndarray, trials: np.ndarray) -> np.ndarray:
    """Binomial, at its best rate."""
    return np.add(*(part * np.log(np.maximum(part, 1) / trials) for part in (hits, trials - hits)))
