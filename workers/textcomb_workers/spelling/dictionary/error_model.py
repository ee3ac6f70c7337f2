"""How unlikely it is that someone who meant one word typed another. Costs are -log10 of a probability."""

from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.jit import inline, step
from textcomb_workers.spelling.dictionary.letters import BASE_LETTER, EDGE

SILENT = 0


class ErrorModel(NamedTuple):
    """A language's mistakes. The tables of three and four dimensions take letters without accents."""

    replace: np.ndarray  # float32[meant, typed]
    omit: np.ndarray  # float32[before, the letter left out, after], in the word that was meant
    add: np.ndarray  # float32[before, the extra letter, after], in the word that was typed
    sounds: np.ndarray  # uint8[before, letter, next, next but one]: the letter's sound, or SILENT
    sound_costs: np.ndarray  # float32: a further cost, by the edit distance between the two words' sounds
    farthest: int  # edits, for a long word that sounds right
    least_omit: float  # the cheapest omission, or `least_other` if that is less
    least_other: float  # the cheapest edit of any other kind
    swap: float
    first: float  # a further cost when the words differ in both their first letter and their first sound


@inline
def _plain_at(letters: np.ndarray, at: int, start: int, stop: int) -> int:
    return letters[np.uint64(at)] & BASE_LETTER if start <= at < stop else EDGE


@step
def sound_out(
    table: np.ndarray, letters: np.ndarray, start: int, stop: int, sounds: np.ndarray, at: int
) -> int:
    """Write a word's sounds from `sounds[at]` on, and return where they end. A doubled sound counts once."""
    previous = SILENT
    for place in range(start, stop):
        before, after = _plain_at(letters, place - 1, start, stop), _plain_at(letters, place + 1, start, stop)
        sound = table[before, letters[place] & BASE_LETTER, after, _plain_at(letters, place + 2, start, stop)]
        if sound != SILENT and sound != previous:
            sounds[at] = sound
            at += 1
        previous = sound
    return at


@inline
def letter_costs(table: np.ndarray, letters: np.ndarray, start: int, stop: int, costs: np.ndarray) -> None:
    """What it costs to omit, or to have added, each letter of a word: `costs[1:]`."""
    for at in range(start, stop):
        before, after = _plain_at(letters, at - 1, start, stop), _plain_at(letters, at + 1, start, stop)
        costs[np.uint64(at - start + 1)] = table[before, letters[np.uint64(at)] & BASE_LETTER, after]


@inline
def edit_cost(
    replace: np.ndarray,
    swap: float,
    meant: np.ndarray,
    start: int,
    stop: int,
    omitted: np.ndarray,
    typed: np.ndarray,
    length: int,
    added: np.ndarray,
    table: np.ndarray,
    limit: float,
) -> float:
    """The cheapest edits from `meant[start:stop]` to `typed[1:length + 1]`, or more than `limit`.

    `table[i, j]` is the cost from i letters of the first to j of the second; its row 0 is already filled.
    """
    one = np.uint64(1)
    before, least_above = 0, np.float32(0)
    for row in range(one, np.uint64(stop - start + 1)):
        letter, omit = meant[np.uint64(start) + row - one], omitted[row]
        least = cost = table[row, 0] = table[row - one, 0] + omit
        for column in range(one, np.uint64(length + 1)):
            above = min(
                table[row - one, column - one] + replace[letter, typed[column]],
                table[row - one, column] + omit,
            )
            if letter == typed[column - one] and before == typed[column]:
                above = min(above, table[row - one - one, column - one - one] + np.float32(swap))
            cost = table[row, column] = min(above, cost + added[column])
            least = min(least, cost)
        if min(least, least_above + swap) > limit:
            return np.inf
        before, least_above = letter, least
    return table[stop - start, length]
