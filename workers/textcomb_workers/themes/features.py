"""Words as the columns of a matrix. Function words and pairs count: "how much" and "check out" are themes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from textcomb_workers.numerics.products import row_sums
from textcomb_workers.themes.data import Features
from textcomb_workers.themes.words import Words

STOP_SCALE, PAIR_SCALE = 0.6, 0.7  # against 1 for any other stem
SHORT_TEXT = 10  # the squared length of about ten words. Longer texts are scaled down to it
MOST_STEMS, MOST_PAIRS = 20_000, 20_000


def choose_features(words: Words) -> Features:
    """The commonest stems and pairs of those that two texts or more have."""
    found, rows = words.stems.dictionary_encode(), words.rows
    stem_of = found.indices.to_numpy()
    kept = _shared(np.where(words.is_own, stem_of[words.corrected], -1), rows, MOST_STEMS)
    stems = found.dictionary.take(kept)
    pairs = _shared(_pair_keys(_stem_columns(words, stems), words, len(stems)), rows, MOST_PAIRS)
    is_stop = np.isin(kept, stem_of[words.is_stop])
    scales = np.append(np.where(is_stop, STOP_SCALE, 1), np.full(len(pairs), PAIR_SCALE))
    return Features(stems, pairs, scales.astype(np.float32))


def columns_of(words: Words, features: Features) -> np.ndarray:
    """int32[tokens, 2]: the columns of each token's stem and of the pair that it opens, or -1."""
    stems = _stem_columns(words, features.stems)
    pairs = _places(pa.array(_pair_keys(stems, words, len(features.stems))), pa.array(features.pairs))
    return np.column_stack([stems, np.where(pairs >= 0, pairs + len(features.stems), -1)])


def matrix_of(columns: np.ndarray, indptr: np.ndarray, features: Features) -> csr_array:
    """Texts x features. A word counts once, and as much in any short text."""
    known = columns.ravel() >= 0
    starts = np.append(0, np.cumsum(known))[2 * indptr].astype(np.int32)
    shape = len(indptr) - 1, len(features.scales)
    matrix = csr_array((np.ones(starts[-1], np.float32), columns.ravel()[known], starts), shape)
    matrix.sum_duplicates()
    values = features.scales[matrix.indices]
    shrink = np.sqrt(SHORT_TEXT / np.maximum(row_sums(matrix, values * values), SHORT_TEXT))
    matrix.data = values * shrink.repeat(np.diff(matrix.indptr))
    return matrix


def _shared(keys: np.ndarray, rows: np.ndarray, most: int) -> np.ndarray:
    """The `most` keys that most rows have, sorted. Negative keys are none."""
    size = int(keys.max(initial=0)) + 1
    uses = np.unique((rows.astype(np.int64) * size + keys)[keys >= 0])
    found, counts = np.unique(uses % size, return_counts=True)
    return np.sort(found[np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts > 1))]])


def _stem_columns(words: Words, stems: pa.Array) -> np.ndarray:
    return np.where(words.is_own, _places(words.stems, stems)[words.corrected], -1)


def _pair_keys(columns: np.ndarray, words: Words, stems: int) -> np.ndarray:
    following = np.where(np.roll(words.continues, -1), np.roll(columns, -1), -1)
    return np.where((columns >= 0) & (following >= 0), columns.astype(np.int64) * stems + following, -1)


def _places(values: pa.Array, among: pa.Array) -> np.ndarray:
    return pc.index_in(values, among).fill_null(-1).to_numpy()
