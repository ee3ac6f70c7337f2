"""Whether to correct each doubted word, and to what. Margins are log10 of the odds for correcting."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.spelling import ties
from textcomb_workers.spelling.neighbours import Pairs, trials_of
from textcomb_workers.spelling.options import ACCENT, EDIT, LEARNT, SPLIT, STRETCH
from textcomb_workers.spelling.sites import FOREIGN, GUARDED, IN_CODE, PLAIN, SHOUTED, Sites
from textcomb_workers.spelling.survey import Usage

PLAIN_MARGIN = 0.1
GUARDED_MARGIN = 0.9
CHEAP_SLIP, PLAIN_SLIP, FAR_SLIP = 1.6, 2.9, 4.3  # costs: a doubled letter, the next key, any letter
NAME_WEIGHT = 3.6  # against a word, for the share of its tokens that are names, code or foreign
SURE = 9.0
_RULED_OUT = -50.0
NOTORIOUS_REPEATS = 10  # of a slip like `recieved` count as one, where the corpus lacks its correction
LEARNT_LEAD = 8  # times as many uses as the word that it corrects

# The share of tokens that are misspelt is learnt from the corpus, within these bounds.
USUAL_NOISE, LEAST_NOISE, MOST_NOISE = 0.01, 0.004, 0.03
USUAL_NAMES = 0.012  # the share of tokens that are unmarked, in doubt, and right
_USUAL_TOKENS = 1000  # the weight of the usual share


@dataclass(frozen=True)
class Verdicts:
    """Options are rows of the options table."""

    word: np.ndarray  # the words to correct
    option: np.ndarray  # each one's correction where its neighbours say nothing, or -1
    reach: np.ndarray  # the highest level of its tokens that is corrected
    noise: float
    sites: Sites  # where the neighbours choose another option...
    site_option: np.ndarray  # ...and which


def judge(
    options: pa.Table, sites: Sites, pairs: Pairs, usage: Usage, words: pa.Array, language: str
) -> Verdicts:
    """For a corpus. `options` also has `first` and `last`, and all its words have a site up to GUARDED."""
    word, kind, zipf, cost, first, last = (
        options[name].to_numpy() for name in ("word", "kind", "zipf", "cost", "first", "last")
    )
    counts = np.append(pairs.word_counts, 0)
    uses = np.where(kind == SPLIT, pairs.count(first, last), counts[first])
    score = np.where(kind == SPLIT, usage.zipf(zipf, uses), zipf) - cost
    score[(kind == LEARNT) & (uses < LEARNT_LEAD * counts[word])] = _RULED_OUT

    open_sites = sites.take(sites.level <= GUARDED)
    trials = trials_of(open_sites, word, first, last)
    gains, lead = ties.cues(options, trials, words, language)
    gains += pairs.gain(*trials.before) + pairs.gain(*trials.after)
    names = np.bincount(
        sites.word[(sites.level >= FOREIGN) & (sites.level <= IN_CODE)], minlength=len(counts)
    )
    shouts = np.bincount(sites.word[sites.level == SHOUTED], minlength=len(counts))
    varied = np.unique(open_sites.keys(np.arange(1, len(counts) + 1, dtype=np.uint64)), return_index=True)[1]
    contexts = np.bincount(open_sites.word[varied])

    # A corpus's own word is no correction if it is itself corrected, so the first round finds those.
    for _ in range(2):
        best = _best_of_each(word, score)
        doubted, repeats = word[best], (counts - shouts)[word[best]]
        in_place = score[trials.option] + gains
        chosen = _best_of_each(trials.site, in_place)
        owner = np.searchsorted(doubted, word[trials.option[chosen]])
        gain = np.bincount(owner, in_place[chosen]) / np.bincount(owner) - score[best]
        margin = _margin(options.take(best), score[best], usage.tokens)
        seen = _from_corpus(options.take(best), gain, repeats, contexts[doubted], uses[best])
        margin += (seen - NAME_WEIGHT * names[doubted] / repeats) * (kind[best] < ACCENT)
        margin = np.minimum(margin, _ceiling(options.take(best), gain, uses[best]))
        noise = _noise(margin, (repeats - names[doubted]) * (kind[best] < ACCENT), usage.tokens)
        reach = _reach(margin, cost[best], noise)
        score[(kind == LEARNT) & np.isin(first, doubted[reach > 0])] = _RULED_OUT

    reach[(names[doubted] > 0) & (reach == GUARDED) & (kind[best] < STRETCH)] = PLAIN
    tied = ties.too_close(trials.site, in_place, chosen, lead)
    best[owner[tied]] = -1
    differs = (trials.option[chosen] != best[owner]) & (reach[owner] > 0) & ~tied
    sites, site_option = open_sites.take(trials.site[chosen][differs]), trials.option[chosen][differs]
    return Verdicts(doubted[reach > 0], best[reach > 0], reach[reach > 0], noise, sites, site_option)


def judge_alone(options: pa.Table, noise: float) -> tuple[np.ndarray, np.ndarray]:
    """For words that the corpus lacks: the best option of each, and its reach (0: none)."""
    cost = options["cost"].to_numpy()
    score = options["zipf"].to_numpy() - cost
    best = _best_of_each(options["word"].to_numpy(), score)
    margin = np.minimum(_margin(options.take(best), score[best], 0), _ceiling(options.take(best), 0, 0))
    return best, _reach(margin, cost[best], noise)


def _best_of_each(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The place of the first highest score in each run of the ascending `groups`."""
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    top = np.flatnonzero(
        scores == np.repeat(np.maximum.reduceat(scores, starts), np.diff(starts, append=len(scores)))
    )
    return top[np.searchsorted(top, starts)]


def _margin(best: pa.Table, score: np.ndarray, tokens: int) -> np.ndarray:
    """What each word and its best option say, at the usual noise.

    The weights here and in `_from_corpus` are rounded from a logistic regression: docs/spelling.md.
    """
    kind, cost, stay, listed, length, known, derived = (
        best[name].to_numpy() for name in ("kind", "cost", "stay", "listed", "length", "known", "derived")
    )
    margin = 0.2 + 0.5 * (score + cost) - 0.33 * cost
    margin -= np.maximum(6 - length, 0) * (
        0.15 + 0.06 * cost + 0.04 * listed
    )  # short words lie close together
    margin += 0.3 * np.clip(score - stay - 2, -np.inf, 1.5 * ~(known | derived))  # against being a name
    margin -= 0.22 * listed + 0.65 * np.maximum(listed - score, 0) * (listed > 0)  # many people write it so
    margin -= 2.0 * known + 1.2 * (kind == LEARNT) + derived * np.where(cost < CHEAP_SLIP, 0.3, 1.6)
    margin -= 0.1 * np.clip(np.log10(tokens + 1) - 3, 0, 3)  # in a large corpus, a slip has a gain to show
    return np.where(kind >= ACCENT, SURE, margin)


def _ceiling(best: pa.Table, gain: np.ndarray | int, uses: np.ndarray | int) -> np.ndarray:
    """The highest margin for a word that people write, such as `venmo`. The corpus can lift it."""
    written = (best["listed"].to_numpy() > 0) & (best["kind"].to_numpy() < ACCENT)
    lift = 0.5 * (best["abroad"].to_numpy() == 0) + 2 * np.maximum(gain, 0) + 0.3 * np.log10(1 + uses)
    return np.where(written, 1.5 * (_slip_odds(best) + 1) + lift, SURE)


def _slip_odds(best: pa.Table) -> np.ndarray:
    """Of the words that people write and no dictionary has, log10 of the odds that one is a known slip.

    A slip is as common as its correction and its cost predict. A brand owes nothing to the word beside it.
    """
    kind, zipf, cost, length, derived, abroad = (
        best[name].to_numpy() for name in ("kind", "zipf", "cost", "length", "derived", "abroad")
    )
    odds = 0.65 * (zipf - cost) + 0.32 * np.minimum(length, 9) - 4.5
    odds -= 0.27 * derived + 0.4 * (kind == SPLIT) + 0.5 * abroad
    return odds - 1.2 * ((length == 3) & (pc.utf8_length(best["text"]).to_numpy() != 3))  # initials: wth


def _from_corpus(
    best: pa.Table, gain: np.ndarray, repeats: np.ndarray, contexts: np.ndarray, uses: np.ndarray
) -> np.ndarray:
    """What the corpus adds: how the options fit on average, and how often and how variously the word recurs.

    A slip may well recur if it is easily made, and its correction is common and fits each time. Jargon keeps
    its own company. `pretrained` fits wherever `pre trained` does, so a derived word's fit proves little.
    """
    cost, derived = best["cost"].to_numpy(), best["derived"].to_numpy()
    slip = np.where(derived, cost < CHEAP_SLIP, cost < FAR_SLIP)
    fit = np.clip(gain, -1, np.where(slip, 1.2, 0.6 * ((cost < FAR_SLIP) & (repeats < 0.15 * uses))))
    # The commoner a word, the less it gains where it belongs, and the more it loses where it does not.
    fitting = 0.5 - 0.17 * np.clip(np.log10(uses + 1) - 1, 0, 3)
    notorious = np.clip(2 * _slip_odds(best) + 1, 0, 1) * (best["kind"].to_numpy() == EDIT) * ~derived
    repeats = np.maximum(repeats / NOTORIOUS_REPEATS**notorious, np.minimum(repeats, 1 + uses))
    recurring = 1.55 * (fit * np.log10(contexts) - fitting * np.log10(repeats))
    usual = 0.7 + uses * np.clip(10.0 ** (0.5 - cost), 0.01, 0.2)
    too_often = 0.5 * np.log10(1 + (repeats - 1) / usual) + np.log10(
        1 + np.maximum(repeats - 2, 0) / (uses + 2)
    )
    return 0.4 * gain + recurring - too_often


def _noise(margin: np.ndarray, repeats: np.ndarray, tokens: int) -> float:
    """The share of tokens that are misspelt, by expectation-maximisation.

    It is marked down where names abound that no capital gives away, as in texts that were lower-cased.
    """
    noise = USUAL_NOISE
    for _ in range(5):
        wrong = np.sum(repeats * (1 - 1 / (1 + noise / USUAL_NOISE * 10.0**margin)))
        noise = np.clip(
            (wrong + USUAL_NOISE * _USUAL_TOKENS) / (tokens + _USUAL_TOKENS), LEAST_NOISE, MOST_NOISE
        )
    names = (repeats.sum() - wrong) / (tokens + _USUAL_TOKENS)
    return float(noise / max(names / max(USUAL_NAMES, wrong / max(tokens, 1)), 1) ** 1.5)


def _reach(margin: np.ndarray, cost: np.ndarray, noise: float) -> np.ndarray:
    margin = margin + np.log10(noise / USUAL_NOISE)
    guarded = (margin > GUARDED_MARGIN) & (cost <= PLAIN_SLIP)
    return np.select([guarded, margin > PLAIN_MARGIN], [GUARDED, PLAIN]).astype(np.uint8)
