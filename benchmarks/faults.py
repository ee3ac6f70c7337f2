"""The long form of the fault test: `python -m benchmarks.faults [--faults N] [--seed S]`.

Each seeded random fault strikes a job of its own, on workers, a Redis and an S3 that live through it all.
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
from tests.cluster.faults import FAULTS, STORE_FAULTS, Rig, no_fault, write_corpus
from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.ledger import Ledger
from textcomb_workers.cluster.status import Status
from textcomb_workers.cluster.store.locations import locate
from textcomb_workers.cluster.sweep import sweep

ROWS = 8000
CASES = [(fault, False) for fault in FAULTS] + [(fault, True) for fault in (*FAULTS, *STORE_FAULTS)]
MOST_SECONDS = 15  # that a fault should cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=105)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    series = [(no_fault, False)] * 3 + [(no_fault, True)] * 3
    series += random.Random(options.seed).choices(CASES, k=options.faults)
    jobs = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        rig = Rig(stack, Path(folder), write_corpus(Path(folder) / "corpus.csv", ROWS), options.seed)
        for number, (fault, in_s3) in enumerate(series, 1):
            tables, status = rig.run(fault, in_s3)
            print(
                f"{number:4} {fault.__name__:16} {status.seconds:5.1f} s, {status.reruns} reruns", flush=True
            )
            if tables != rig.expected:
                raise SystemExit("The tables differ from the embedded run's.")
            jobs[fault.__name__.replace("_", " ")].append(status)
        if left := [key for key in rig.redis.keys("textcomb:job:*") if rig.redis.client.ttl(key) == -1]:
            raise SystemExit(f"These keys would have stayed for good: {left}")
        sweep(Ledger(Broker(rig.url)), locate(rig.s3.url))  # as the workers would within five minutes
        if left := rig.s3.leftovers():
            raise SystemExit(f"These would have stayed in S3: {left}")
    text = _report(jobs, options.faults, options.seed)
    print(text)
    if options.faults >= 100:
        write_section("workers.md", "faults", text)


def _report(jobs: dict[str, list[Status]], faults: int, seed: int) -> str:
    calm = jobs.pop("no fault")
    usual = {job.store: statistics.median(j.seconds for j in calm if j.store == job.store) for job in calm}
    slow = sum(job.seconds - usual[job.store] > MOST_SECONDS for struck in jobs.values() for job in struck)
    lines = [
        f"{faults} random faults (seed {seed}), each in a job of {ROWS:,} rows. Every job gave the embedded "
        f"run's tables.\nFaults that delayed their job by more than {MOST_SECONDS} s: {slow}.",
        "",
        "| Fault | Jobs in Redis | Jobs in S3 | Units run again |",
        "|---|--:|--:|--:|",
    ]
    for name, statuses in sorted(jobs.items()):
        stored, reruns = sum(bool(job.store) for job in statuses), sum(job.reruns for job in statuses)
        lines.append(f"| {name} | {len(statuses) - stored} | {stored} | {reruns} |")
    return "\n".join(lines)


if __name__ == "__main__":
    main()
