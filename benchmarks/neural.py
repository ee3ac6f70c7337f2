"""The whole command beside a neural topic model, in CPU time. One round: the peer takes minutes."""

from collections.abc import Iterator

from benchmarks.timing import Comparison
from benchmarks.whole_run import race_script


def comparisons(rounds: int) -> Iterator[Comparison]:
    ours, peer, _ = race_script("20news", "benchmarks.peer_bertopic", 1)
    yield Comparison(
        "Whole `run`: `20news`", "BERTopic with MiniLM", ours.cpu_seconds, peer.cpu_seconds, 100, "CPU s"
    )
