"""Tokenise each shard."""

import pyarrow as pa

from textcomb_workers.engine.stage import Stage, Unit, per_shard
from textcomb_workers.settings import Settings
from textcomb_workers.spelling.sites import mark_glued
from textcomb_workers.text.paper_tokens import tokenise_nltk
from textcomb_workers.text.rows import shard_texts
from textcomb_workers.text.tokens import Tokens, tokenise
from textcomb_workers.weights.tfidf import tally


def tokens_of(texts: pa.Array, settings: Settings) -> Tokens:
    if settings.tokeniser == "nltk":
        return tokenise_nltk(texts)
    tokens = tokenise(texts, letters_only=settings.tokeniser == "letters")
    if settings.corrector == "cautious":
        mark_glued(tokens, texts)
    return tokens


def count(unit: Unit) -> None:
    tokens = tokens_of(shard_texts(unit, unit.index), unit.settings)
    unit.save(f"tokens/{unit.index}", ids=tokens.ids, flags=tokens.flags, indptr=tokens.indptr)
    counts = tally(tokens.ids, len(tokens.words))
    unit.save(f"shard_words/{unit.index}", words=tokens.words, counts=counts)


STAGES = (Stage("count", "count", count, per_shard, reads=("input",)),)
