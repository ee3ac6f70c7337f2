"""Correct each range of documents, and record every change."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa

from textcomb_workers.engine.stage import Blob, Stage, Unit, per_shard, planned, single
from textcomb_workers.languages.letters import word_keys
from textcomb_workers.languages.lexicon import lexicon
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.settings import Settings
from textcomb_workers.spelling.judge import judge_alone
from textcomb_workers.spelling.rewrite import rewrite
from textcomb_workers.spelling.rules import Rules, extended, replaced
from textcomb_workers.spelling.search.options import nearest_words, options_for
from textcomb_workers.spelling.sites import NAME, Sites, find_sites
from textcomb_workers.spelling.stages import corrector_for, from_blob
from textcomb_workers.spelling.survey import doubts_about, usage_of
from textcomb_workers.text.rows import shard_texts
from textcomb_workers.text.stages import tokens_of
from textcomb_workers.text.tokens import Tokens
from textcomb_workers.weights.terms import save_counts

_BATCH_ROWS = 50_000


def _shard_parts(unit: Unit) -> Iterator[tuple[int, int, int]]:
    """Each shard that this unit's range meets, and the range's rows within it."""
    start, stop = unit.load("spelling")["ranges"][unit.index]
    for shard, (first, end) in enumerate(pairwise(unit.job.shard_starts)):
        if first < stop and start < end:
            yield shard, max(start, first) - first, min(stop, end) - first


def correct(unit: Unit) -> None:
    rules, fix_words = from_blob(Rules, unit.load("spelling")), unit.load("fix_words")
    all_ids, lengths, changes = [], [], [np.zeros((4, 0), np.int32)]
    for shard, start, stop in _shard_parts(unit):
        tokens = unit.load(f"tokens/{shard}")
        indptr = tokens["indptr"][start : stop + 1]
        ids = unit.load(f"word_ids/{shard}")["ids"].take(tokens["ids"][indptr[0] : indptr[-1]])
        if fix_words["any_watched"]:
            sites = Sites(**unit.load(f"sites/{shard}"))
            sites = sites.take(slice(*np.searchsorted(sites.token, indptr[[0, -1]])))
            fix = rules.choose(sites, sites.keys(fix_words["keys"]))
            token, word, fix = sites.token[fix >= 0], sites.word[fix >= 0], fix[fix >= 0]
            row = np.searchsorted(indptr, token, "right") - 1
            first_row = unit.job.shard_starts[shard] + start
            changes.append(np.array([first_row + row, token - indptr[row], word, fix], np.int32))
            ids, indptr = replaced(
                ids, indptr - indptr[0], token - indptr[0], fix, fix_words["ids"], fix_words["indptr"]
            )
        all_ids.append(ids)
        lengths.append(np.diff(indptr))
    unit.save(f"changes/{unit.index}", changes=np.concatenate(changes, axis=1))
    if unit.job.kind != "correct":
        save_counts(unit, np.concatenate(all_ids), np.cumsum(np.concatenate([[0], *lengths])))


def record(unit: Unit) -> None:
    """Save `edits`, which has each change in its place, and `corrections`, which counts them."""
    spelling = unit.load("spelling")
    ranges = range(len(spelling["ranges"]))
    row, token, word, fix = np.concatenate(
        [unit.load(f"changes/{index}")["changes"] for index in ranges], axis=1
    )
    fixes = spelling["fixes"].take(fix)
    encoded = fixes.dictionary_encode()
    unit.save(
        "edits", row=row, token=token, correction=encoded.indices.to_numpy(), corrections=encoded.dictionary
    )
    pairs = word.astype(np.int64) << 32 | encoded.indices.to_numpy()
    _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
    table = pa.table(
        {"word": spelling["words"].take(word[first]), "correction": fixes.take(first), "count": counts}
    )
    order = [("count", "descending"), ("word", "ascending"), ("correction", "ascending")]
    unit.save("corrections", table=table.sort_by(order))


def corrected_texts(texts: pa.Array, edits: Blob, settings: Settings, first_row: int = 0) -> pa.Array:
    """A job's texts, from `first_row` on, with its `edits` made."""
    done = [from_list([])]
    for start in range(0, len(texts), _BATCH_ROWS):
        batch = texts[start : start + _BATCH_ROWS].cast(pa.large_string())
        own = slice(*np.searchsorted(edits["row"], [first_row + start, first_row + start + len(batch)]))
        if own.stop > own.start:
            tokens = tokens_of(batch, settings)
            changed = tokens.indptr[edits["row"][own] - first_row - start] + edits["token"][own]
            batch = rewrite(batch, tokens, changed, edits["corrections"].take(edits["correction"][own]))
        done.append(batch)
    return pa.concat_arrays(done)


def write_texts(unit: Unit) -> None:
    texts, first_row = shard_texts(unit, unit.index), unit.job.shard_starts[unit.index]
    unit.save(
        f"corrected/{unit.index}", text=corrected_texts(texts, unit.load("edits"), unit.settings, first_row)
    )


def correct_new(
    tokens: Tokens, spelling: Blob, settings: Settings
) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The words, ids and indptr of new texts, corrected as the corpus of `spelling` was.

    A word of the corpus keeps its verdict, and a new one is judged alone, so no text depends on another.
    """
    stored, places = from_blob(Rules, spelling), extended(spelling["words"], tokens.words)[1]
    rules = replace(stored, fix=_picked(stored.fix, places, -1), reach=_picked(stored.reach, places, 0))
    leans = _picked(spelling["leans"], places, 0)
    new = np.flatnonzero(places >= len(spelling["counts"]))
    corrector = corrector_for(settings, spelling["language"])
    if len(new) and corrector != "none":
        no_uses = np.zeros(len(new), np.int64)
        doubts = doubts_about(
            tokens.words.take(new), corrector, spelling["language"], no_uses, spelling["careless"]
        )
        leans[new] = doubts["leans"]
        doubted = new[doubts["doubted"] & (places[new] >= len(stored.fix))]  # the user's words have rules
        if len(doubted):
            word, fixes, reach = _judge_new(tokens.words.take(doubted), spelling, corrector)
            rules = rules.adding(doubted[word], fixes, reach)
    if not rules.reach.any():
        return tokens.words, tokens.ids, tokens.indptr

    sites = find_sites(tokens.ids, tokens.flags, tokens.indptr, rules.reach > 0, leans)
    fix = rules.choose(sites, sites.keys(word_keys(tokens.words)))
    used, fix_numbers = np.unique(fix[fix >= 0], return_inverse=True)
    fix_tokens = tokens_of(rules.fixes.take(used), settings)
    words, fix_ids = extended(tokens.words, fix_tokens.words)
    changed = sites.token[fix >= 0]
    return words, *replaced(
        tokens.ids, tokens.indptr, changed, fix_numbers, fix_ids[fix_tokens.ids], fix_tokens.indptr
    )


def _picked(values: np.ndarray, places: np.ndarray, blank: int) -> np.ndarray:
    """`values[places]`, with a blank for each place past the end."""
    return np.append(values, values.dtype.type(blank)).take(places, mode="clip")


def _judge_new(
    words: pa.Array, spelling: Blob, corrector: str
) -> tuple[np.ndarray, pa.Array, np.ndarray | int]:
    """Those of the words that have a correction, the corrections, and their reach."""
    known = lexicon(spelling["language"])
    if corrector == "norvig":
        options = nearest_words(words, known)
        return options["word"].to_numpy(), options["text"].combine_chunks(), NAME
    # The corpus's misspellings are no corrections.
    counts = spelling["counts"] * (spelling["reach"][: len(spelling["counts"])] == 0)
    corpus = spelling["words"][: len(counts)]
    options = options_for(words, known, usage_of(corpus, counts, known.look_up(corpus), known))
    best, reach = judge_alone(options, spelling["noise"])
    return options["word"].to_numpy()[best], options["text"].combine_chunks().take(best), reach


_CORRECTING = ("spelling", "fix_words", "tokens", "word_ids", "sites", "word_terms")

STAGES = (
    Stage("correct", "correct", correct, planned, reads=_CORRECTING),
    Stage("corrections", "correct", record, single, reads=("spelling", "changes")),
)
TEXT_STAGES = (Stage("rewrite", "correct", write_texts, per_shard, reads=("input", "edits")),)
