"""Random draws that follow what the texts say, not their places in the input.

So the same rows in another order, or with a few more or fewer, start from the same guesses.
"""

import zlib
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.products import row_blocks


class Draws(NamedTuple):
    terms: np.ndarray  # uint64[t]: a hash of each term
    texts: np.ndarray  # uint64[n]: and of each text's terms
    generator: np.random.Generator

    @classmethod
    def of(cls, weights: csr_array, terms: pa.Array, seed: int) -> "Draws":
        hashes = _mixed(np.array([zlib.crc32(term.encode()) for term in terms.to_pylist()], np.uint64))
        texts = np.empty(weights.shape[0], np.uint64)
        for rows in row_blocks(weights):  # so that the running sums stay in the cache
            starts = weights.indptr[rows.start : rows.stop + 1]
            running = np.append(np.uint64(0), hashes.take(weights.indices[starts[0] : starts[-1]]).cumsum())
            texts[rows] = np.diff(running[starts - starts[0]])
        return cls(hashes, texts, np.random.default_rng(seed))

    @classmethod
    def by_place(cls, weights: csr_array, seed: int) -> "Draws":
        """For columns that have no names."""
        texts, terms = (_mixed(np.arange(1, count + 1, dtype=np.uint64)) for count in weights.shape)
        return cls(terms, texts, np.random.default_rng(seed))

    def first(self, count: int) -> np.ndarray:
        """The first texts of a new random order."""
        lots = _mixed(self.texts ^ self.generator.integers(2**64, dtype=np.uint64))
        drawn = np.flatnonzero(lots <= np.partition(lots, last := min(count, len(lots)) - 1)[last])
        return drawn[np.argsort(lots[drawn], kind="stable")[:count]]

    def signs(self) -> np.ndarray:
        """float32[t, 64]: -1 or 1, by the bits of each term's hash."""
        return np.unpackbits(self.terms.astype("<u8").view(np.uint8)).reshape(-1, 64) * np.float32(2) - 1


def _mixed(hashes: np.ndarray) -> np.ndarray:
    for _ in range(3):
        hashes = hashes * GOLDEN_RATIO
        hashes ^= hashes >> np.uint64(32)
    return hashes
