"""The fuzzy term join beside RapidFuzz, each on one thread."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from benchmarks.timing import Comparison, corpus, race
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.text.characters import LETTERS
from textcomb_workers.text.tokens import tokenise
from textcomb_workers.weights.fuzzy import by_length, earlier_matches, symmetric
from textcomb_workers.weights.fuzzy_stages import UNIT_TERMS

TERMS = 110_000
SIMILARITY = 0.75
PEER_ROWS = 1000


def vocabulary(size: int = TERMS) -> pa.Array:
    """The first distinct runs of letters in 20news and then arxiv, sorted."""
    texts = from_list(row["text"] for row in corpus("20news") + corpus("arxiv", 20_000))
    words = [word for word in tokenise(texts, split=LETTERS).words.to_pylist() if len(word) <= 64]
    assert len(words) >= size
    return from_list(sorted(words[:size]))


def ours(terms: pa.Array):
    """What the stages do, from sorting the terms to the finished matrix."""
    order = by_length(terms)
    ordered, starts = terms.take(order), range(0, len(terms), UNIT_TERMS)
    parts = [earlier_matches(ordered, start, start + UNIT_TERMS, SIMILARITY) for start in starts]
    return symmetric(order[np.hstack(parts)], len(terms))


def peer(terms: list[str]) -> np.ndarray:
    """int[2, n]: the matching pairs of the upper triangle."""
    parts = []
    for start in range(0, len(terms), PEER_ROWS):
        scores = cdist(
            terms[start : start + PEER_ROWS],
            terms[start:],
            scorer=Levenshtein.normalized_similarity,
            score_cutoff=SIMILARITY,
            dtype=np.uint8,
        )
        pairs = np.array(np.divmod(np.flatnonzero(scores.view(bool)), scores.shape[1]))
        parts.append(start + pairs[:, pairs[0] < pairs[1]])
    return np.hstack(parts)


def agree(matrix, pairs: np.ndarray) -> None:
    assert (matrix != symmetric(pairs, matrix.shape[0])).nnz == 0


def comparisons(rounds: int) -> Iterator[Comparison]:
    terms = vocabulary()
    listed = terms.to_pylist()
    seconds = race(lambda: ours(terms), lambda: peer(listed), agree, rounds)
    work = f"Term join at {SIMILARITY}, {TERMS:,} terms, one thread"
    yield Comparison(work, "RapidFuzz cdist, upper triangle", *seconds, target=60)
