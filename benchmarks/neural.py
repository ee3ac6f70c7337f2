"""The whole command beside a neural topic model, and with its own. One round: the peer takes minutes."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.processes import TEXTCOMB, measure
from benchmarks.timing import Comparison, corpus_path
from benchmarks.whole_run import race_script

SAMPLE = Path(__file__).resolve().parents[1] / "examples/tickets.csv"
PEER, PEER_SCRIPT = "BERTopic with MiniLM", "benchmarks.peer_bertopic"
ENGLISH = "--model", "english"
MOST_WITH_MODEL = 6  # times a run without one


def comparisons(rounds: int) -> Iterator[Comparison]:
    ours, peer, _ = race_script("20news", PEER_SCRIPT, 1)
    yield Comparison("Whole `run`: `20news`", PEER, ours.cpu_seconds, peer.cpu_seconds, 100, "CPU s")
    yield from with_model()


def with_model() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as scratch:

        def run(path, *options):
            return measure(
                TEXTCOMB, "run", path, "-o", Path(scratch) / "out", "--overwrite", *options
            ).seconds

        run(SAMPLE, *ENGLISH)  # downloads the model
        banking, messages = corpus_path("banking77"), corpus_path("messages")
        peer = measure(sys.executable, "-m", PEER_SCRIPT, banking, Path(scratch) / "peer.npz").seconds
        yield Comparison("`run --model english`: `banking77`", PEER, run(banking, *ENGLISH), peer, 5)
        ours, plain = run(messages, *ENGLISH), run(messages)
        note = f"{ours / plain:.1f}x its time, against at most {MOST_WITH_MODEL}x"
        work = "`run --model english`: `messages`"
        yield Comparison(work, "our own, without a model", ours, plain, 1 / MOST_WITH_MODEL, note=note)
