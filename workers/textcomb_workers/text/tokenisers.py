"""Tokens as a job's settings choose them."""

import numpy as np
import pyarrow as pa

from textcomb_workers.numerics.strings import utf8
from textcomb_workers.settings import Settings
from textcomb_workers.text import characters as char
from textcomb_workers.text.cleaning.cleaner import Cleaned, clean
from textcomb_workers.text.cleaning.data import LOG, OWN_LOG, QUOTE
from textcomb_workers.text.paper_tokens import tokenise_nltk
from textcomb_workers.text.tokens import BACKGROUND, CODE, Tokens, tokenise

_PART_FLAGS = np.zeros(LOG + 1, np.uint8)
_PART_FLAGS[[OWN_LOG, QUOTE, LOG]] = CODE, BACKGROUND, BACKGROUND | CODE


def tokens_of(texts: pa.Array, settings: Settings, templates: np.ndarray | None = None) -> Tokens:
    """With `templates` the texts are cleaned first. The tokens' positions are in `texts` all the same."""
    if templates is not None:
        cleaned = clean(texts, templates)
        tokens = cleaned_tokens(cleaned, settings)
        return tokens._replace(starts=cleaned.origins(tokens.starts) + utf8(texts)[1][0])
    if settings.tokeniser == "nltk":
        return tokenise_nltk(texts)
    words = char.WORDS_AND_EMOJI if settings.language_rules else char.WORDS
    return tokenise(texts, char.LETTERS if settings.tokeniser == "letters" else words)


def cleaned_tokens(cleaned: Cleaned, settings: Settings) -> Tokens:
    tokens = tokens_of(cleaned.texts, settings)
    if len(cleaned.part_kinds):
        edges = np.searchsorted(tokens.starts, np.column_stack(cleaned.parts).ravel())
        flags = np.zeros(len(edges) + 1, np.uint8)  # outside a part and inside it, in turn
        flags[1::2] = _PART_FLAGS[cleaned.part_kinds]
        tokens.flags[:] |= np.repeat(flags, np.diff(edges, prepend=0, append=len(tokens.flags)))
    for joints in cleaned.joints:  # correcting a word would overwrite an entity or a tag inside it
        last = np.searchsorted(tokens.starts, joints.stops) - 1
        last, starts = last[last >= 0], joints.starts[last >= 0]
        tokens.flags[last[tokens.starts[last] + tokens.lengths[last] > starts]] |= CODE
    return tokens
