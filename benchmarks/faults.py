"""The long form of the fault test: `python -m benchmarks.faults [--faults N] [--seed S]`.

Each seeded random fault strikes a job of its own, on workers and a Redis that live through the whole series.
A series of 100 or more rewrites the table in docs/workers.md.
"""

import argparse
import logging
import random
import statistics
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from benchmarks.pages import write_section
from tests.cluster.faults import FAULTS, Rig, no_fault, write_corpus
from textcomb_workers.cluster.status import Status

ROWS = 8000
MOST_SECONDS = 15  # that a fault should cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=105)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    series = [no_fault] * 3 + random.Random(options.seed).choices(FAULTS, k=options.faults)
    jobs = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        rig = Rig(stack, Path(folder), write_corpus(Path(folder) / "corpus.csv", ROWS), options.seed)
        for number, fault in enumerate(series, 1):
            tables, status = rig.run(fault)
            print(
                f"{number:4} {fault.__name__:16} {status.seconds:5.1f} s, {status.reruns} reruns", flush=True
            )
            if tables != rig.expected:
                raise SystemExit("The tables differ from the embedded run's.")
            jobs[fault.__name__.replace("_", " ")].append(status)
        if left := [key for key in rig.redis.keys("textcomb:job:*") if rig.redis.client.ttl(key) == -1]:
            raise SystemExit(f"These keys would have stayed for good: {left}")
    text = _report(jobs, options.faults, options.seed)
    print(text)
    if options.faults >= 100:
        write_section("workers.md", "faults", text)


def _report(jobs: dict[str, list[Status]], faults: int, seed: int) -> str:
    usual = statistics.median(status.seconds for status in jobs.pop("no fault"))
    slow = sum(status.seconds - usual > MOST_SECONDS for statuses in jobs.values() for status in statuses)
    lines = [
        f"{faults} random faults (seed {seed}), each in a job of {ROWS:,} rows. Every job gave the embedded "
        f"run's tables.\nFaults that delayed their job by more than {MOST_SECONDS} s: {slow}.",
        "",
        "| Fault | Jobs | Units run again |",
        "|---|--:|--:|",
    ]
    for name, statuses in sorted(jobs.items()):
        lines.append(f"| {name} | {len(statuses)} | {sum(status.reruns for status in statuses)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    main()
