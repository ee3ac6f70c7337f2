"""Ten million rows, and a replay of their units on up to 1,024 cores: `python -m benchmarks.projection`.

It makes the corpora, runs them embedded and on two one-core workers with a store, prints each target, and
rewrites the figures in docs/scaling.md. On two cores it takes about half an hour, and 30 GB of disk.
`--share 0.1` tries it on a tenth of the rows, and only prints; `--only` takes one of the two corpora.
"""

import argparse
import hashlib
import json
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import textcomb
from benchmarks.pages import write_section
from benchmarks.replay import Recorded, enlarged, read_record, replay
from benchmarks.timing import corpus
from tests.servers import TEXTCOMB, Process, RedisServer, Worker

FILES = 10
RANGES = 64  # --cores
CORES, CORES_PER_MACHINE = (16, 32, 64, 128, 256, 512, 1024), 16
SENTENCES = 7  # in a long text, as in the average abstract
LONG_PHASE_SECONDS = 5
STATUS_SECONDS = 2
GB = 1e9


class Run(NamedTuple):
    info: dict  # run.json
    memory: dict[str, int]  # peak bytes, by process
    tables: list[str]  # their checksums
    units: list[Recorded]  # of an embedded run
    forecasts: list[tuple[float, float]]  # on workers: the seconds gone, and those that `status` gave as left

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


def own_memory(pid: int) -> int:
    """Without the mapped files that the system can drop."""
    with suppress(OSError):
        status = Path(f"/proc/{pid}/status").read_text()
        return 1024 * sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s+(\d+)", status)))
    return 0


@contextmanager
def watching(processes: dict[str, Process]) -> Iterator[dict[str, int]]:
    """Each one's peak, with its children. Finding those slows the workers, so it is done less often."""
    peaks, ended = dict.fromkeys(processes, 0), threading.Event()

    def family(process: Process) -> list[int]:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(process.process.pid)
            return [member.pid for member in (parent, *parent.children(recursive=True))]
        return []

    def watch() -> None:
        while not ended.is_set():
            families = {name: family(process) for name, process in processes.items()}
            for _ in range(20):
                for name, pids in families.items():
                    peaks[name] = max(peaks[name], sum(map(own_memory, pids)))
                ended.wait(0.1)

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
            forecasts = list(statuses(client, redis.url)) if workers else []
            assert client.process.wait() == 0, client.output()
        info = json.loads((folder / "out" / "run.json").read_text())
        tables = list(map(checksum, sorted((folder / "out").glob("*.parquet"))))
        return Run(info, memory, tables, [] if workers else read_record(folder / "units.json"), forecasts)


def statuses(client: Process, url: str) -> Iterator[tuple[float, float]]:
    while client.process.poll() is None:
        yield from ((job.seconds, job.seconds_left) for job in textcomb.jobs(url) if job.seconds_left)
        time.sleep(STATUS_SECONDS)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def growth(small: Run, large: Run) -> str:
    seconds, before = large.info["seconds"], small.info["seconds"]
    long = [phase for phase, spent in seconds.items() if spent > LONG_PHASE_SECONDS and phase != "pairs"]
    return ", ".join(f"{phase} {seconds[phase] / before[phase]:.1f}x" for phase in long)


def time_left(cluster: Run) -> str:
    """Against the time that the rest then took."""
    whole = cluster.phase_seconds()
    ratios = [left / (whole - gone) for gone, left in cluster.forecasts if 0.1 < gone / whole < 0.9]
    return f"{min(ratios, default=0):.2f}-{max(ratios, default=0):.2f}x"


def planned(inputs: list[Path], embedded: Run) -> str:
    command = [*TEXTCOMB, "plan", *inputs, "--json"]
    plan = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    seconds = sum(plan["seconds"].values()) / sum(embedded.info["seconds"].values())
    return f"{seconds:.2f}x; {plan['memory'] / embedded.memory['client']:.2f}x"


def targets(least_speedup: int, embedded: list[Run], cluster: list[Run], plan: str) -> list[str]:
    """Each list has a run on a tenth of the rows, and one on all."""
    (_, alone), (_, shared) = embedded, cluster
    worker = max(peak for process, peak in shared.memory.items() if process.startswith("worker"))
    rows = [
        ("On workers: replayed speed-up", f"{shared.speedup():.1f}x", f"{least_speedup}x"),
        ("A one-core worker's peak memory", f"{worker / GB:.2f} GB", "2 GB"),
        ("The client's", f"{shared.memory['client'] / GB:.2f} GB", "1.5 GB"),
        ("Redis's", f"{shared.memory['redis'] / 1e6:.0f} MB", "200 MB"),
        ("Time", f"{sum(shared.info['seconds'].values()):,.0f} s", ""),
        ("Long phases, against a tenth of the rows", growth(*cluster), "12x"),
        ("The time left in `status`, against the real", time_left(shared), "0.7-1.3x"),
        ("Embedded: replayed speed-up", f"{alone.speedup():.1f}x", ""),
        ("Peak memory", f"{alone.memory['client'] / GB:.2f} GB", "4 GB"),
        ("Time", f"{sum(alone.info['seconds'].values()):,.0f} s", ""),
        ("Long phases, against a tenth of the rows", growth(*embedded), "12x"),
        ("`plan`'s time and memory, against the real", plan, "0.7-1.3x"),
    ]
    return [f"| {' | '.join(row)} |" for row in rows]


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
    assert tenth.tables == real[1].tables == real[2].tables and embedded.tables == cluster.tables
    for stage in cluster.info["stages"]:
        print("{name:20}{units:6}{seconds:10.2f}{longest:8.2f}".format(**stage), file=sys.stderr)
    figures = targets(least_speedup, [tenth, embedded], [real[2], cluster], planned(inputs, embedded))
    tables = [[f"| {name} | Measured | Target |", "|---|--:|--:|", *figures], replayed(name, embedded.units)]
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
