"""Small commands, beside the time that Python takes to import scikit-learn's clustering."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.processes import TEXTCOMB, measure, take_turns
from benchmarks.timing import Comparison, corpus, corpus_path


def comparisons(rounds: int) -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as scratch:
        short, out, news = (Path(scratch) / name for name in ("short.jsonl", "out", "news"))
        short.write_text("".join(json.dumps(row) + "\n" for row in corpus("banking77", 1000)))
        measure(TEXTCOMB, "run", corpus_path("20news"), "-o", news)
        cases = {
            "`--help`": (0.3, ["--help"]),
            "`run`: 1,000 rows of `banking77`": (2, ["run", short, "-o", out, "--overwrite"]),
            "One `similar` on `20news`": (1.5, ["similar", news, "the shuttle launch was delayed again"]),
        }
        commands = [[TEXTCOMB, *arguments] for _, arguments in cases.values()]
        take_turns(commands, 1)
        *usages, peer = take_turns([*commands, [sys.executable, "-c", "import sklearn.cluster"]], 3 * rounds)
    for (work, (most, _)), ours in zip(cases.items(), usages, strict=True):
        note = f"{ours.seconds / peer.seconds:.2f}x its time, against at most {most}x"
        yield Comparison(work, "`import sklearn.cluster`", ours.seconds, peer.seconds, 1 / most, note=note)
