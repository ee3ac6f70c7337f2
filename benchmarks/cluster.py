"""What a cluster costs: `python -m benchmarks.cluster`, on a quiet machine.

It starts its own Redis and workers, and rewrites the figures in docs/workers.md.
`--share 0.1` tries it on a tenth of each corpus, and only prints.
"""

import argparse
import gzip
import os
import platform
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import textcomb
from benchmarks.pages import write_section
from benchmarks.processes import measure
from benchmarks.timing import corpus_path
from tests.cluster.faults import tables
from tests.servers import TEXTCOMB, RedisServer, Worker
from textcomb import detached
from textcomb_workers.cluster.status import Status


@dataclass(frozen=True)
class Measured:
    job: Status
    seconds: float  # of the whole command
    peak_bytes: int
    bytes_in: int
    bytes_out: int


@dataclass
class Cluster:
    redis: RedisServer
    folder: Path

    def run(self, corpus: Path) -> Measured:
        """Time the whole command, and count what Redis saw meanwhile."""
        before = self.redis.client.info("stats")
        seconds = timed_run(corpus, self.folder / "out", "--broker", self.redis.url)
        after = self.redis.client.info("stats") | self.redis.client.info("memory")
        (job,) = detached.jobs(self.redis.url)
        detached.attach(job.id, self.redis.url).delete()
        moved = (after[name] - before[name] for name in ("total_net_input_bytes", "total_net_output_bytes"))
        return Measured(job, seconds, after["used_memory_peak"], *moved)

    def tables(self) -> dict:
        return tables(textcomb.load(self.folder / "out"))


@contextmanager
def cluster(scratch: Path, *slots: int) -> Iterator[Cluster]:
    """A fresh Redis with its append-only file, and a worker for each number of slots."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder, ExitStack() as stack:
        redis = stack.enter_context(RedisServer(folder, durable=True))
        workers = [
            stack.enter_context(Worker(redis.url, folder, f"worker-{number}", count))
            for number, count in enumerate(slots)
        ]
        for worker in workers:
            worker.ready()
        yield Cluster(redis, Path(folder))


def timed_run(corpus: Path, output: Path, *options: str) -> float:
    env = {name: value for name, value in os.environ.items() if name != "TEXTCOMB_BROKER"}
    return measure(*TEXTCOMB, "run", corpus, "-o", output, "--overwrite", *options, env=env).seconds


def first_rows(name: str, rows: int, scratch: Path) -> Path:
    path = scratch / f"{name}-{rows}.jsonl.gz"
    with gzip.open(corpus_path(name)) as source, gzip.open(path, "wb", compresslevel=1) as copy:
        copy.writelines(islice(source, rows))
    return path


def overhead(corpus: Path, scratch: Path, rounds: int) -> str:
    """The set-ups take turns. Their idle workers cost next to nothing."""
    with cluster(scratch, 1) as one, cluster(scratch, 1, 1) as two, cluster(scratch, 2) as double:
        setups = {"One one-core worker": one, "Two one-core workers": two, "One two-core worker": double}
        seconds: dict[str, list[tuple[float, float]]] = {
            name: [] for name in ("Embedded, two threads", *setups)
        }
        for _ in range(rounds):
            whole = timed_run(corpus, scratch / "out", "--jobs", "2")
            result = textcomb.load(scratch / "out")
            seconds["Embedded, two threads"].append((whole, result.info["seconds"]["pairs"]))
            for name, setup in setups.items():
                measured = setup.run(corpus)
                assert setup.tables() == tables(result), name
                seconds[name].append((measured.seconds, measured.job.phase_seconds()["pairs"]))
    medians = {name: list(map(statistics.median, zip(*runs, strict=True))) for name, runs in seconds.items()}
    embedded, alone = medians["Embedded, two threads"][0], medians["One one-core worker"][1]
    lines = [
        f"`arxiv`, {len(result.documents):,} rows, median of {rounds}. Every run gave the same tables.",
        "",
        "| Set-up | Whole command | Against embedded | Pairs phase | Against one core |",
        "|---|--:|--:|--:|--:|",
    ]
    for name, (whole, pairs) in medians.items():
        lines.append(
            f"| {name} | {whole:.1f} s | {whole / embedded:.2f}x the time | {pairs:.2f} s "
            f"| {alone / pairs:.2f}x the speed |"
        )
    return "\n".join(lines)


def growth(runs: list[Measured]) -> str:
    lines = [
        "`messages` on two one-core workers:",
        "",
        "| Rows | Whole command | Redis's peak memory | Written to Redis | Read from Redis | Units |",
        "|--:|--:|--:|--:|--:|--:|",
    ]
    for run in runs:
        sizes = " | ".join(f"{size / 1e6:,.0f} MB" for size in (run.peak_bytes, run.bytes_in, run.bytes_out))
        units = sum(stage.units for stage in run.job.stages)
        lines.append(f"| {run.job.rows:,} | {run.seconds:.1f} s | {sizes} | {units} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--share", type=float, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)

        def part(name: str, rows: int, share: float) -> Path:
            return corpus_path(name) if share == 1 else first_rows(name, int(rows * share), scratch)

        def alone(corpus: Path, *slots: int) -> Measured:
            with cluster(scratch, *slots) as fresh:  # Redis's peak memory cannot be reset
                return fresh.run(corpus)

        sections = [overhead(part("arxiv", 60_000, options.share), scratch, options.rounds)]
        tenth, whole = (part("messages", 1_000_000, options.share * share) for share in (0.1, 1))
        sections.append(growth([alone(tenth, 1, 1), alone(whole, 1, 1)]))
    machine = f"Measured on {os.cpu_count()} cores ({platform.machine()}) that also ran Redis and the client."
    text = "\n\n".join([machine, *sections]) + "\n"
    print(text)
    if options.share == 1:
        write_section("workers.md", "scaling", text)


if __name__ == "__main__":
    main()
