"""What cleaning does for raw bug reports, and what it costs. Rewrites the table in docs/cleaning.md."""

import csv
import gzip
import time

import numpy as np

from benchmarks.corpora import run_part
from benchmarks.pages import write_section
from benchmarks.timing import DATA, corpus
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.pipelines import WEIGHING
from textcomb_workers.weights.data import WEIGHTS

NEAREST = (5, 15)
AS_TYPED = {"clean": False, "language_rules": False}


def duplicate_ranks(**options) -> np.ndarray:
    """For each Hadoop issue that has a known duplicate, how many other issues are nearer than it."""
    csv.field_size_limit(2**30)
    with gzip.open(DATA / "raw" / "hadoop_bugs.csv.gz", "rt", encoding="utf-8-sig") as file:
        issues = list(csv.DictReader(file))
    row_of = {issue["Issue id"]: row for row, issue in enumerate(issues)}
    texts = [f"{issue['Summary']}\n{issue['Description']}" for issue in issues]
    weights = run_part(WEIGHING, [WEIGHTS], texts, **options).blobs.load(WEIGHTS).matrix()
    ranks = []
    for issue, listed in csv.reader((DATA / "raw" / "hadoop_duplicates.csv").read_text().splitlines()):
        others = [row_of[other] for other in listed.replace(",", " ").split() if other in row_of]
        if issue in row_of and others:
            scores = weights @ weights[[row_of[issue]]].toarray()[0]
            scores[row_of[issue]] = 0
            ranks.append(np.count_nonzero(scores > scores[others].max()))
    return np.array(ranks)


def weighing_seconds(texts, **options) -> float:
    started = time.process_time()
    run_part(WEIGHING, [WEIGHTS], texts, **options)
    return time.process_time() - started


def main() -> None:
    lines = ["| | " + " | ".join(f"Among the {count} nearest" for count in NEAREST) + " |", "|---|--:|--:|"]
    for name, options in (("As typed", AS_TYPED), ("By default", {})):
        ranks = duplicate_ranks(**options)
        lines.append(f"| {name} | " + " | ".join(f"{np.mean(ranks < count):.0%}" for count in NEAREST) + " |")
    write_section("cleaning.md", "hadoop", "\n".join(lines))
    for name in ("20news", "arxiv", "messages"):
        texts = from_list(row["text"] for row in corpus(name))
        typed, default = weighing_seconds(texts, **AS_TYPED), weighing_seconds(texts)
        print(f"{name}: from texts to weights in {default:.2f} CPU s, and {typed:.2f} as typed", flush=True)


if __name__ == "__main__":
    main()
