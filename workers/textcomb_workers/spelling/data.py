"""What the corrector leaves for later stages and for the user."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textcomb_workers.engine.blobs import Key
from textcomb_workers.spelling.rules import Rules


class Spelling(NamedTuple):
    """The corpus's corrections, and what it takes to judge a new word as its own were judged."""

    words: pa.Array  # the vocabulary, then every other word that the rules name or give
    language: str
    counts: np.ndarray  # int64[the vocabulary's words]
    votes: np.ndarray  # int8[the vocabulary's words]: for the language (above 0), or for another
    drops_accents: bool  # whether its writers often leave out accents
    error_rate: float  # the share of tokens that are taken to be misspelt
    rules: Rules


class Edits(NamedTuple):
    """Each change in its place, in the order of the texts."""

    row: np.ndarray  # int32[changes]
    token: np.ndarray  # int32[changes], counted within the row
    correction: np.ndarray  # int32[changes], into `corrections`
    corrections: pa.Array


SPELLING = Key("spelling", Spelling)
EDITS = Key("edits", Edits)
CORRECTIONS = Key("corrections", pa.Table)  # word, correction, count
CORRECTED = Key("corrected", pa.Array)  # a shard's texts, corrected
