"""Decide the corpus's corrections, once for each distinct word. A stage with nothing to do is skipped.

The words in doubt are cut into ranges. A range's units get the tokens of its words from every shard, and
the single units see only what they found for each word.
"""

from math import ceil
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.engine import partition
from textcomb_workers.engine.blobs import Key, concatenated
from textcomb_workers.engine.stage import Stage, Unit, per_shard, planned, rows_label, single
from textcomb_workers.numerics.arrays import Tally
from textcomb_workers.numerics.keys import KeyTable
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.spelling import neighbours, survey
from textcomb_workers.spelling.candidates import SPLIT, candidates_for, nearest_words
from textcomb_workers.spelling.correcting_stages import FIX_WORDS, RANGES, SITES, FixWords
from textcomb_workers.spelling.data import SPELLING, Spelling
from textcomb_workers.spelling.dictionary.letters import word_keys
from textcomb_workers.spelling.dictionary.lexicon import lexicon
from textcomb_workers.spelling.judge import USUAL_ERROR_RATE, Findings, Known, examine, examined_again, judge
from textcomb_workers.spelling.rules import Rules, extended, overruled, user_rules
from textcomb_workers.spelling.sites import GUARDED, NAME, Sites, find_sites
from textcomb_workers.text.data import RUN_SIZES, TOKENS, VOCABULARY, WORD_IDS
from textcomb_workers.text.tokenisers import tokens_of
from textcomb_workers.text.tokens import by_token

UNIT_WORDS = 20_000
WORD_SITES = 15  # the search for a word's candidates takes as long as judging this many of its tokens
NO_SITES = Sites(*np.zeros((len(Sites._fields), 0), np.int32))
UNIT_ROWS = 250_000
UNIT_TOKENS = 2_000_000  # arrays of this size reuse freed memory; larger ones wait for new pages


class Watched(NamedTuple):
    doubts: survey.Doubts
    users: np.ndarray  # bool[words]: those that the user has a rule for

    @property
    def words(self) -> np.ndarray:
        return self.doubts.doubted | self.users


class Wanted(NamedTuple):
    """Range r wants the counts of `pairs[indptr[r]:indptr[r + 1]]`, sorted: see `neighbours.pair_keys`."""

    indptr: np.ndarray
    pairs: np.ndarray  # int64


WATCHED = Key("watched", Watched)
WORD_RANGES = Key("word_ranges", list[partition.Range])
DEALT_SITES = Key("dealt_sites", Sites)  # from a shard to a range
USERS_SITES = Key("users_sites", Sites)  # of a shard: the distinct ones of the user's words
RANGE_SITES = Key("range_sites", Sites)
CANDIDATES = Key("candidates", pa.Table)  # of a range
WANTED = Key("wanted_pairs", Wanted)
PAIR_COUNTS = Key("pair_counts", Tally)  # of a range's wanted pairs, from a shard
RANGE_COUNTS = Key("range_pair_counts", np.ndarray)  # int64[its wanted pairs]
FINDINGS = Key("findings", Findings)  # of a range
CORRECTED_WORDS = Key("corrected_words", np.ndarray)
LAST_FINDINGS = Key("last_findings", Findings)


def shard_ids(unit: Unit, shard: int) -> np.ndarray:
    """A shard's tokens, as places in the corpus's words."""
    return by_token(unit.load(WORD_IDS[shard]), unit.load(TOKENS[shard]).ids)


def doubt(unit: Unit) -> None:
    words, counts, language = unit.load(VOCABULARY)
    doubts = survey.doubts_about(words, survey.corrector_for(unit.settings, language), language, counts)
    users = pc.is_in(words, from_list(user_rules(unit.settings.corrections))).to_numpy(zero_copy_only=False)
    watched = doubts.doubted | users
    unit.save(WATCHED, Watched(doubts, users))
    work = np.append(0, np.cumsum(watched * (1 + counts / WORD_SITES)))
    units = max(min(unit.job.cores, int(10 * work[-1]) // UNIT_WORDS), ceil(work[-1] / UNIT_WORDS))
    ranges = (
        partition.pieces(partition.linear_ranges(len(words), units, "balanced", work), len(words))
        if units
        else []
    )
    unit.save(WORD_RANGES, ranges)
    if ranges:
        labels, corrector = [f"words {start + 1}-{stop}" for start, stop in ranges], unit.settings.corrector
        unit.plan("sites", per_shard(unit.job))
        unit.plan("candidates", labels * bool(doubts.doubted.any()))
        if doubts.doubted.any() and corrector == "cautious":
            unit.join(WANTED, len(ranges))
            unit.plan("word_pairs", per_shard(unit.job))
            unit.plan("examine", labels)
            unit.plan("first verdicts", single(unit.job))
            unit.plan("examine again", labels)


def list_sites(unit: Unit) -> None:
    watched, tokens = unit.load(WATCHED), unit.load(TOKENS[unit.index])
    ids = shard_ids(unit, unit.index)
    found = find_sites(ids, tokens.flags, tokens.indptr, watched.words, watched.doubts.votes)
    if watched.users.any():
        unit.save(USERS_SITES[unit.index], found.take(watched.users[found.word]).distinct())
    unit.save(SITES[unit.index], found)
    ends = [stop for _, stop in unit.load(WORD_RANGES)]
    unit.send(DEALT_SITES, found, np.searchsorted(ends, found.word, "right"), len(ends))


def _usage(unit: Unit) -> survey.Usage:
    usage = unit.load(WATCHED).doubts.usage
    assert usage is not None, "no word is in doubt without a corrector"
    return usage


def search(unit: Unit) -> None:
    """Find the candidates, and list the pairs of words whose counts will tell them apart."""
    corpus, sites = unit.load(VOCABULARY), concatenated(unit.receive(DEALT_SITES, unit.job.shards))
    cautious, known = unit.settings.corrector == "cautious", lexicon(corpus.language)
    open_sites = sites.take(sites.level <= (GUARDED if cautious else NAME))  # no other token is corrected
    ids = np.flatnonzero(np.bincount(open_sites.word))
    ids = ids[unit.load(WATCHED).doubts.doubted[ids]]
    words = corpus.words.take(ids)
    candidates = candidates_for(words, known, _usage(unit)) if cautious else nearest_words(words, known)
    word = ids[candidates["word"].to_numpy()]
    candidates = candidates.set_column(0, "word", [word])
    if cautious:
        first, last = neighbours.end_words(candidates["text"].combine_chunks(), corpus.words)
        candidates = candidates.append_column("first", [first]).append_column("last", [last])
        trials, split = (
            neighbours.trials_of(open_sites, word, first, last),
            candidates["kind"].to_numpy() == SPLIT,
        )
        pairs = trials.before, trials.after, (first[split], last[split])
        wanted = np.sort(np.concatenate([neighbours.pair_keys(*pair) for pair in pairs]))
        wanted = wanted[(wanted >= 0) & (np.diff(wanted, prepend=-1) > 0)]
        unit.save(WANTED[unit.index], Wanted(np.array([0, len(wanted)]), wanted))
        unit.save(RANGE_SITES[unit.index], sites)
    unit.save(CANDIDATES[unit.index], candidates)


def count_neighbours(unit: Unit) -> None:
    indptr, wanted = unit.load(TOKENS[unit.index]).indptr, unit.load(WANTED)
    counts = neighbours.count_pairs(shard_ids(unit, unit.index), indptr, wanted.pairs)
    seen = np.flatnonzero(counts)
    to = np.searchsorted(wanted.indptr, seen, "right") - 1
    found = Tally((seen - wanted.indptr[to]).astype(np.int32), counts[seen])
    unit.send(PAIR_COUNTS, found, to, len(wanted.indptr) - 1)


def _evidence(
    unit: Unit, counts: np.ndarray, corrected: np.ndarray
) -> tuple[pa.Table, Sites, neighbours.Pairs, Known]:
    corpus, doubts = unit.load(VOCABULARY), unit.load(WATCHED).doubts
    pairs = neighbours.Pairs(KeyTable.of(unit.load(WANTED[unit.index]).pairs), counts, corpus.counts)
    known = Known(corpus.words, corpus.language, _usage(unit), doubts.doubted & (doubts.votes < 0), corrected)
    return unit.load(CANDIDATES[unit.index]), unit.load(RANGE_SITES[unit.index]), pairs, known


def examine_range(unit: Unit) -> None:
    counts = Tally.total(unit.receive(PAIR_COUNTS, unit.job.shards), len(unit.load(WANTED[unit.index]).pairs))
    unit.save(RANGE_COUNTS[unit.index], counts)
    unit.save(FINDINGS[unit.index], examine(*_evidence(unit, counts, np.zeros(0, np.int64))))


def _verdicts(unit: Unit, key: Key[Findings]) -> tuple[pa.Table, pa.Table, float]:
    """The words to correct, each with its best candidate and `max_level`; exceptions; the error rate."""
    best, exceptions, strange = zip(*unit.load_all(key, len(unit.load(WORD_RANGES))), strict=True)
    words, excepted = pa.concat_tables(best).combine_chunks(), pa.concat_tables(exceptions)
    level, error_rate = judge(words, sum(strange), _usage(unit).tokens, unit.load(VOCABULARY).language)
    words = words.append_column("max_level", [level]).filter(level > 0)
    return words, excepted.filter(np.isin(excepted["word"], words["word"])), error_rate


def judge_first(unit: Unit) -> None:
    """A corpus's own word is no correction if it is itself corrected, so a first round finds those."""
    unit.save(CORRECTED_WORDS, _verdicts(unit, FINDINGS)[0]["word"].to_numpy())


def examine_again(unit: Unit) -> None:
    evidence = _evidence(unit, unit.load(RANGE_COUNTS[unit.index]), unit.load(CORRECTED_WORDS))
    unit.save(LAST_FINDINGS[unit.index], examined_again(unit.load(FINDINGS[unit.index]), *evidence))


def _own_rules(unit: Unit, rules: Rules, keys: np.ndarray) -> tuple[Rules, float]:
    """The corrector's rules, and the share of tokens that it takes to be misspelt."""
    if not unit.load(WATCHED).doubts.doubted.any():
        return rules, USUAL_ERROR_RATE
    if unit.settings.corrector == "norvig":
        found = pa.concat_tables(unit.load_all(CANDIDATES, len(unit.load(WORD_RANGES))))
        return rules.adding(found["word"].to_numpy(), found["text"].combine_chunks(), NAME), USUAL_ERROR_RATE
    best, exceptions, error_rate = _verdicts(unit, LAST_FINDINGS)
    word, max_level = best["word"].to_numpy(), best["max_level"].to_numpy()
    rules = rules.adding(word, best["text"].combine_chunks(), max_level)
    rules.fix[word[best["tied"].to_numpy()]] = -1
    word, left, right = (exceptions[name].to_numpy() for name in ("word", "left", "right"))
    sites = NO_SITES._replace(word=word, left=left, right=right)
    return rules.excepting(sites.keys(keys), exceptions["text"].combine_chunks()), error_rate


def _ranges(unit: Unit) -> list[partition.Range]:
    """Each core's range of documents, in short pieces."""
    job = unit.job
    rows, tokens = np.concatenate([[(0, 0)], *unit.load_all(RUN_SIZES, job.shards)]).cumsum(axis=0).T
    whole = partition.linear_ranges(job.rows, job.cores, job.settings.partition, tokens, rows)
    return partition.pieces(whole, min(UNIT_ROWS, 1 + UNIT_TOKENS * job.rows // max(int(tokens[-1]), 1)))


def decide(unit: Unit) -> None:
    """Save `spelling`: the rules, every word that they can give, and what judging a new word needs."""
    corpus, watched = unit.load(VOCABULARY), unit.load(WATCHED)
    user = user_rules(unit.settings.corrections)
    words = extended(corpus.words, from_list(user))[0]
    keys = word_keys(words)
    rules, error_rate = _own_rules(unit, Rules.none(len(words)), keys)
    if user:
        used = watched.users.any()
        found = concatenated(unit.load_all(USERS_SITES, unit.job.shards)).distinct() if used else NO_SITES
        rules = overruled(rules, user, words, found, found.keys(keys))
    fix_tokens = tokens_of(rules.fixes, unit.settings)
    words, fix_ids = extended(words, fix_tokens.words)
    ranges = _ranges(unit)
    learnt = corpus.counts, watched.doubts.votes, watched.doubts.drops_accents, error_rate
    unit.save(SPELLING, Spelling(words, corpus.language, *learnt, rules))
    unit.save(
        FIX_WORDS, FixWords(fix_ids[fix_tokens.ids], fix_tokens.indptr, keys, bool(watched.words.any()))
    )
    unit.save(RANGES, ranges)
    unit.plan("correct", [rows_label(*rows) for rows in ranges])


_WORDS = (VOCABULARY, WATCHED, WORD_RANGES)
_EXAMINED = (*_WORDS, CANDIDATES, RANGE_SITES, WANTED)
_VERDICTS = (CANDIDATES, LAST_FINDINGS, USERS_SITES)
_FIRST_ROUND = (RANGE_COUNTS, FINDINGS, CORRECTED_WORDS)

STAGES = (
    Stage("doubt", "correct", doubt, single, reads=(VOCABULARY,)),
    Stage("sites", "correct", list_sites, planned, reads=(*_WORDS, TOKENS, WORD_IDS)),
    Stage("candidates", "correct", search, planned, reads=(*_WORDS, DEALT_SITES), work=4),
    Stage("word_pairs", "correct", count_neighbours, planned, reads=(TOKENS, WORD_IDS, WANTED), work=2),
    Stage("examine", "correct", examine_range, planned, reads=(*_EXAMINED, PAIR_COUNTS)),
    Stage("first verdicts", "correct", judge_first, planned, reads=(*_WORDS, FINDINGS)),
    Stage("examine again", "correct", examine_again, planned, (*_EXAMINED, *_FIRST_ROUND)),
    Stage("decide", "correct", decide, single, reads=(*_WORDS, *_VERDICTS, RUN_SIZES)),
)
