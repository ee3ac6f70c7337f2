"""Whether to correct each doubted word, and to what. Margins are log10 of the odds for correcting."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from textcomb_workers.languages.spelling.neighbours import Pairs, trials_of
from textcomb_workers.languages.spelling.options import ACCENT, LEARNT, SPLIT
from textcomb_workers.languages.spelling.sites import FOREIGN, GUARDED, IN_CODE, NAME, PLAIN, Sites
from textcomb_workers.languages.spelling.survey import Usage

PLAIN_MARGIN = 0.5
GUARDED_MARGIN = 2.0
SURE = 9.0
LEARNT_LEAD = 8  # times as many uses as the word that it corrects

# The share of tokens that are misspelt is learnt from the corpus, within these bounds.
USUAL_NOISE, LEAST_NOISE, MOST_NOISE = 0.01, 0.002, 0.06
_USUAL_TOKENS = 300  # the weight of the usual share


@dataclass(frozen=True)
class Verdicts:
    """Options are rows of the options table."""

    word: np.ndarray  # the words to correct
    option: np.ndarray  # each one's correction where its neighbours say nothing
    reach: np.ndarray  # the highest level of its tokens that is corrected
    noise: float
    sites: Sites  # where the neighbours choose another option...
    site_option: np.ndarray  # ...and which


def judge(options: pa.Table, sites: Sites, pairs: Pairs, usage: Usage) -> Verdicts:
    """For a corpus. `options` also has `first` and `last`, and all its words have a site up to GUARDED."""
    word, kind, zipf, cost, first, last = (
        options[name].to_numpy() for name in ("word", "kind", "zipf", "cost", "first", "last")
    )
    counts = np.append(pairs.word_counts, 0)
    uses = np.where(kind == SPLIT, pairs.count(first, last), counts[first])
    score = np.where(kind == SPLIT, usage.zipf(zipf, uses), zipf) - cost
    score[(kind == LEARNT) & (uses < LEARNT_LEAD * counts[word])] = -np.inf

    open_sites = sites.take(sites.level <= GUARDED)
    trials = trials_of(open_sites, word, first, last)
    gains = pairs.gain(*trials.before) + pairs.gain(*trials.after)
    names = np.bincount(sites.word[(sites.level >= NAME) & (sites.level <= IN_CODE)], minlength=len(counts))
    foreign = np.bincount(sites.word[sites.level == FOREIGN], minlength=len(counts))

    # A corpus's own word is no correction if it is itself corrected, so the first round finds those.
    for _ in range(2):
        best = _best_of_each(word, score)
        doubted, repeats = word[best], counts[word[best]]
        chosen = _best_of_each(trials.site, score[trials.option] + gains)
        owner = np.searchsorted(doubted, word[trials.option[chosen]])
        fit = np.bincount(owner, score[trials.option[chosen]] + gains[chosen]) / np.bincount(owner)
        doubt = _repeated(repeats, uses[best], cost[best]) + 4 * (names + foreign)[doubted] / repeats
        odds = _odds(options.take(best), score[best], fit - doubt)
        noise = _noise(odds, repeats, usage.tokens)
        reach = _reach(odds, noise)
        score[(kind == LEARNT) & np.isin(first, doubted[reach > 0])] = -np.inf

    reach[(names[doubted] > 0) & (reach == GUARDED) & (kind[best] < ACCENT)] = PLAIN
    differs = (trials.option[chosen] != best[owner]) & (reach[owner] > 0)
    sites, site_option = open_sites.take(trials.site[chosen][differs]), trials.option[chosen][differs]
    return Verdicts(doubted[reach > 0], best[reach > 0], reach[reach > 0], noise, sites, site_option)


def judge_alone(options: pa.Table, noise: float) -> tuple[np.ndarray, np.ndarray]:
    """For words that the corpus lacks: the best option of each, and its reach (0: none)."""
    score = options["zipf"].to_numpy() - options["cost"].to_numpy()
    best = _best_of_each(options["word"].to_numpy(), score)
    return best, _reach(_odds(options.take(best), score[best], score[best]), noise)


def _best_of_each(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The place of the first highest score in each run of the ascending `groups`."""
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    top = np.flatnonzero(
        scores == np.repeat(np.maximum.reduceat(scores, starts), np.diff(starts, append=len(scores)))
    )
    return top[np.searchsorted(top, starts)]


def _odds(best: pa.Table, score: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """Each word's margin if all tokens were misspelt.

    A word that people at large write nearly as often as its correction is more than a slip.
    """
    kind, stay, listed = (best[name].to_numpy() for name in ("kind", "stay", "listed"))
    excess = np.where(listed > 0, listed - score, -np.inf)
    established = np.maximum(excess + 1.5, 0) + np.maximum(excess, 0)
    return np.where(kind >= ACCENT, SURE, evidence - stay - established)


def _repeated(repeats: np.ndarray, uses: np.ndarray, cost: np.ndarray) -> np.ndarray:
    """The evidence that a word is meant, from its repeats.

    A misspelling's repeats fall off geometrically, the faster the rarer its correction and the stranger the
    mistake. A real word's follow a power law.
    """
    usual = 0.7 + uses * np.clip(10.0 ** (0.5 - cost), 0.01, 0.2)
    return np.maximum((repeats - 1) * np.log10(1 + 1 / usual) - 0.5 * np.log10(repeats), 0)


def _noise(odds: np.ndarray, repeats: np.ndarray, tokens: int) -> float:
    """The share of tokens that are misspelt, by expectation-maximisation."""
    noise, slips = USUAL_NOISE, odds < SURE
    for _ in range(5):
        wrong = (repeats * (1 - 1 / (1 + noise * 10.0**odds)))[slips].sum()
        noise = np.clip(
            (wrong + USUAL_NOISE * _USUAL_TOKENS) / (tokens + _USUAL_TOKENS), LEAST_NOISE, MOST_NOISE
        )
    return float(noise)


def _reach(odds: np.ndarray, noise: float) -> np.ndarray:
    margin = odds + np.log10(noise)
    return np.select([margin > GUARDED_MARGIN, margin > PLAIN_MARGIN], [GUARDED, PLAIN]).astype(np.uint8)
