"""The mistakes that writers of each language make, and what each kind costs."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from textcomb_workers.spelling.dictionary.error_model import SILENT, ErrorModel
from textcomb_workers.spelling.dictionary.letters import BASE_LETTER, CODES, EDGE, SYMBOLS
from textcomb_workers.spelling.dictionary.orthography import Orthography, orthography

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_ROW_SHIFT, _TOUCHING = 0.4, 1.3  # in keys: from one row to the next, and between two that touch
COSTS_FILE = Path(__file__).with_name("edit_costs.json")
OMITTED_ACCENT, WRONG_ACCENT = 0.1, 1.0  # costs that English misspellings cannot give
FARTHEST = 5  # edits, for a long word that sounds right


class Costs(NamedTuple):
    """-log10 of how likely each edit is. fitting/edit_costs.py fits them, and `Orthography` has the terms."""

    omit_double: float
    omit_vowel: float
    omit_quiet: float
    omit_consonant: float
    add_double: float
    add_vowel: float
    add_quiet: float
    add_near_key: float
    add_consonant: float
    vowel_for_vowel: float
    sound_alike: float
    similar: float
    near_key: float
    other_letter: float
    swap: float
    first_letter: float  # further costs: another first letter and sound...
    one_sound: float  # ...and a word that sounds different
    more_sounds: float


@cache
def errors_of(language: str) -> ErrorModel:
    return error_model(language, Costs(**json.loads(COSTS_FILE.read_text())))


def error_model(language: str, costs: Costs) -> ErrorModel:
    written, letters = orthography(language), np.arange(32)
    vowels, near = _codes(written.vowels), _near_keys()

    omit = np.full((32, 32, 32), costs.omit_consonant, np.float32)
    add = np.full((32, 32, 32), costs.add_consonant, np.float32)
    add[near[:, :, None] | near[None]] = costs.add_near_key
    omit[:, vowels], add[:, vowels] = costs.omit_vowel, np.minimum(add[:, vowels], costs.add_vowel)
    for place in written.quiet.split():
        omit[_places(place)], add[_places(place)] = costs.omit_quiet, costs.add_quiet
    for double in (np.s_[letters, letters], np.s_[:, letters, letters]):  # its second letter, or its first
        omit[double], add[double] = costs.omit_double, costs.add_double

    replace = np.where(near, costs.near_key, costs.other_letter)
    np.fill_diagonal(replace, 0)
    codes = np.arange(SYMBOLS)
    accented = codes > BASE_LETTER
    accent = np.where(accented, WRONG_ACCENT, OMITTED_ACCENT * accented[:, None])
    replace = replace[np.ix_(codes & BASE_LETTER, codes & BASE_LETTER)]
    groups = (written.vowels, costs.vowel_for_vowel), (written.similar, costs.similar)
    for listed, cost in (*groups, (written.alike, costs.sound_alike)):
        for group in listed.split():
            members = np.isin(codes, _codes(group)) | np.isin(codes & BASE_LETTER, _codes(group))
            replace[np.ix_(members, members)] = np.minimum(replace[np.ix_(members, members)], cost)
    replace = (replace + accent).astype(np.float32)
    np.fill_diagonal(replace, 0)

    replacing = costs.sound_alike, costs.similar, costs.vowel_for_vowel, costs.near_key, costs.other_letter
    least_other = float(min(add.min(), costs.swap, *replacing))
    least = min(float(omit.min()), least_other), least_other
    sound_costs = np.array([0, costs.one_sound, costs.more_sounds], np.float32)
    sounds = _sound_table(written), sound_costs
    return ErrorModel(replace, omit, add, *sounds, FARTHEST, *least, costs.swap, costs.first_letter)


def uniform_errors(language: str, cost: float) -> ErrorModel:
    """Every edit costs the same, wherever it is and however it sounds, and there are at most two."""
    each = np.full((32, 32, 32), cost, np.float32)
    replace = np.float32(cost) * (1 - np.eye(SYMBOLS, dtype=np.float32))
    return ErrorModel(
        replace, each, each, errors_of(language).sounds, np.zeros(2, np.float32), 2, cost, cost, cost, 0.0
    )


def _codes(letters: str) -> list[int]:
    return [CODES[letter] for letter in letters]


def _places(pattern: str) -> tuple[int | slice, ...]:
    return tuple(slice(None) if mark == "." else EDGE if mark == "$" else CODES[mark] for mark in pattern)


def _near_keys() -> np.ndarray:
    """bool[32, 32]: keys that touch on a QWERTY keyboard."""
    spots = np.full(32, np.nan, complex)
    for row, keys in enumerate(_KEYBOARD):
        spots[_codes(keys)] = np.arange(len(keys)) + _ROW_SHIFT * row + 1j * row
    return np.abs(spots[:, None] - spots) < _TOUCHING


def _sound_table(written: Orthography) -> np.ndarray:
    """A consonant is its own sound and a vowel is silent, unless a rule says otherwise."""
    table = np.empty((32, 32, 32, 32), np.uint8)
    table[:] = np.arange(32)[:, None, None]
    table[:, _codes(written.vowels)] = SILENT
    for rule in " ".join(written.sounds).split():
        place, sound = rule.split(">")
        table[_places(place)] = SILENT if sound == "-" else CODES[sound]
    return table
