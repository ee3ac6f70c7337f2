"""The odds that a word is a typo of its best candidate: a logistic regression, in log10.

fitting/odds.py fits a weight for each of the `features`, and writes them to odds.json.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textcomb_workers.spelling.candidates import ACCENT, LEARNT, SPLIT

WEIGHTS_FILE = Path(__file__).with_name("odds.json")
SURE = 9.0  # for a missing accent, a stretch or `alot`
INITIALS_CONTEXTS = 5  # what may be initials is only corrected if a corpus shows it in this many places


class Evidence(NamedTuple):
    """What a corpus shows of each word. The defaults are for a word that is judged alone."""

    gain: np.ndarray | float = 0  # what the neighbours add to its candidates' score, on average
    contexts: np.ndarray | int = 1  # distinct pairs of neighbours: copies of a text count once
    uses: np.ndarray | int = 0  # of its best candidate
    marked: np.ndarray | float = 0  # the share of its tokens that are names, code, links or not prose
    guarded: np.ndarray | float = 0  # the share of its other tokens that are GUARDED
    strangers: np.ndarray | float = 0  # how many of its two neighbours are rare and in doubt, on average
    corpus_tokens: int = 0
    jargon: float = 1  # how much of the corpus is in doubt and near no word, against what is usual


def columns(table: pa.Table, names: str) -> list[np.ndarray]:
    return [table[name].to_numpy() for name in names.split()]


def log_odds(best: pa.Table, score: np.ndarray, evidence: Evidence) -> np.ndarray:
    """At the usual error rate. `best` has each word's best candidate, and `score` that one's score."""
    (kind, initials), odds = columns(best, "kind initials"), np.zeros(len(best))
    for name, values in features(best, score, evidence).items():
        odds += _weights()[name] * values
    odds[initials & (evidence.contexts < INITIALS_CONTEXTS)] = -SURE
    return np.where(kind >= ACCENT, SURE, odds)


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS_FILE.read_text())


def features(best: pa.Table, score: np.ndarray, seen: Evidence) -> dict[str, np.ndarray | float]:
    """`candidates_for` explains the columns. Each bound keeps an extreme value from deciding alone."""
    kind, cost, length, listed, name_zipf = columns(best, "kind cost length listed name_zipf")
    known, disputed, derived, international = columns(best, "known disputed derived international")
    extra_letter, same_start, same_end, same_last = columns(
        best, "extra_letter same_start same_end same_last"
    )
    is_listed, split, letters = listed > 0, kind == SPLIT, np.minimum(length, 10)
    shortness, gain = np.maximum(6 - length, 0), np.clip(seen.gain, -1, 2)
    size = np.log10(1 + seen.corpus_tokens / 1000)
    too_often = np.log10(1 + (seen.contexts - 1) / (1 + seen.uses))
    return {
        "bias": 1.0,
        # The word and its candidate. Short words lie close together.
        "prior": score + cost,
        "cost": cost,
        "shortness": shortness,
        "lead_over_name": np.clip(score - name_zipf, -2, 4),
        "known": known,
        "disputed": disputed,
        "derived": derived,
        "extra_letter": extra_letter,
        "extra_letter_cost": extra_letter * cost,
        "same_end": same_end,
        "same_last": same_last,
        "learnt": kind == LEARNT,
        "split_score": split * score,
        "split_derived": split & derived,
        # A word that wordfreq lists: a typo is as common as its score predicts, and a brand need not be.
        "listed": is_listed,
        "listed_zipf": listed,
        "listed_score": is_listed * score,
        "listed_above_score": is_listed * np.maximum(listed - score, 0),
        "listed_length": is_listed * letters,
        "listed_shortness_score": is_listed * shortness * score,
        "listed_same_start": is_listed & same_start,
        "listed_split": is_listed & split,
        "international": international,
        # The corpus. A typo's candidate fits its neighbours, and is used more than the typo is.
        "size": size,
        "jargon": np.log10(seen.jargon),
        "gain": gain,
        "gain_derived": gain * derived,
        "gain_split": gain * split,
        "gain_contexts": gain * np.log10(seen.contexts),
        "contexts": np.log10(seen.contexts),
        "too_often": too_often,
        "too_often_listed_score": too_often * is_listed * (score - listed),
        "too_often_listed_length": too_often * is_listed * letters,
        "candidate_unused": (seen.uses == 0) * size,
        "marked": seen.marked,
        "guarded": seen.guarded * (seen.guarded < 1),  # where all are, `judge` asks for higher odds instead
        "strangers": seen.strangers,
    }
