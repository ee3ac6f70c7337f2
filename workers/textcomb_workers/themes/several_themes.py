"""Labels a corpus in which a text may have any number of themes, so that each is judged by itself.

The user says which texts have a theme, and never which lack it. So a chance is measured from that of an
ordinary text, up to that of the texts that are known to have the theme.
"""

import numpy as np

from textcomb_workers.numerics.products import Spread, times
from textcomb_workers.themes.one_theme import one_theme
from textcomb_workers.themes.regression import Penalty, regress
from textcomb_workers.themes.spreading import Evidence, propagated

# From keywords, which miss about half of a theme's texts
REACH, STEPS = 0.9, 20
NEIGHBOUR_VOTE, DIRECTION_VOTE = 1.7, 1.2
FURTHER_THEME = 0.5  # of the neighbours' vote, for a text that has a keyword already
RIVAL_STEPS = 4  # in which a walk may meet another theme first
RIDGE = 3  # times the mean variance of an axis
LEAST_ALONG = 0.3  # a theme whose own texts hardly lie in one direction would have its noise magnified

# From examples
PENALTY = Penalty(0.07, 0.15)
HINT_TRUST = 4  # against an example
LEAST_TRUST = 0.1  # that an example of one theme lacks the others
SMOOTHING = 0.5
ODDS = 5  # the corpus stands in for the texts that lack a theme, and so lowers its odds about this much
# Where each example has one theme, so have most texts. Then the odds are scaled by these.
BEST_THEME, OTHER_THEMES = 1.5, 0.3


def several_themes(evidence: Evidence, spread: Spread) -> np.ndarray:
    """[n, themes]: each text's chance of each theme."""
    chances = (evidence.has_keyword | evidence.is_example).astype(np.float32)
    taught, keyed = (np.flatnonzero(said.any(axis=0)) for said in (evidence.is_example, evidence.has_keyword))
    learnt = np.zeros_like(chances)
    if len(taught):
        learnt[:, taught] = _like_examples(evidence, taught, spread)
    if len(keyed):
        found = np.maximum(chances, learnt)
        learnt[:, keyed] = np.maximum(learnt, _like_matches(evidence, found, spread))[:, keyed]
    return np.maximum(chances, learnt)


def _like_matches(evidence: Evidence, found: np.ndarray, spread: Spread) -> np.ndarray:
    """Two votes: the theme that a walk from a text meets first, and the text's direction.

    A walk from anywhere soon meets a common theme, if no other stops it. So where other themes are few,
    a text's walks must meet the theme more often than an ordinary text's do.
    """
    held, usual = found.max(axis=1) > 0.5, np.minimum(found.mean(axis=0), 0.9)
    reached = propagated(found * held[:, None], held, evidence.walk, REACH, STEPS, spread)
    reached = times(evidence.walk, reached, spread)
    ordinary = 0 if held.all() else np.median(reached[~held], axis=0)
    rivals = np.maximum(float(held.mean()) - usual, 0)
    by_chance = np.maximum(usual, ordinary * (1 - rivals) ** RIVAL_STEPS)
    reached[held] *= FURTHER_THEME

    vectors = evidence.meaning if evidence.meaning.size else evidence.latent - evidence.latent.mean(axis=0)
    gram = vectors.T @ vectors
    gram += np.eye(len(gram)) * max(RIDGE * np.trace(gram) / len(gram), 1)
    along = vectors @ np.linalg.solve(gram, vectors.T @ (found - usual))
    along /= np.maximum((along * found).sum(axis=0) / np.maximum(found.sum(axis=0), 1), LEAST_ALONG)
    return np.clip(NEIGHBOUR_VOTE * (reached - by_chance) / (1 - by_chance) + DIRECTION_VOTE * along, 0, 1)


def _like_examples(evidence: Evidence, taught: np.ndarray, spread: Spread) -> np.ndarray:
    """A regression of each theme's examples against the other examples, and against the corpus."""
    is_example, is_hint = evidence.is_example[:, taught], evidence.is_hint[:, taught]
    listings = is_example.sum(axis=1, keepdims=True)
    # Where examples are listed under all their themes, an example surely lacks those that do not list it.
    completeness = np.clip(2 * (listings > 1).sum() / (listings > 0).sum(), LEAST_TRUST, 1)
    against = np.where(listings > 0, completeness, is_example.sum(axis=0) / len(listings))
    trust = np.where(is_example, 1, np.where(is_hint, HINT_TRUST, against)).astype(np.float32)
    given = evidence.present, evidence.meaning
    fitted = regress(*given, (is_example | is_hint).astype(np.float32), trust, PENALTY, spread)

    chances = fitted.chances(*given, spread)
    ordinary = np.minimum(np.median(chances, axis=0), 0.5)
    chances = np.maximum(chances - ordinary, 0) / (1 - ordinary)
    chances = propagated(chances, listings[:, 0] > 0, evidence.walk, SMOOTHING, 3, spread)
    best = one_theme(evidence, spread)[:, taught]
    odds = ODDS * (BEST_THEME * best + OTHER_THEMES * (1 - best)) ** np.float32(1 - completeness)
    return odds * chances / (1 + (odds - 1) * chances)
