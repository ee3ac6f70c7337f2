"""Correct each range of documents, and count its terms."""

from textcomb_workers.stage import Stage, Unit, planned
from textcomb_workers.stages.terms import save_counts


def correct(unit: Unit) -> None:
    tokens = unit.load(f"tokens/{unit.index}")
    save_counts(unit, unit.load(f"word_ids/{unit.index}")["ids"][tokens["ids"]], tokens["indptr"])


STAGES = (Stage("correct", "correct", correct, planned, reads=("tokens", "word_ids", "word_terms")),)
