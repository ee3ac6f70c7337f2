"""Decide the corpus's corrections, once for each distinct word. A stage with nothing to do is skipped."""

from dataclasses import fields
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.engine import partition
from textcomb_workers.engine.stage import Blob, Stage, Unit, per_shard, planned, rows_label, single
from textcomb_workers.languages.letters import word_keys
from textcomb_workers.languages.lexicon import lexicon
from textcomb_workers.languages.names import CORRECTED
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.settings import Settings
from textcomb_workers.spelling import neighbours, survey
from textcomb_workers.spelling.judge import USUAL_NOISE, judge
from textcomb_workers.spelling.rules import Rules, extended, overruled, user_rules
from textcomb_workers.spelling.search.options import SPLIT, nearest_words, options_for
from textcomb_workers.spelling.sites import GUARDED, NAME, Sites, find_sites
from textcomb_workers.text.stages import tokens_of

UNIT_WORDS = 20_000
UNIT_ROWS = 250_000
UNIT_TOKENS = 2_000_000  # arrays of this size reuse freed memory; larger ones wait for new pages

Saved = TypeVar("Saved", Rules, survey.Usage)


def corrector_for(settings: Settings, language: str) -> str:
    """Character terms are for names and codes, and they forgive typos by themselves."""
    return settings.corrector if language in CORRECTED and settings.terms == "words" else "none"


def from_blob(kind: type[Saved], blob: Blob) -> Saved:
    """A dataclass whose fields were saved in a blob."""
    return kind(**{field.name: blob[field.name] for field in fields(kind)})


def shard_ids(unit: Unit, shard: int) -> np.ndarray:
    """A shard's tokens, as places in the corpus's words."""
    return unit.load(f"word_ids/{shard}")["ids"].take(unit.load(f"tokens/{shard}")["ids"])


def doubt(unit: Unit) -> None:
    """The words to watch: those in doubt, and those that the user has a rule for."""
    corpus = unit.load("words")
    words, corrector = corpus["words"], corrector_for(unit.settings, corpus["language"])
    doubts = {
        "doubted": np.zeros(len(words), bool),
        "leans": np.zeros(len(words), np.int8),
        "careless": False,
    }
    if corrector != "none":
        doubts = survey.doubts_about(words, corrector, corpus["language"], corpus["counts"])
    users = pc.is_in(words, from_list(user_rules(unit.settings.corrections))).to_numpy(zero_copy_only=False)
    watched = doubts["doubted"] | users
    unit.save("doubts", **doubts, watched=watched, any_watched=bool(watched.any()))
    unit.plan("sites", per_shard(unit.job) if watched.any() else [])


def list_sites(unit: Unit) -> None:
    doubts, tokens = unit.load("doubts"), unit.load(f"tokens/{unit.index}")
    ids = shard_ids(unit, unit.index)
    found = find_sites(ids, tokens["flags"], tokens["indptr"], doubts["watched"], doubts["leans"])
    unit.save(f"sites/{unit.index}", **found._asdict())


def _all_sites(unit: Unit) -> Sites:
    shards = [unit.load(f"sites/{shard}") for shard in range(unit.job.shards)]
    return Sites(*(np.concatenate([shard[name] for shard in shards]) for name in Sites._fields))


def suspects(unit: Unit) -> None:
    """Only words with a token that could be corrected are worth a search."""
    doubts, words = unit.load("doubts"), np.zeros(0, np.int64)
    if doubts["any_watched"]:
        found = _all_sites(unit)
        exposed = found.word[found.level <= (GUARDED if unit.settings.corrector == "cautious" else NAME)]
        words = np.flatnonzero(
            doubts["doubted"] & (np.bincount(exposed, minlength=len(doubts["doubted"])) > 0)
        )
    cores = min(unit.job.cores, 1 + 10 * len(words) // UNIT_WORDS)
    shards = partition.pieces(partition.linear_ranges(len(words), cores, "balanced"), UNIT_WORDS)
    unit.save("suspects", words=words, shards=shards)
    unit.plan("candidates", [f"words {start + 1}-{stop}" for start, stop in shards])
    unit.plan("shortlist", single(unit.job) if shards else [])


def search(unit: Unit) -> None:
    corpus, suspected = unit.load("words"), unit.load("suspects")
    ids = suspected["words"][slice(*suspected["shards"][unit.index])]
    words, known = corpus["words"].take(ids), lexicon(corpus["language"])
    if unit.settings.corrector == "norvig":
        options = nearest_words(words, known)
    else:
        options = options_for(words, known, from_blob(survey.Usage, unit.load("doubts")))
    unit.save(f"options/{unit.index}", table=options.set_column(0, "word", [ids[options["word"].to_numpy()]]))


def shortlist(unit: Unit) -> None:
    """Join the options, and list the pairs of words whose counts will tell them apart."""
    shards = range(len(unit.load("suspects")["shards"]))
    options = pa.concat_tables(unit.load(f"options/{shard}")["table"] for shard in shards).combine_chunks()
    wanted = np.zeros(0, np.int64)
    if unit.settings.corrector == "cautious" and len(options):
        first, last = neighbours.end_words(options["text"].chunk(0), unit.load("words")["words"])
        options = options.append_column("first", [first]).append_column("last", [last])
        found, split = _all_sites(unit), options["kind"].to_numpy() == SPLIT
        trials = neighbours.trials_of(
            found.take(found.level <= GUARDED), options["word"].to_numpy(), first, last
        )
        pairs = trials.before, trials.after, (first[split], last[split])
        wanted = np.sort(np.concatenate([neighbours.pair_keys(*pair) for pair in pairs]))
        wanted = wanted[(wanted >= 0) & (np.diff(wanted, prepend=-1) > 0)]
    unit.save("shortlist", table=options)
    unit.save("wanted_pairs", keys=wanted)
    unit.plan("word_pairs", per_shard(unit.job) if len(wanted) else [])


def count_neighbours(unit: Unit) -> None:
    indptr, wanted = unit.load(f"tokens/{unit.index}")["indptr"], unit.load("wanted_pairs")["keys"]
    counts = neighbours.count_pairs(shard_ids(unit, unit.index), indptr, wanted)
    seen = np.flatnonzero(counts).astype(np.int32)
    unit.save(f"pair_counts/{unit.index}", pairs=seen, counts=counts[seen])


def _own_rules(unit: Unit, rules: Rules, keys: np.ndarray) -> tuple[Rules, float]:
    """The corrector's rules, and the share of tokens that it takes to be misspelt."""
    if not unit.load("suspects")["shards"] or not len(options := unit.load("shortlist")["table"]):
        return rules, USUAL_NOISE
    texts = options["text"].chunk(0)
    if unit.settings.corrector == "norvig":
        return rules.adding(options["word"].to_numpy(), texts, NAME), USUAL_NOISE
    wanted = unit.load("wanted_pairs")["keys"]
    counts = np.zeros(len(wanted), np.int64)
    for shard in range(unit.job.shards if len(wanted) else 0):
        seen = unit.load(f"pair_counts/{shard}")
        counts[seen["pairs"]] += seen["counts"]
    corpus, usage = unit.load("words"), from_blob(survey.Usage, unit.load("doubts"))
    pairs = neighbours.Pairs(wanted, counts, corpus["counts"])
    verdicts = judge(options, _all_sites(unit), pairs, usage, corpus["words"], corpus["language"])
    rules = rules.adding(verdicts.word, texts.take(np.maximum(verdicts.option, 0)), verdicts.reach)
    rules.fix[verdicts.word[verdicts.option < 0]] = -1
    return rules.excepting(verdicts.sites.keys(keys), texts.take(verdicts.site_option)), verdicts.noise


def _ranges(unit: Unit) -> list[partition.Range]:
    """Each core's range of documents, in short pieces."""
    work = np.concatenate(
        [[0], *(np.diff(unit.load(f"tokens/{s}")["indptr"]) for s in range(unit.job.shards))]
    )
    whole = partition.linear_ranges(unit.job.rows, unit.job.cores, unit.settings.partition, np.cumsum(work))
    return partition.pieces(whole, min(UNIT_ROWS, 1 + UNIT_TOKENS * unit.job.rows // max(int(work.sum()), 1)))


def decide(unit: Unit) -> None:
    """Save `spelling`: the rules, every word that they can give, and what judging a new word needs."""
    corpus, doubts, user = unit.load("words"), unit.load("doubts"), user_rules(unit.settings.corrections)
    words = extended(corpus["words"], from_list(user))[0]
    keys = word_keys(words)
    rules, noise = _own_rules(unit, Rules.none(len(words)), keys)
    if user:
        found = _all_sites(unit) if doubts["any_watched"] else Sites(*np.zeros((5, 0), np.int32))
        rules = overruled(rules, user, words, found, found.keys(keys))
    fix_tokens = tokens_of(rules.fixes, unit.settings)
    words, fix_ids = extended(words, fix_tokens.words)
    ranges = _ranges(unit)
    unit.save(
        "spelling",
        words=words,
        language=corpus["language"],
        ranges=ranges,
        counts=corpus["counts"],
        leans=doubts["leans"],
        careless=doubts["careless"],
        noise=noise,
        **vars(rules),
    )
    unit.save(
        "fix_words",
        ids=fix_ids[fix_tokens.ids],
        indptr=fix_tokens.indptr,
        keys=keys,
        any_watched=doubts["any_watched"],
    )
    unit.plan("correct", [rows_label(*rows) for rows in ranges])


_DECIDING = ("words", "doubts", "sites", "suspects", "shortlist", "wanted_pairs", "pair_counts", "tokens")

STAGES = (
    Stage("doubt", "correct", doubt, single, reads=("words",)),
    Stage("sites", "correct", list_sites, planned, reads=("doubts", "tokens", "word_ids")),
    Stage("suspects", "correct", suspects, single, reads=("doubts", "sites")),
    Stage("candidates", "correct", search, planned, reads=("words", "doubts", "suspects")),
    Stage("shortlist", "correct", shortlist, planned, reads=("words", "sites", "suspects", "options")),
    Stage("word_pairs", "correct", count_neighbours, planned, reads=("tokens", "word_ids", "wanted_pairs")),
    Stage("decide", "correct", decide, single, reads=_DECIDING),
)
