"""The tokeniser that a job's settings choose."""

import pyarrow as pa

from textcomb_workers.settings import Settings
from textcomb_workers.text.paper_tokens import tokenise_nltk
from textcomb_workers.text.tokens import Tokens, mark_glued, tokenise


def tokens_of(texts: pa.Array, settings: Settings) -> Tokens:
    if settings.tokeniser == "nltk":
        return tokenise_nltk(texts)
    tokens = tokenise(texts, letters_only=settings.tokeniser == "letters")
    if settings.corrector == "cautious":
        mark_glued(tokens, texts)
    return tokens
