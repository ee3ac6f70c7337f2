"""Whether to correct each doubted word, and to what. All odds are log10 of the odds for correcting."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textcomb_workers.numerics.keys import first_places
from textcomb_workers.numerics.lookup import places_in
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.spelling import odds
from textcomb_workers.spelling.candidates import ACCENT, LEARNT, SPLIT, STRETCH
from textcomb_workers.spelling.dictionary.lexicon import matches
from textcomb_workers.spelling.dictionary.orthography import orthography
from textcomb_workers.spelling.neighbours import Pairs, Trials, trials_of
from textcomb_workers.spelling.parts import best_of_each
from textcomb_workers.spelling.sites import GUARDED, IN_CODE, IN_LINK, NAME, NOT_PROSE, ORDINARY, Sites
from textcomb_workers.spelling.survey import Usage

ORDINARY_ODDS, GUARDED_ODDS = 0.3, 1.3  # what it takes to correct a token of that level
# Added for a word that wordfreq lacks, and for one that it lists. The odds are fitted on English, and where
# words inflect, more of the listed ones are forms that the dictionary has missed.
LANGUAGE_ODDS = {"en": (0.0, 0.1), "es": (0.35, -0.7), "pl": (0.25, -0.7)}
GUARDED_COST = 3.0  # a GUARDED token must also be an easy mistake, such as the next key
CHOICE_WEIGHT = 1.6  # neighbours say more of which word was meant than of whether there is a typo
LEARNT_LEAD = 8  # a corpus's own word needs this many times the uses of a word that it corrects
LEAD, ACCENT_LEAD = 0.15, 0.3  # over the next candidate; a word without its accents still reads well
CUE = 1.5  # what the word before adds to a score, or takes from it
NEAR_SCORE = 1.0  # a word with no candidate above this counts as jargon
RULED_OUT = -50.0

# The share of tokens that are misspelt is learnt from the corpus, within these bounds.
USUAL_ERROR_RATE, LEAST_ERROR_RATE, MOST_ERROR_RATE = 0.01, 0.0033, 0.03
USUAL_JARGON = {"en": 0.005, "es": 0.016, "pl": 0.03}  # a list misses more of a language that inflects
LEAST_JARGON = 0.3  # of the usual: the odds were fitted on few corpora with less
_USUAL_TOKENS = 1000  # the weight of the usual shares


class Known(NamedTuple):
    """What is known of all the corpus's words."""

    words: pa.Array
    language: str
    usage: Usage
    strangers: np.ndarray  # bool[words]: in doubt, and rare or foreign
    corrected: np.ndarray  # the words that a first round would correct: they are no corrections themselves


class Findings(NamedTuple):
    """What the tokens of some words show. A word's findings do not depend on the others'."""

    best: pa.Table  # each word's best candidate, with the evidence for it
    exceptions: pa.Table  # word, left, right and text: where the neighbours choose another candidate
    strange: int  # tokens that are ORDINARY, in doubt, and near no word


def examine(candidates: pa.Table, sites: Sites, pairs: Pairs, known: Known) -> Findings:
    """`candidates` also has `first` and `last`, and all its words have a site up to GUARDED."""
    word, kind, zipf, cost, first, last = odds.columns(candidates, "word kind zipf cost first last")
    counts = np.append(pairs.word_counts, 0)
    uses = np.where(kind == SPLIT, pairs.seen(first, last), counts[first])
    score = np.where(kind == SPLIT, known.usage.zipf(zipf, uses), zipf) - cost
    score[(kind == LEARNT) & (uses < LEARNT_LEAD * counts[word])] = RULED_OUT
    strange = np.sum((sites.level == ORDINARY) & ~np.isin(sites.word, word[score > NEAR_SCORE]))
    score[(kind == LEARNT) & np.isin(first, known.corrected)] = RULED_OUT
    best = best_of_each(word, score)
    doubted = word[best]

    open_sites = sites.take(sites.level <= GUARDED)
    trials = trials_of(open_sites, word, first, last)
    cues, lead = _cues(candidates, trials, known.words, known.language)
    gains = cues + CHOICE_WEIGHT * (pairs.gain(*trials.before) + pairs.gain(*trials.after))
    in_place = score[trials.candidate] + gains
    chosen = best_of_each(trials.site, in_place)
    owner, tied = (
        np.searchsorted(doubted, word[trials.candidate[chosen]]),
        _too_close(trials.site, in_place, chosen, lead),
    )

    def total(some: Sites, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(some.word, values, len(counts))[doubted]

    tokens, stranger = total(open_sites), np.append(known.strangers, False).astype(int)
    marked = total(sites, np.isin(sites.level, (NOT_PROSE, NAME, IN_CODE, IN_LINK)))
    keys = open_sites.keys(np.arange(1, len(counts) + 1, dtype=np.uint64))
    varied = np.flatnonzero(first_places(keys) == np.arange(len(keys)))
    evidence = {
        "score": score[best],
        "tokens": tokens,
        "tied": np.bincount(owner, tied) > 0,  # so only its neighbours can choose its correction
        "gain": (np.bincount(owner, in_place[chosen]) / np.bincount(owner) - score[best]) / CHOICE_WEIGHT,
        "contexts": total(open_sites.take(varied)),
        "uses": uses[best],
        "marked": marked / (marked + tokens),
        "guarded": total(open_sites, open_sites.level == GUARDED) / tokens,
        "strangers": total(open_sites, stranger[open_sites.left] + stranger[open_sites.right]) / tokens,
    }
    differs = chosen[((trials.candidate[chosen] != best[owner]) | evidence["tied"][owner]) & ~tied]
    differs = differs[np.unique(keys[trials.site[differs]], return_index=True)[1]]
    places = {name: getattr(open_sites, name)[trials.site[differs]] for name in ("word", "left", "right")}
    rows = candidates.take(best)
    return Findings(
        pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | evidence),
        pa.table(places | {"text": candidates["text"].take(trials.candidate[differs])}),
        int(strange),
    )


def examined_again(
    found: Findings, candidates: pa.Table, sites: Sites, pairs: Pairs, known: Known
) -> Findings:
    """The findings once `known.corrected` is known. Only words with such a candidate can differ."""
    word, kind, first = odds.columns(candidates, "word kind first")
    changed = np.zeros(len(known.words), bool)
    changed[word[(kind == LEARNT) & np.isin(first, known.corrected)]] = True
    if not changed.any():
        return found
    new = examine(candidates.filter(changed[word]), sites.take(changed[sites.word]), pairs, known)
    best, exceptions = (
        pa.concat_tables([old.filter(~changed[old["word"].to_numpy()]), rows]).sort_by("word")
        for old, rows in ((found.best, new.best), (found.exceptions, new.exceptions))
    )
    return Findings(best, exceptions, found.strange)


def judge(best: pa.Table, strange: int, tokens: int, language: str) -> tuple[np.ndarray, float]:
    """From the findings of all of a corpus: each word's `max_level` (0: no change), and the error rate."""
    if not len(best):
        return np.zeros(0, np.uint8), USUAL_ERROR_RATE
    score, kind, repeats, marked = odds.columns(best, "score kind tokens marked")
    jargon = max((strange / USUAL_JARGON[language] + _USUAL_TOKENS) / (tokens + _USUAL_TOKENS), LEAST_JARGON)
    gain, contexts, uses, guarded, strangers = odds.columns(best, "gain contexts uses guarded strangers")
    evidence = odds.Evidence(gain, contexts, uses, marked, guarded, strangers, tokens, jargon)
    log_odds = odds.log_odds(best, score, evidence)
    error_rate = _error_rate(log_odds, repeats * (kind < ACCENT), tokens)
    level = _max_level(best, log_odds, error_rate, language)
    level[(marked > 0) & (level == GUARDED) & (kind < STRETCH)] = ORDINARY
    return level, error_rate


def judge_alone(candidates: pa.Table, error_rate: float, language: str) -> tuple[np.ndarray, np.ndarray]:
    """For words that the corpus lacks: the best candidate of each, and its `max_level` (0: no change)."""
    word, zipf, cost = odds.columns(candidates, "word zipf cost")
    best = best_of_each(word, zipf - cost)
    rows = candidates.take(best)
    log_odds = odds.log_odds(rows, (zipf - cost)[best], odds.Evidence())
    return best, _max_level(rows, log_odds, error_rate, language)


def _error_rate(log_odds: np.ndarray, repeats: np.ndarray, tokens: int) -> float:
    """The share of tokens that are misspelt, by expectation-maximisation."""
    rate = USUAL_ERROR_RATE
    for _ in range(5):
        wrong = np.sum(repeats * (1 - 1 / (1 + rate / USUAL_ERROR_RATE * 10.0**log_odds)))
        rate = (wrong + USUAL_ERROR_RATE * _USUAL_TOKENS) / (tokens + _USUAL_TOKENS)
        rate = np.clip(rate, LEAST_ERROR_RATE, MOST_ERROR_RATE)
    return float(rate)


def _max_level(best: pa.Table, log_odds: np.ndarray, error_rate: float, language: str) -> np.ndarray:
    """Careful writers make fewer chance typos, but the well-known misspellings escape them too."""
    cost, listed = odds.columns(best, "cost listed")
    if_unlisted, if_listed = LANGUAGE_ODDS[language]
    care = np.log10(min(error_rate / USUAL_ERROR_RATE, 1))
    log_odds = log_odds + np.where(listed > 0, if_listed, if_unlisted + care)
    guarded = (log_odds > GUARDED_ODDS) & (cost <= GUARDED_COST)
    return np.select([guarded, log_odds > ORDINARY_ODDS], [GUARDED, ORDINARY]).astype(np.uint8)


def _cues(
    candidates: pa.Table, trials: Trials, words: pa.Array, language: str
) -> tuple[np.ndarray, np.ndarray]:
    """What grammar adds to each trial's score, and the lead that it needs.

    `envio` is `envío` after `el` and `envió` after `se`. After `te` it may be either.
    """
    accent = (candidates["kind"].to_numpy() == ACCENT)[trials.candidate]
    lead, grammar = np.where(accent, ACCENT_LEAD, LEAD), orthography(language).grammar
    if grammar is None:
        return np.zeros(len(lead)), lead

    def after(role: str) -> np.ndarray:
        ids = places_in(words, from_list(grammar[role].split()))
        return accent & np.isin(trials.before[0], ids[ids >= 0])

    past = matches(candidates["text"].combine_chunks(), grammar["past"])[trials.candidate]
    gains = CUE * past * (after("before_past").astype(int) - after("before_noun"))
    return gains, np.where(after("before_verb") & ~past, CUE, lead)


def _too_close(site: np.ndarray, scores: np.ndarray, chosen: np.ndarray, lead: np.ndarray) -> np.ndarray:
    """For each site with trials, whether another is within the `lead` that its `chosen` one needs."""
    run = np.cumsum(np.diff(site, prepend=-1) > 0) - 1
    near = scores > (scores[chosen] - lead[chosen])[run]
    return np.bincount(run[near], minlength=len(chosen)) > 1
