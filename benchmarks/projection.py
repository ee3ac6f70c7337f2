"""Ten million rows, and a replay of their units on up to 1,024 cores: `python -m benchmarks.projection`.

It makes the corpora, runs them embedded and on two one-core workers with a store, prints each target, and
rewrites the figures in docs/scaling.md. On two cores it takes about an hour, and 30 GB of disk.
`--share 0.1` tries it on a tenth of the rows, and only prints; `--only` takes one of the two corpora.
"""

import argparse
import json
import re
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.pages import write_section
from benchmarks.replay import Recorded, enlarged, read_record, replay
from benchmarks.timing import corpus
from tests.servers import TEXTCOMB, Process, RedisServer, Worker

FILES = 10
RANGES = 64  # --cores
CORES, CORES_PER_MACHINE = (16, 32, 64, 128, 256, 512, 1024), 16
SENTENCES = 7  # in a long text, as in the average abstract
LONG_PHASE_SECONDS = 5
GB = 1e9


class Run(NamedTuple):
    info: dict  # run.json
    memory: dict[str, int]  # peak bytes, by process
    units: list[Recorded]  # of an embedded run

    def phase_seconds(self) -> float:
        """Of the stages, without the client's reading and writing."""
        return sum(spent for phase, spent in self.info["seconds"].items() if phase not in ("read", "write"))

    def speedup(self) -> float:
        stages = self.info["stages"]
        replayed = sum(max(stage["longest"], stage["seconds"] / RANGES) for stage in stages)
        return sum(stage["seconds"] for stage in stages) / replayed


def message_halves() -> list[pa.Array]:
    """Each row is the first half of one message and the second half of another."""
    texts = [row["text"].split() for row in corpus("messages")]
    heads = pa.array([" ".join(words[: (len(words) + 1) // 2]) for words in texts])
    return [heads, pa.array([" ".join(words[(len(words) + 1) // 2 :]) for words in texts])]


def abstract_sentences() -> list[pa.Array]:
    found = [sentence for row in corpus("arxiv") for sentence in re.split(r"(?<=\.)\s+", row["text"])]
    return [pa.array(found)] * SENTENCES


def recombined(pieces: list[pa.Array], rows: int, generator: np.random.Generator) -> pa.Array:
    """Each row joins a random one of each array of pieces."""
    drawn = (some.take(generator.integers(len(some), size=rows)) for some in pieces)
    return pc.binary_join_element_wise(*drawn, " ")


def write_corpus(pieces: list[pa.Array], rows: int, folder: Path) -> list[Path]:
    generator, paths = np.random.default_rng(0), [folder / f"{number}.parquet" for number in range(FILES)]
    for path in paths:
        pq.write_table(pa.table({"text": recombined(pieces, rows // FILES, generator)}), path)
    return paths


def own_memory(process: Process) -> int:
    """With its children's, and without the mapped files that the system can drop."""
    total = 0
    with suppress(psutil.NoSuchProcess, OSError):
        parent = psutil.Process(process.process.pid)
        for member in [parent, *parent.children(recursive=True)]:
            status = Path(f"/proc/{member.pid}/status").read_text()
            total += 1024 * sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s+(\d+)", status)))
    return total


@contextmanager
def watching(processes: dict[str, Process]) -> Iterator[dict[str, int]]:
    peaks, ended = dict.fromkeys(processes, 0), threading.Event()

    def watch() -> None:
        while not ended.wait(0.1):
            peaks.update((name, max(peaks[name], own_memory(one))) for name, one in processes.items())

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        ended.set()
        watcher.join()


def run(inputs: list[Path], scratch: Path, workers: int = 0) -> Run:
    """Embedded, or on so many one-core workers with a folder as their store."""
    with tempfile.TemporaryDirectory(dir=scratch) as name, ExitStack() as stack:
        folder, processes, env = Path(name), {}, {}
        command = [sys.executable, "-m", "benchmarks.replay", folder / "units.json"]
        if workers:
            (folder / "store").mkdir()
            redis = processes["redis"] = stack.enter_context(RedisServer(folder, durable=True))
            command, env = TEXTCOMB, {"TEXTCOMB_STORE": folder / "store", "TEXTCOMB_BROKER": redis.url}
            for worker in (f"worker-{number}" for number in range(workers)):
                processes[worker] = stack.enter_context(Worker(redis.url, folder, worker, env=env)).ready()
        command = [*command, "run", *inputs, "-o", folder / "out", "--cores", RANGES]
        client = processes["client"] = stack.enter_context(Process(command, folder / "client.log", env))
        with watching(processes) as memory:
            assert client.process.wait() == 0, client.output()
        info = json.loads((folder / "out" / "run.json").read_text())
        return Run(info, memory, [] if workers else read_record(folder / "units.json"))


def targets(name: str, least_speedup: int, tenth: Run, embedded: Run, cluster: Run) -> list[str]:
    worker = max(peak for process, peak in cluster.memory.items() if process.startswith("worker"))
    seconds, before = embedded.info["seconds"], tenth.info["seconds"]
    growth = {phase: spent / before[phase] for phase, spent in seconds.items() if spent > LONG_PHASE_SECONDS}
    growth.pop("pairs", None)
    grown = ", ".join(f"{phase} {times:.1f}x" for phase, times in growth.items())
    rows = [
        ("Replayed speed-up, on workers", f"{cluster.speedup():.1f}x", f"{least_speedup}x"),
        ("The same, embedded", f"{embedded.speedup():.1f}x", ""),
        ("A one-core worker's peak memory", f"{worker / GB:.2f} GB", "2 GB"),
        ("The client's", f"{cluster.memory['client'] / GB:.2f} GB", "1.5 GB"),
        ("Redis's", f"{cluster.memory['redis'] / 1e6:.0f} MB", "200 MB"),
        ("Embedded: peak memory", f"{embedded.memory['client'] / GB:.2f} GB", "4 GB"),
        ("Embedded: time", f"{sum(seconds.values()):,.0f} s", ""),
        (f"Against a tenth of the rows: phases of over {LONG_PHASE_SECONDS} s but the pairs", grown, "12x"),
    ]
    return [f"| {name} | Measured | Target |", "|---|--:|--:|", *(f"| {' | '.join(row)} |" for row in rows)]


def replayed(name: str, units: list[Recorded]) -> list[str]:
    alone = sum(unit.seconds for unit in units)
    lines = [
        f"| {name}: cores | Time | Speed-up | A machine moves | The store moves |",
        "|--:|--:|--:|--:|--:|",
    ]
    for cores in CORES:
        seconds, machine, store = replay(units, cores // CORES_PER_MACHINE, CORES_PER_MACHINE)
        moved = f"{machine / GB:,.1f} GB | {store / GB:,.0f} GB"
        lines.append(f"| {cores:,} | {seconds:,.0f} s | {alone / seconds:.0f}x | {moved} |")
    return lines


def checked(name: str, embedded: Run, real: dict[int, Run]) -> list[str]:
    lines = [f"| {name}: one-core workers | Replayed | Real |", "|--:|--:|--:|"]
    for workers, measured in real.items():
        predicted = replay(embedded.units, workers, 1).seconds
        lines.append(f"| {workers} | {predicted:,.1f} s | {measured.phase_seconds():,.1f} s |")
    return lines


def measure(kind: str, share: float, scratch: Path) -> str:
    pieces, rows, least_speedup = CORPORA[kind]
    rows = int(rows * share)
    inputs, name = write_corpus(pieces(), rows, scratch), f"{rows:,} {kind}"
    run(inputs[:1], scratch)  # compiles the kernels
    tenth, embedded = run(inputs[:1], scratch), run(inputs, scratch)
    real = {workers: run(inputs[:1], scratch, workers) for workers in (1, 2)}
    cluster = run(inputs, scratch, 2)
    for stage in cluster.info["stages"]:
        print("{name:20}{units:6}{seconds:10.2f}{longest:8.2f}".format(**stage), file=sys.stderr)
    tables = [targets(name, least_speedup, tenth, embedded, cluster), replayed(name, embedded.units)]
    if kind == "abstracts":
        tables.append(replayed(f"{rows * 10:,} {kind}, extrapolated", enlarged(embedded.units, 10)))
    tables += [checked(f"{rows // FILES:,} {kind}", tenth, real), checked(name, embedded, {2: cluster})]
    return "\n\n".join(map("\n".join, tables)) + "\n"


CORPORA = {"messages": (message_halves, 10_000_000, 32), "abstracts": (abstract_sentences, 1_000_000, 50)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1)
    parser.add_argument("--only", choices=CORPORA)
    options = parser.parse_args()
    for kind in [options.only] if options.only else CORPORA:
        with tempfile.TemporaryDirectory() as folder:
            text = measure(kind, options.share, Path(folder))
        print(text)
        if options.share == 1:
            write_section("scaling.md", kind, text)


if __name__ == "__main__":
    main()
