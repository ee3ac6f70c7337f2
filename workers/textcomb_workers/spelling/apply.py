"""Applies a finished job's corrections: to its own texts, and to new ones."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.numerics.kept import kept
from textcomb_workers.numerics.lookup import places_in
from textcomb_workers.numerics.strings import from_list, from_utf8, utf8
from textcomb_workers.settings import Settings
from textcomb_workers.spelling.candidates import candidates_for, nearest_words
from textcomb_workers.spelling.data import Edits, Spelling
from textcomb_workers.spelling.dictionary.letters import word_keys
from textcomb_workers.spelling.dictionary.lexicon import lexicon
from textcomb_workers.spelling.judge import judge_alone
from textcomb_workers.spelling.rules import extended, replaced
from textcomb_workers.spelling.sites import NAME, find_sites
from textcomb_workers.spelling.survey import Usage, corrector_for, doubts_about, usage_of
from textcomb_workers.text.cleaning.spans import Spans, splice
from textcomb_workers.text.tokenisers import tokens_of
from textcomb_workers.text.tokens import TokenArrays, Tokens

_BATCH_ROWS = 50_000


def corrected_texts(
    texts: pa.Array, edits: Edits, settings: Settings, templates: np.ndarray | None, first_row: int = 0
) -> pa.Array:
    """A job's texts, from `first_row` on, with its `edits` made."""
    done = [from_list([])]
    for start in range(0, len(texts), _BATCH_ROWS):
        batch = texts[start : start + _BATCH_ROWS].cast(pa.large_string())
        own = slice(*np.searchsorted(edits.row, [first_row + start, first_row + start + len(batch)]))
        if own.stop > own.start:
            tokens = tokens_of(batch, settings, templates)
            changed = tokens.indptr[edits.row[own] - first_row - start] + edits.token[own]
            batch = _rewrite(batch, tokens, changed, edits.corrections.take(edits.correction[own]))
        done.append(batch)
    return pa.concat_arrays(done)


def recorded(row: np.ndarray, token: np.ndarray, words: pa.Array, fixes: pa.Array) -> tuple[Edits, pa.Table]:
    """Some changes, each in its place; and a table that counts them, commonest first."""
    encoded = fixes.dictionary_encode()
    correction = encoded.indices.to_numpy()
    pairs = words.dictionary_encode().indices.to_numpy().astype(np.int64) << 32 | correction
    _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
    table = pa.table({"word": words.take(first), "correction": fixes.take(first), "count": counts})
    order = [("count", "descending"), ("word", "ascending"), ("correction", "ascending")]
    return Edits(row, token, correction, encoded.dictionary), table.sort_by(order)


def correct_new(tokens: Tokens, spelling: Spelling, settings: Settings) -> tuple[pa.Array, *TokenArrays]:
    """The words, ids, flags and indptr of new texts, corrected as the corpus of `spelling` was."""
    changed, fixes = new_changes(tokens, spelling, settings)
    texts = tokens.ids, tokens.flags, tokens.indptr
    if not len(changed):
        return tokens.words, *texts
    encoded = fixes.dictionary_encode()
    fix, fix_tokens = encoded.indices.to_numpy(), tokens_of(encoded.dictionary, settings)
    words, fix_ids = extended(tokens.words, fix_tokens.words)
    return words, *replaced(texts, changed, fix, fix_ids[fix_tokens.ids], fix_tokens.indptr)


def new_changes(tokens: Tokens, spelling: Spelling, settings: Settings) -> tuple[np.ndarray, pa.Array]:
    """The tokens of new texts that are corrected, ascending, and the correction of each.

    A word of the corpus keeps its verdict, and a new one is judged alone, so no text depends on another.
    """
    stored, places = spelling.rules, places_in(spelling.words, tokens.words)
    places[places < 0] = len(spelling.words)
    fix, max_level = _picked(stored.fix, places, -1), _picked(stored.max_level, places, 0)
    rules = replace(stored, fix=fix, max_level=max_level)
    votes = _picked(spelling.votes, places, 0)
    new = np.flatnonzero(places >= len(spelling.counts))
    corrector = corrector_for(settings, spelling.language)
    if len(new) and corrector != "none":
        no_uses = np.zeros(len(new), np.int64)
        doubts = doubts_about(
            tokens.words.take(new), corrector, spelling.language, no_uses, spelling.drops_accents
        )
        votes[new] = doubts.votes
        doubted = new[doubts.doubted & (places[new] >= len(stored.fix))]  # the user's words have rules
        if len(doubted):
            word, fixes, level = _judge_new(tokens.words.take(doubted), spelling, corrector)
            rules = rules.adding(doubted[word], fixes, level)
    if not rules.max_level.any():
        return np.zeros(0, np.int64), from_list([])

    sites = find_sites(tokens.ids, tokens.flags, tokens.indptr, rules.max_level > 0, votes)
    fix = rules.choose(sites, sites.keys(word_keys(tokens.words)))
    return sites.token[fix >= 0], rules.fixes.take(fix[fix >= 0])


def _picked(values: np.ndarray, places: np.ndarray, blank: int) -> np.ndarray:
    """`values[places]`, with a blank for each place past the end."""
    picked, held = np.full(len(places), blank, values.dtype), places < len(values)
    picked[held] = values[places[held]]
    return picked


def _judge_new(
    words: pa.Array, spelling: Spelling, corrector: str
) -> tuple[np.ndarray, pa.Array, np.ndarray | int]:
    """Those of the words that have a correction, the corrections, and their `max_level`."""
    known = lexicon(spelling.language)
    if corrector == "norvig":
        candidates = nearest_words(words, known)
        return candidates["word"].to_numpy(), candidates["text"].combine_chunks(), NAME
    usage = _usage(spelling.words, spelling.counts, spelling.rules.max_level, spelling.language)
    candidates = candidates_for(words, known, usage)
    best, max_level = judge_alone(candidates, spelling.error_rate, spelling.language)
    return candidates["word"].to_numpy()[best], candidates["text"].combine_chunks().take(best), max_level


@kept
def _usage(words: pa.Array, counts: np.ndarray, max_level: np.ndarray, language: str) -> Usage:
    """The corpus's misspellings are no corrections."""
    corpus, known = words[: len(counts)], lexicon(language)
    return usage_of(corpus, counts * (max_level[: len(counts)] == 0), known.look_up(corpus), known)


def _rewrite(texts: pa.Array, tokens: Tokens, changed: np.ndarray, fixes: pa.Array) -> pa.Array:
    """The texts with the `changed` tokens, in ascending order, replaced by `fixes` in the same case."""
    data, offsets = utf8(texts)
    data, starts = data[offsets[0] :], tokens.starts[changed] - offsets[0]
    typed = Spans(starts, starts + tokens.lengths[changed])
    return splice(from_utf8(data, offsets - offsets[0]), typed, _in_case_of(typed.strings(data), fixes))[0]


def _in_case_of(typed: pa.Array, fixes: pa.Array) -> pa.Array:
    """A fix that has capitals of its own keeps them as they are."""
    plain = pc.equal(pc.utf8_lower(fixes), fixes)
    capital = pc.and_(plain, pc.utf8_is_upper(pc.utf8_slice_codeunits(typed, 0, 1)))
    shouted = pc.and_(pc.and_(plain, pc.utf8_is_upper(typed)), pc.greater(pc.utf8_length(typed), 1))
    return pc.if_else(shouted, pc.utf8_upper(fixes), pc.if_else(capital, pc.utf8_capitalize(fixes), fixes))
