"""log10 of the odds that a word is a typo of its best candidate. Each `best` table has a row for each word.

The weights are rounded from two logistic regressions: docs/spelling.md.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.spelling.candidates import ACCENT, EDIT, LEARNT, SPLIT

DOUBLING_COST, NEAR_KEY_COST, ANY_LETTER_COST = 1.6, 2.9, 4.3  # the most that such a typo costs
SURE = 9.0

# The weights of `alone`
BIAS, PRIOR, COST, LARGE_CORPUS = 0.2, 0.5, 0.33, 0.1
SHORT, SHORT_COST, SHORT_LISTED, LONG_WORD = 0.15, 0.06, 0.04, 6  # for each letter short of a long word
OVER_NAME, NAME_LEAD, MOST_OVER_NAME = 0.3, 2, 1.5  # the score's lead over that of being a name
LISTED, OVERUSED = 0.22, 0.65  # how often people write the word, and how far that exceeds the score
KNOWN, LEARNT_WORD, DERIVED, DERIVED_BY_DOUBLING = 2.0, 1.2, 1.6, 0.3
# Of `_listed_typo`, and of the `ceiling` that it sets
TYPO_BIAS, TYPO_SCORE, TYPO_LENGTH, TYPO_LONGEST = -4.5, 0.65, 0.32, 9
TYPO_DERIVED, TYPO_SPLIT, TYPO_INTERNATIONAL, TYPO_INITIALS = 0.27, 0.4, 0.5, 1.2
CEILING_SLOPE, CEILING_LOCAL, CEILING_GAIN, CEILING_USES = 1.5, 0.5, 2, 0.3
# Of `from_corpus`
GAIN, RECURRING, OVER_EXPECTED, NAME_SHARE = 0.4, 1.55, 0.5, 3.6
MOST_FIT, MOST_DERIVED_FIT, RARE_BESIDE_CANDIDATE = 1.2, 0.6, 0.15
EXPECTED_FIT, EXPECTED_FIT_SLOPE = 0.5, 0.17
BASE_REPEATS, TYPO_RATE_OFFSET, TYPO_RATES = 0.7, 0.5, (0.01, 0.2)  # how often a typo is expected
WELL_KNOWN_REPEATS = 10  # of a typo like `recieved` tokens as one, where the corpus lacks its correction


def columns(table: pa.Table, names: str) -> list[np.ndarray]:
    return [table[name].to_numpy() for name in names.split()]


def alone(best: pa.Table, score: np.ndarray, tokens: int) -> np.ndarray:
    """What the word and its candidate say, at the usual error rate. Short words lie close together."""
    kind, cost, name_zipf, listed, length = columns(best, "kind cost name_zipf listed length")
    known, derived = columns(best, "known derived")
    odds = BIAS + PRIOR * (score + cost) - COST * cost
    odds -= np.maximum(LONG_WORD - length, 0) * (SHORT + SHORT_COST * cost + SHORT_LISTED * listed)
    odds += OVER_NAME * np.clip(score - name_zipf - NAME_LEAD, -np.inf, MOST_OVER_NAME * ~(known | derived))
    odds -= LISTED * listed + OVERUSED * np.maximum(listed - score, 0) * (listed > 0)
    derivation = derived * np.where(cost < DOUBLING_COST, DERIVED_BY_DOUBLING, DERIVED)
    odds -= KNOWN * known + LEARNT_WORD * (kind == LEARNT) + derivation
    odds -= LARGE_CORPUS * np.clip(np.log10(tokens + 1) - 3, 0, 3)  # there, a typo has a gain to show
    return np.where(kind >= ACCENT, SURE, odds)


def ceiling(best: pa.Table, gain: np.ndarray | int, uses: np.ndarray | int) -> np.ndarray:
    """The highest odds for a word that wordfreq lists, such as `venmo`. The corpus can lift them."""
    kind, listed, international = columns(best, "kind listed international")
    lift = CEILING_LOCAL * (international == 0) + CEILING_GAIN * np.maximum(gain, 0)
    lift = lift + CEILING_USES * np.log10(1 + uses)
    return np.where((listed > 0) & (kind < ACCENT), CEILING_SLOPE * (_listed_typo(best) + 1) + lift, SURE)


def _listed_typo(best: pa.Table) -> np.ndarray:
    """For a word that wordfreq lists. A typo is as common as its score predicts; a brand need not be."""
    kind, zipf, cost, length, derived = columns(best, "kind zipf cost length derived")
    initials = (length == 3) & (pc.utf8_length(best["text"]).to_numpy() != 3)  # wth
    odds = TYPO_SCORE * (zipf - cost) + TYPO_LENGTH * np.minimum(length, TYPO_LONGEST) + TYPO_BIAS
    international = TYPO_INTERNATIONAL * best["international"].to_numpy()
    odds -= TYPO_DERIVED * derived + TYPO_SPLIT * (kind == SPLIT) + international
    return odds - TYPO_INITIALS * initials


class Evidence(NamedTuple):
    """What a corpus shows of each word."""

    gain: np.ndarray  # what the neighbours add to its candidates' score, on average
    tokens: np.ndarray
    contexts: np.ndarray  # distinct pairs of neighbours
    uses: np.ndarray  # of its best candidate
    names: np.ndarray  # its tokens that are names, code or foreign


def from_corpus(best: pa.Table, evidence: Evidence) -> np.ndarray:
    """What the corpus adds: how well the candidates fit, and how often and how variously the word recurs.

    A typo may recur if it is easily made, and its correction is common and fits each time. Jargon has other
    neighbours than its candidate. `pretrained` fits wherever `pre trained` does, so that proves little.
    """
    (kind, cost, derived), (gain, tokens, contexts, uses, names) = (
        columns(best, "kind cost derived"),
        evidence,
    )
    easy = cost < np.where(derived, DOUBLING_COST, ANY_LETTER_COST)
    rare = (cost < ANY_LETTER_COST) & (tokens < RARE_BESIDE_CANDIDATE * uses)
    fit = np.clip(gain, -1, np.where(easy, MOST_FIT, MOST_DERIVED_FIT * rare))
    # The commoner a word, the less it gains where it belongs, and the more it loses where it does not.
    expected_fit = EXPECTED_FIT - EXPECTED_FIT_SLOPE * np.clip(np.log10(uses + 1) - 1, 0, 3)
    well_known = np.clip(2 * _listed_typo(best) + 1, 0, 1) * (kind == EDIT) * ~derived
    repeats = np.maximum(tokens / WELL_KNOWN_REPEATS**well_known, np.minimum(tokens, 1 + uses))
    recurring = RECURRING * (fit * np.log10(contexts) - expected_fit * np.log10(repeats))
    expected = BASE_REPEATS + uses * np.clip(10.0 ** (TYPO_RATE_OFFSET - cost), *TYPO_RATES)
    too_often = OVER_EXPECTED * np.log10(1 + (repeats - 1) / expected)
    too_often += np.log10(1 + np.maximum(repeats - 2, 0) / (uses + 2))
    return (GAIN * gain + recurring - too_often - NAME_SHARE * names / tokens) * (kind < ACCENT)
