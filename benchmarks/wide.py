"""Times every command and option by every route, to find slow corners: `python -m benchmarks.wide`.

`--small` tries the commands on 100 rows alone, and only prints.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import textcomb
from benchmarks.awkward import SHAPES
from benchmarks.cluster import cluster
from benchmarks.pages import write_section
from benchmarks.processes import TEXTCOMB, measure
from benchmarks.timing import corpus_path
from tests.server.conftest import Server
from textcomb.inputs import read
from textcomb.outputs.writers import write_table

QUERY = "the shuttle launch was delayed again"
THEMES = 'theme,keywords\nspace,"shuttle, orbit"\nfilms,"movie, film"\nfaults,"error, crash"\n'
OPTIONS = ("--language es", "--language pl")
OPTIONS_ON_A_TENTH = (
    *("--measure dice", "--measure jaccard", "--fuzzy 0.75", "--terms chars"),
    *("--recipe v1", "--recipe v3", "--recipe levenshtein"),
)
REQUESTS = {
    "the page": ("/", None),
    "a search": ("/page/search?query=launch", None),
    "a text": ("/page/details?row=0", None),
    "`similar`": ("/api/similar", {"text": QUERY}),
    "`assign`": ("/api/assign", {"texts": [QUERY]}),
}


class Inputs(NamedTuple):
    """A corpus as Parquet files, with a date for each row."""

    source: Path
    tenth: Path  # of the source; all of a tiny one
    new: Path  # the last hundredth, which the source lacks

    @classmethod
    def of(cls, name: str, rows: int | None, scratch: Path) -> "Inputs":
        table = pa.concat_tables(read(corpus_path(name)).batches)[:rows]
        days = np.datetime64("2024-01-01") + np.random.default_rng(0).integers(365, size=len(table))
        table, old = table.append_column("created", pa.array(days)), len(table) * 99 // 100
        paths = cls(*(scratch / f"{part}.parquet" for part in cls._fields))
        for path, part in zip(paths, (table[:old], table[: max(old // 10, 100)], table[old:]), strict=True):
            pq.write_table(part, path)
        return paths


class Case(NamedTuple):
    name: str
    command: list
    call: Callable[[], object] | None = None  # the same in Python
    on_workers: bool = False


def cases(inputs: Inputs, scratch: Path) -> Iterator[Case]:
    """In an order that works: the first makes the folder that the later ones read and change."""
    source, out, file, themes = (
        inputs.source,
        scratch / "map",
        scratch / "rows.parquet",
        scratch / "themes.csv",
    )
    themes.write_text(THEMES)

    def stored(method, *arguments):
        return lambda: getattr(textcomb.load(out), method)(*arguments)

    def edited(method, *arguments):
        return lambda: textcomb.edit(out, lambda result: getattr(result, method)(*arguments))

    yield Case("`run`", ["run", source, "-o", out], lambda: textcomb.run(source).save(out), True)
    for option in OPTIONS + OPTIONS_ON_A_TENTH:
        rows, mark = (source, "") if option in OPTIONS else (inputs.tenth, " †")
        yield Case(f"`run {option}`{mark}", ["run", rows, "-o", scratch / option, *option.split()])
    yield Case("`correct`", ["correct", source, "-o", file], lambda: textcomb.correct(source), True)
    yield Case("`duplicates`", ["duplicates", source, "-o", file], lambda: textcomb.duplicates(source), True)
    yield Case("`assign` †", ["assign", out, inputs.tenth, "-o", file], stored("assign", inputs.tenth), True)
    yield Case("`similar`", ["similar", out, QUERY], stored("similar", QUERY))
    yield Case("`trends`", ["trends", out, "-o", file], stored("trends"))
    for path in map(file.with_suffix, (".csv", ".jsonl", ".parquet", ".xlsx")):

        def export(path=path):
            result = textcomb.load(out)
            write_table(result.export(), path, result, summaries=True)

        yield Case(f"`export` to `{path.suffix}`", ["export", out, "-o", path], export)
    yield Case("`update` by 1%", ["update", out, inputs.new], edited("update", inputs.new), True)
    yield Case("`edit split`", ["edit", out, "split", 0], edited("split", 0))
    yield Case("`edit merge`", ["edit", out, "merge", 0, 1], edited("merge", 0, 1))
    yield Case("`recut`", ["recut", out, "--clusters", 5], edited("recut", 5))
    yield Case("`tag`", ["tag", out, "--themes", themes], edited("tag", themes), True)


def seconds_of(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def by_command(inputs: Inputs, scratch: Path, broker: str | None = None) -> Iterator[tuple[str, float]]:
    for case in cases(inputs, scratch):
        if case.on_workers or not broker:
            yield (
                case.name,
                measure(TEXTCOMB, *case.command, *(["--broker", broker] if broker else [])).seconds,
            )
    if not broker:
        yield from by_request(scratch / "map")


def by_request(folder: Path) -> Iterator[tuple[str, float]]:
    """The first request of each kind, which pays for whatever later ones find ready."""
    rename = {"action": "rename", "cluster": int(textcomb.load(folder).sizes.argmax()), "name": "Renamed"}
    requests = REQUESTS | {"`rename`": ("/page/edit", rename)}
    started, pipes = time.perf_counter(), {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([TEXTCOMB, "serve", folder], **pipes) as process:
        try:
            server = Server(folder, process)
            yield "`serve`: to start", time.perf_counter() - started
            for name, (path, body) in requests.items():
                started = time.perf_counter()
                status, answer = server.request(path, body)
                assert status == 200, answer
                yield f"`serve`: {name}", time.perf_counter() - started
        finally:
            process.kill()


def in_python(inputs: Inputs, scratch: Path) -> Iterator[tuple[str, float]]:
    return ((case.name, seconds_of(case.call)) for case in cases(inputs, scratch) if case.call)


def commands(scratch: Path, small: bool = False) -> str:
    corpora = [("100 rows", "messages", 101), ("`20news`", "20news", None), ("`messages`", "messages", None)]
    columns = []
    with cluster(scratch, 1, 1) as workers:
        routes = {
            "CLI": by_command,
            "Python": in_python,
            "Cluster": lambda *where: by_command(*where, workers.redis.url),
        }
        for label, name, rows in corpora[: 1 if small else None]:
            inputs = Inputs.of(name, rows, scratch)
            if not columns:  # so that this process has its kernels loaded
                textcomb.run(inputs.source).save(scratch / "first")
            for route in ["CLI"] if label == "`messages`" else routes:
                with tempfile.TemporaryDirectory(dir=scratch) as folder:
                    seconds = dict(routes[route](inputs, Path(folder)))
                columns.append((f"{label}: {route}" if route == "CLI" else route, seconds))
                print(label, route, {case: round(spent, 2) for case, spent in seconds.items()}, flush=True)
    lines = [
        "| Seconds | " + " | ".join(title for title, _ in columns) + " |",
        "|---|" + "--:|" * len(columns),
    ]
    for case in columns[0][1]:
        cells = (f"{own[case]:.{2 if own[case] < 1 else 1}f}" if case in own else "" for _, own in columns)
        lines.append(f"| {case} | {' | '.join(cells)} |")
    return "\n".join(lines)


def awkward(scratch: Path) -> str:
    lines = ["| Input | Whole `run` | Peak memory | Slowest phase |", "|---|--:|--:|---|"]
    for shape in SHAPES:
        source, out = scratch / "awkward.jsonl", scratch / "awkward"
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in shape()))
        usage = measure(TEXTCOMB, "run", source, "-o", out, "--overwrite")
        phases = json.loads((out / "run.json").read_bytes())["seconds"]
        print(shape.__name__, usage, phases, flush=True)
        slowest = max(phases, key=phases.get)
        figures = f"{usage.seconds:.1f} s | {usage.peak_gb:.1f} GB | {slowest}, {phases[slowest]:.1f} s"
        lines.append(f"| {shape.__doc__.rstrip('.')} | {figures} |")
    return "\n".join(lines)


if __name__ == "__main__":
    parts = {"awkward": awkward, "commands": commands}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--small", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.small:
            print(commands(Path(folder), small=True))
        else:
            for part in [arguments.only] if arguments.only else parts:
                write_section("speed.md", part, parts[part](Path(folder)))
