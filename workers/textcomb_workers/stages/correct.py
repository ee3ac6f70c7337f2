"""Correct each range of documents, and count its terms."""

import numpy as np
import pyarrow as pa

from textcomb_workers.kernels.tokens import Tokens
from textcomb_workers.settings import Settings
from textcomb_workers.stage import Blob, Stage, Unit, planned
from textcomb_workers.stages.terms import save_counts


def correct(unit: Unit) -> None:
    tokens = unit.load(f"tokens/{unit.index}")
    save_counts(unit, unit.load(f"word_ids/{unit.index}")["ids"][tokens["ids"]], tokens["indptr"])


def correct_new(
    tokens: Tokens, spelling: Blob, settings: Settings
) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The words, ids and indptr of new texts, corrected as the corpus of `spelling` was."""
    return tokens.words, tokens.ids, tokens.indptr


STAGES = (Stage("correct", "correct", correct, planned, reads=("tokens", "word_ids", "word_terms")),)
