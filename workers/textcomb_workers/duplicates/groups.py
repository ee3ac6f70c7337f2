"""Groups of duplicates: in row order, each text joins its best earlier first member, or becomes one.

Whether a row is a first member depends on all the rows before it, so this is one pass. It is short, because
it visits only the rows that match another, and their scores are known.
"""

import numpy as np

from textcomb_workers.duplicates.matches import CROWDED, Matches
from textcomb_workers.duplicates.score import Compared, PairBuffers, score
from textcomb_workers.numerics.jit import kernel


def group(texts: Compared, matches: Matches, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row's first member (int32; -1 if it is one), and its score against it (float32)."""
    rows = len(texts.letters)
    first, scores = np.full(rows, -1, np.int32), np.zeros(rows, np.float32)
    if not len(matches.rows):
        return first, scores
    buffers = PairBuffers.sized_for(texts, np.append(matches.rows, matches.others))
    starts = np.append(np.flatnonzero(np.diff(matches.rows, prepend=-1)), len(matches.rows))
    _group(texts, buffers, matches, starts, float(threshold), np.zeros((2, rows), np.int32), (first, scores))
    rounded_below = matches.rows[(first[matches.rows] >= 0) & (scores[matches.rows] < np.float64(threshold))]
    scores[rounded_below] = np.nextafter(scores[rounded_below], 1)  # as 0.9 is in float32
    return first, scores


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
