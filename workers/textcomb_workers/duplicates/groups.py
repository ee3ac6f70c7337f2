"""Groups of duplicates: in row order, each text joins its best earlier first member, or becomes one.

Whether a row is a first member depends on all the rows before it, so this is one pass. It is short, because
it visits only the rows that match another, and their scores are known.
"""

from collections.abc import Callable

import numpy as np

from textcomb_workers.duplicates.matches import CROWDED, Matches, renumbered
from textcomb_workers.duplicates.score import Compared, PairBuffers, score
from textcomb_workers.numerics.jit import kernel


def group(
    texts_of: Callable[[np.ndarray], Compared], matches: Matches, threshold: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that join a group, their first members, and their scores against those (float32)."""
    held, places = renumbered(np.append(matches.rows, matches.others))
    matches = Matches(places[: len(matches.rows)], places[len(matches.rows) :], matches.scores)
    first, scores = np.full(len(held), -1, np.int32), np.zeros(len(held), np.float32)
    starts = np.append(np.flatnonzero(np.diff(matches.rows, prepend=-1)), len(matches.rows))
    texts, beside = texts_of(held), np.zeros((2, len(held)), np.int32)
    _group(texts, PairBuffers.sized_for(texts), matches, starts, float(threshold), beside, (first, scores))
    rounded_below = scores < np.float64(threshold)  # as 0.9 is in float32
    scores[rounded_below] = np.nextafter(scores[rounded_below], 1)
    return held[first >= 0], held[first[first >= 0]], scores[first >= 0]


@kernel
def _group(
    texts: Compared,
    buffers: PairBuffers,
    matches: Matches,
    starts: np.ndarray,
    threshold: float,
    beside: np.ndarray,
    out: tuple[np.ndarray, np.ndarray],
) -> None:
    """A row that matches only later members of a group is scored against the first members near that group.

    Those are its own, and the rows that matched it likewise and then started groups. `beside` links them:
    `latest[f]` is the last such row of f's group, `earlier[r]` the one before r, and 0 ends the list.
    """
    (first, scores), latest, earlier = out, beside[0], beside[1]
    for place in range(len(starts) - 1):
        start, stop, best = starts[place], starts[place + 1], 0.0
        row = matches.rows[start]
        for at in range(start, stop):
            if first[matches.others[at]] < 0 and matches.scores[at] > best:
                first[row], best = matches.others[at], matches.scores[at]
        for at in range(start, start if best else stop):
            other = first[matches.others[at]]
            for tried in range(CROWDED):
                value = score(texts, buffers, row, other, threshold)
                if value > best or (value == best and other < first[row]):
                    first[row], best = other, value
                other = earlier[other] if tried else latest[other]
                if not other:
                    break
        scores[row] = best
        if not best:
            near = first[matches.others[start]]
            earlier[row], latest[near] = latest[near], row
