"""Words as the corrector sees them: a byte for each letter, and a 64-bit key for each word.

A letter's low five bits are the letter without its accent (a-z are 1-26), so `& BASE_LETTER` drops accents.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.jit import kernel
from textcomb_workers.numerics.strings import code_points, utf8

BASE_LETTER = 31
EDGE = 0  # before a word's first letter, and after its last
SYMBOLS = 96
LONGEST = 32  # letters. A longer word is neither corrected nor a correction.

_ACCENTED = (
    {"á": "a", "é": "e", "í": "i", "ó": "o", "ú": "u", "ć": "c", "ł": "l", "ń": "n", "ś": "s", "ź": "z"},
    {"ą": "a", "ę": "e", "ü": "u", "ñ": "n", "ż": "z"},
)
CODES = {letter: code for code, letter in enumerate("abcdefghijklmnopqrstuvwxyz'", 1)}
for _number, _accented in enumerate(_ACCENTED, 1):
    CODES |= {letter: CODES[plain] + 32 * _number for letter, plain in _accented.items()}
STRETCHED = "|".join(f"{letter}{{3}}" for letter in CODES)  # no word has a letter three times running
_TABLE = np.zeros(max(map(ord, CODES)) + 1, np.uint8)
_TABLE[list(map(ord, CODES))] = list(CODES.values())


@dataclass(frozen=True)
class EncodedWords:
    """Word i is `letters[offsets[i]:offsets[i + 1]]`."""

    letters: np.ndarray  # uint8
    offsets: np.ndarray  # int64

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def accents(self) -> np.ndarray:
        """How many accented letters each word has."""
        return np.add.reduceat(self.letters > BASE_LETTER, self.offsets[:-1], dtype=np.int32)

    def keys(self, accents: bool = True) -> np.ndarray:
        letters = self.letters if accents else self.letters & BASE_LETTER
        return span_keys(letters, self.offsets[:-1], self.offsets[1:])


def encode(words: pa.Array) -> EncodedWords:
    """The words may only hold the letters of CODES."""
    points, offsets = code_points(words)
    return EncodedWords(_TABLE[points], offsets)


def word_keys(words: pa.Array) -> np.ndarray:
    """A key for each word of any script, from its UTF-8 bytes. `EncodedWords.keys` are from letters."""
    data, offsets = utf8(words)
    return span_keys(data, offsets[:-1], offsets[1:])


def span_keys(data: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The FNV-1a hash of each `data[start:stop]`. Two of a few million words never share one in practice."""
    keys = np.empty(len(starts), np.uint64)
    _fnv1a(*map(frozen, (data, starts, stops)), keys)
    return keys


@kernel
def _fnv1a(data: np.ndarray, starts: np.ndarray, stops: np.ndarray, keys: np.ndarray) -> None:
    for span in range(len(keys)):
        key = np.uint64(0xCBF29CE484222325)
        for at in range(starts[span], stops[span]):
            key = (key ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
        keys[span] = key
