"""What a job would do: its ranges of pairs, and the paper's simulation of them."""

from dataclasses import dataclass

import numpy as np

from textcomb_workers.engine.partition import pairs_in, ranges

COMPARISON_SECONDS = (0.5, 10.0)  # the paper's simulated time for one pair, drawn uniformly
MOST_DRAWS = 1000  # the sum of more is drawn from its normal distribution


@dataclass(frozen=True)
class PairRange:
    """Rows are counted from 1. An empty range has `last` = `first` - 1."""

    first: int
    last: int
    pairs: int


def pair_ranges(documents: int, cores: int, partition: str) -> list[PairRange]:
    cut = ranges(documents, cores, partition)
    return [PairRange(start + 1, stop, pairs_in(start, stop, documents)) for start, stop in cut]


def longest(cut: list[PairRange]) -> int:
    return max(one.pairs for one in cut)


def speedup(cut: list[PairRange]) -> float:
    """All pairs over the longest range's."""
    return sum(one.pairs for one in cut) / longest(cut) if longest(cut) else 1.0


def simulated_seconds(cut: list[PairRange], generator: np.random.Generator) -> float:
    """When the last core ends."""
    return max(_range_seconds(one.pairs, generator) for one in cut)


def _range_seconds(pairs: int, generator: np.random.Generator) -> float:
    low, high = COMPARISON_SECONDS
    if pairs <= MOST_DRAWS:
        return float(generator.uniform(low, high, pairs).sum())
    return generator.normal(pairs * (low + high) / 2, (high - low) * (pairs / 12) ** 0.5)
