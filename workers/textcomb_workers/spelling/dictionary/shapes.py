"""How much a string looks like a word that no list has: a name, a brand, a piece of jargon."""

import numpy as np

from textcomb_workers.spelling.dictionary.letters import BASE_LETTER, EncodedWords

ORDER = 4
_STEPS = 32  # a table entry is -log10 of a probability, in these parts
_BACKOFF = 6.0  # how strongly a context relies on the shorter one, for each letter seen after it


def learn_shapes(words: EncodedWords) -> np.ndarray:
    """uint8[32 ** ORDER]: the cost of a letter, or of the end, after the three before it (Witten-Bell)."""
    grams, _ = _grams(words)
    chance = np.full((1, 32), 1 / 32)
    for order in range(1, ORDER + 1):
        counts = np.bincount(grams % 32**order, minlength=32**order).reshape(-1, 32)
        backoff = _BACKOFF * np.maximum(np.count_nonzero(counts, axis=1), 1)[:, None]
        shorter = np.tile(chance, (len(counts) // len(chance), 1))
        chance = (counts + backoff * shorter) / (counts.sum(axis=1, keepdims=True) + backoff)
    return np.minimum(np.rint(-np.log10(chance) * _STEPS), 255).astype(np.uint8).ravel()


def shape_zipf(words: EncodedWords, shapes: np.ndarray) -> np.ndarray:
    """The Zipf value that each word would have if all text were made up, letter by letter."""
    grams, starts = _grams(words)
    return 9 - np.add.reduceat(shapes[grams], starts, dtype=np.int32) / _STEPS


def _grams(words: EncodedWords) -> tuple[np.ndarray, np.ndarray]:
    """Each letter and each word's end with the letters before it, and where each word's grams start."""
    symbols = np.insert(words.letters & BASE_LETTER, words.offsets[1:], 0).astype(np.int32)
    grams, inside = symbols.copy(), np.ones(len(symbols), bool)
    for back in range(1, ORDER):
        inside[back:] &= symbols[:-back] > 0
        grams[back:] |= symbols[:-back] * inside[back:] << 5 * back
    return grams, words.offsets[:-1] + np.arange(len(words))
