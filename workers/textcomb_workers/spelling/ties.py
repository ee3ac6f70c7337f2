"""Where a word's candidates are too close to choose between, it is left as typed."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.numerics.strings import from_list
from textcomb_workers.spelling.candidates import ACCENT
from textcomb_workers.spelling.dictionary.lexicon import matches
from textcomb_workers.spelling.dictionary.orthography import orthography
from textcomb_workers.spelling.neighbours import Trials

LEAD, ACCENT_LEAD = 0.15, 0.3  # over the next candidate; a word without its accents still reads well
CUE = 1.5  # what the word before adds to a score, or takes from it


def cues(
    candidates: pa.Table, trials: Trials, words: pa.Array, language: str
) -> tuple[np.ndarray, np.ndarray]:
    """What grammar adds to each trial's score, and the lead that it needs.

    `envio` is `envío` after `el` and `envió` after `se`. After `te` it may be either.
    """
    accent = (candidates["kind"].to_numpy() == ACCENT)[trials.candidate]
    lead, grammar = np.where(accent, ACCENT_LEAD, LEAD), orthography(language).grammar
    if grammar is None:
        return np.zeros(len(lead)), lead

    def after(role: str) -> np.ndarray:
        ids = pc.index_in(from_list(grammar[role].split()), words).drop_null().to_numpy()
        return accent & np.isin(trials.before[0], ids)

    past = matches(candidates["text"].combine_chunks(), grammar["past"])[trials.candidate]
    gains = CUE * past * (after("before_past").astype(int) - after("before_noun"))
    return gains, np.where(after("before_verb") & ~past, CUE, lead)


def too_close(site: np.ndarray, scores: np.ndarray, chosen: np.ndarray, lead: np.ndarray) -> np.ndarray:
    """For each site with trials, whether another is within the `lead` that its `chosen` one needs."""
    run = np.cumsum(np.diff(site, prepend=-1) > 0) - 1
    near = scores > (scores[chosen] - lead[chosen])[run]
    return np.bincount(run[near], minlength=len(chosen)) > 1
