"""Decide the corpus's corrections, once for each distinct word. A stage with nothing to do is skipped."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.engine import partition
from textcomb_workers.engine.blobs import Key, concatenated
from textcomb_workers.engine.stage import Stage, Unit, per_shard, planned, rows_label, single
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.spelling import neighbours, survey
from textcomb_workers.spelling.candidates import SPLIT, candidates_for, nearest_words
from textcomb_workers.spelling.correcting_stages import FIX_WORDS, RANGES, SITES, FixWords
from textcomb_workers.spelling.data import SPELLING, Spelling
from textcomb_workers.spelling.dictionary.letters import word_keys
from textcomb_workers.spelling.dictionary.lexicon import lexicon
from textcomb_workers.spelling.judge import USUAL_ERROR_RATE, judge
from textcomb_workers.spelling.rules import Rules, extended, overruled, user_rules
from textcomb_workers.spelling.sites import GUARDED, NAME, Sites, find_sites
from textcomb_workers.text.data import RUN_SIZES, TOKENS, VOCABULARY, WORD_IDS
from textcomb_workers.text.tokenisers import tokens_of

UNIT_WORDS = 20_000
UNIT_ROWS = 250_000
UNIT_TOKENS = 2_000_000  # arrays of this size reuse freed memory; larger ones wait for new pages


class Watched(NamedTuple):
    doubts: survey.Doubts
    words: np.ndarray  # bool[words]: those in doubt, and those that the user has a rule for


class Suspects(NamedTuple):
    words: np.ndarray  # the ids of the words whose candidates are searched for
    ranges: list[partition.Range]  # of `words`, one for each unit


class PairCounts(NamedTuple):
    pairs: np.ndarray  # int32: the wanted pairs that a shard has
    counts: np.ndarray


WATCHED = Key("watched", Watched)
SUSPECTS = Key("suspects", Suspects)
CANDIDATES = Key("candidates", pa.Table)  # of one unit's suspects
SHORTLIST = Key("shortlist", pa.Table)  # all the candidates
WANTED_PAIRS = Key("wanted_pairs", np.ndarray)  # int64, sorted: see `neighbours.pair_keys`
PAIR_COUNTS = Key("pair_counts", PairCounts)


def shard_ids(unit: Unit, shard: int) -> np.ndarray:
    """A shard's tokens, as places in the corpus's words."""
    return unit.load(WORD_IDS[shard]).take(unit.load(TOKENS[shard]).ids)


def doubt(unit: Unit) -> None:
    words, counts, language = unit.load(VOCABULARY)
    doubts = survey.doubts_about(words, survey.corrector_for(unit.settings, language), language, counts)
    users = pc.is_in(words, from_list(user_rules(unit.settings.corrections))).to_numpy(zero_copy_only=False)
    watched = doubts.doubted | users
    unit.save(WATCHED, Watched(doubts, watched))
    unit.plan("sites", per_shard(unit.job) if watched.any() else [])


def list_sites(unit: Unit) -> None:
    (doubts, watched), tokens = unit.load(WATCHED), unit.load(TOKENS[unit.index])
    found = find_sites(shard_ids(unit, unit.index), tokens.flags, tokens.indptr, watched, doubts.votes)
    unit.save(SITES[unit.index], found)


def _all_sites(unit: Unit) -> Sites:
    if not unit.load(WATCHED).words.any():
        return Sites(*np.zeros((len(Sites._fields), 0), np.int32))
    return concatenated(unit.load_all(SITES, unit.job.shards))


def suspects(unit: Unit) -> None:
    """Only words with a token that could be corrected are worth a search."""
    doubted, found = unit.load(WATCHED).doubts.doubted, _all_sites(unit)
    exposed = found.word[found.level <= (GUARDED if unit.settings.corrector == "cautious" else NAME)]
    words = np.flatnonzero(doubted & (np.bincount(exposed, minlength=len(doubted)) > 0))
    cores = min(unit.job.cores, 1 + 10 * len(words) // UNIT_WORDS)
    shards = partition.pieces(partition.linear_ranges(len(words), cores, "balanced"), UNIT_WORDS)
    unit.save(SUSPECTS, Suspects(words, shards))
    unit.plan("candidates", [f"words {start + 1}-{stop}" for start, stop in shards])
    unit.plan("shortlist", single(unit.job) if shards else [])


def _usage(unit: Unit) -> survey.Usage:
    usage = unit.load(WATCHED).doubts.usage
    assert usage is not None, "no word is in doubt without a corrector"
    return usage


def search(unit: Unit) -> None:
    corpus, suspected = unit.load(VOCABULARY), unit.load(SUSPECTS)
    ids = suspected.words[slice(*suspected.ranges[unit.index])]
    words, known = corpus.words.take(ids), lexicon(corpus.language)
    if unit.settings.corrector == "norvig":
        candidates = nearest_words(words, known)
    else:
        candidates = candidates_for(words, known, _usage(unit))
    unit.save(CANDIDATES[unit.index], candidates.set_column(0, "word", [ids[candidates["word"].to_numpy()]]))


def shortlist(unit: Unit) -> None:
    """Join the candidates, and list the pairs of words whose counts will tell them apart."""
    candidates = pa.concat_tables(unit.load_all(CANDIDATES, len(unit.load(SUSPECTS).ranges))).combine_chunks()
    wanted = np.zeros(0, np.int64)
    if unit.settings.corrector == "cautious" and len(candidates):
        first, last = neighbours.end_words(candidates["text"].chunk(0), unit.load(VOCABULARY).words)
        candidates = candidates.append_column("first", [first]).append_column("last", [last])
        found, split = _all_sites(unit), candidates["kind"].to_numpy() == SPLIT
        trials = neighbours.trials_of(
            found.take(found.level <= GUARDED), candidates["word"].to_numpy(), first, last
        )
        pairs = trials.before, trials.after, (first[split], last[split])
        wanted = np.sort(np.concatenate([neighbours.pair_keys(*pair) for pair in pairs]))
        wanted = wanted[(wanted >= 0) & (np.diff(wanted, prepend=-1) > 0)]
    unit.save(SHORTLIST, candidates)
    unit.save(WANTED_PAIRS, wanted)
    unit.plan("word_pairs", per_shard(unit.job) if len(wanted) else [])


def count_neighbours(unit: Unit) -> None:
    indptr, wanted = unit.load(TOKENS[unit.index]).indptr, unit.load(WANTED_PAIRS)
    counts = neighbours.count_pairs(shard_ids(unit, unit.index), indptr, wanted)
    seen = np.flatnonzero(counts).astype(np.int32)
    unit.save(PAIR_COUNTS[unit.index], PairCounts(seen, counts[seen]))


def _own_rules(unit: Unit, rules: Rules, keys: np.ndarray) -> tuple[Rules, float]:
    """The corrector's rules, and the share of tokens that it takes to be misspelt."""
    if not unit.load(SUSPECTS).ranges or not len(candidates := unit.load(SHORTLIST)):
        return rules, USUAL_ERROR_RATE
    texts = candidates["text"].chunk(0)
    if unit.settings.corrector == "norvig":
        return rules.adding(candidates["word"].to_numpy(), texts, NAME), USUAL_ERROR_RATE
    wanted = unit.load(WANTED_PAIRS)
    counts = np.zeros(len(wanted), np.int64)
    for shard in range(unit.job.shards if len(wanted) else 0):
        seen = unit.load(PAIR_COUNTS[shard])
        counts[seen.pairs] += seen.counts
    corpus, usage = unit.load(VOCABULARY), _usage(unit)
    pairs = neighbours.Pairs(wanted, counts, corpus.counts)
    verdicts = judge(candidates, _all_sites(unit), pairs, usage, corpus.words, corpus.language)
    rules = rules.adding(verdicts.word, texts.take(np.maximum(verdicts.candidate, 0)), verdicts.max_level)
    rules.fix[verdicts.word[verdicts.candidate < 0]] = -1
    rules = rules.excepting(verdicts.sites.keys(keys), texts.take(verdicts.site_candidate))
    return rules, verdicts.error_rate


def _ranges(unit: Unit) -> list[partition.Range]:
    """Each core's range of documents, in short pieces."""
    job = unit.job
    rows, tokens = np.concatenate([[(0, 0)], *unit.load_all(RUN_SIZES, job.shards)]).cumsum(axis=0).T
    whole = partition.linear_ranges(job.rows, job.cores, job.settings.partition, tokens, rows)
    return partition.pieces(whole, min(UNIT_ROWS, 1 + UNIT_TOKENS * job.rows // max(int(tokens[-1]), 1)))


def decide(unit: Unit) -> None:
    """Save `spelling`: the rules, every word that they can give, and what judging a new word needs."""
    corpus, (doubts, watched) = unit.load(VOCABULARY), unit.load(WATCHED)
    user = user_rules(unit.settings.corrections)
    words = extended(corpus.words, from_list(user))[0]
    keys = word_keys(words)
    rules, error_rate = _own_rules(unit, Rules.none(len(words)), keys)
    if user:
        found = _all_sites(unit)
        rules = overruled(rules, user, words, found, found.keys(keys))
    fix_tokens = tokens_of(rules.fixes, unit.settings)
    words, fix_ids = extended(words, fix_tokens.words)
    ranges = _ranges(unit)
    learnt = corpus.counts, doubts.votes, doubts.drops_accents, error_rate
    unit.save(SPELLING, Spelling(words, corpus.language, *learnt, rules))
    unit.save(FIX_WORDS, FixWords(fix_ids[fix_tokens.ids], fix_tokens.indptr, keys, bool(watched.any())))
    unit.save(RANGES, ranges)
    unit.plan("correct", [rows_label(*rows) for rows in ranges])


_SUSPECTED = (VOCABULARY, WATCHED, SITES, SUSPECTS)
_DECIDING = (*_SUSPECTED, SHORTLIST, WANTED_PAIRS, PAIR_COUNTS, RUN_SIZES)

STAGES = (
    Stage("doubt", "correct", doubt, single, reads=(VOCABULARY,)),
    Stage("sites", "correct", list_sites, planned, reads=(WATCHED, TOKENS, WORD_IDS)),
    Stage("suspects", "correct", suspects, single, reads=(WATCHED, SITES)),
    Stage("candidates", "correct", search, planned, reads=(VOCABULARY, WATCHED, SUSPECTS)),
    Stage("shortlist", "correct", shortlist, planned, reads=(*_SUSPECTED, CANDIDATES)),
    Stage("word_pairs", "correct", count_neighbours, planned, reads=(TOKENS, WORD_IDS, WANTED_PAIRS)),
    Stage("decide", "correct", decide, single, reads=_DECIDING),
)
