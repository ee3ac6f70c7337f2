"""Times every command and option by every route, to find slow corners: `python -m benchmarks.wide`."""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import textcomb
from benchmarks.awkward import SHAPES
from benchmarks.cluster import cluster, first_rows
from benchmarks.pages import write_section
from benchmarks.processes import TEXTCOMB, measure
from benchmarks.timing import corpus_path
from textcomb.outputs.writers import write_table
from textcomb.results.export import export_table

QUERY = "the shuttle launch was delayed again"
OPTIONS = (
    {"measure": "dice"},
    {"measure": "jaccard"},
    {"fuzzy": 0.75},
    {"terms": "chars"},
    {"recipe": "v1"},
    {"recipe": "v3"},
    {"recipe": "levenshtein"},
    {"language": "es"},
    {"language": "pl"},
)
QUADRATIC = ("0.75", "chars", "levenshtein")  # these take minutes on a million rows, so they get a tenth


def cases(source: Path, scratch: Path) -> Iterator[tuple]:
    """Each case's name, its command, the same in Python, and whether it can use workers."""
    out, file = scratch / "map", scratch / "rows.parquet"

    def saved(**options):
        textcomb.run(source, **options).save(scratch / "other", overwrite=True)

    yield "run", ["run", source, "-o", out, "--overwrite"], saved, True
    for options in OPTIONS:
        flags = [word for name, value in options.items() for word in (f"--{name}", str(value))]
        command = ["run", source, "-o", scratch / "other", "--overwrite", *flags]
        yield " ".join(["run", *flags]), command, lambda options=options: saved(**options), True
    yield "correct", ["correct", source, "-o", file], lambda: textcomb.correct(source), True
    yield "duplicates", ["duplicates", source, "-o", file], lambda: textcomb.duplicates(source), True
    yield "assign", ["assign", out, source, "-o", file], lambda: textcomb.load(out).assign(source), True
    yield "similar", ["similar", out, QUERY], lambda: textcomb.load(out).similar(QUERY), False
    yield "recut", ["recut", out, "--clusters", 5], lambda: textcomb.load(out).recut(5).clusters, False
    for suffix in ("csv", "xlsx"):
        path = file.with_suffix(f".{suffix}")

        def export(path=path):
            write_table(export_table(textcomb.load(out)), path)

        yield f"export .{suffix}", ["export", out, "-o", path], export, False


def by_command(
    source: Path, scratch: Path, broker: str | None = None, tenth: Path | None = None
) -> dict[str, str]:
    seconds = {}
    for name, command, _, on_workers in cases(source, scratch):
        cut = tenth and name.endswith(QUADRATIC)
        command = [tenth if cut and word == source else word for word in command]
        if on_workers or not broker:
            usage = measure(TEXTCOMB, *command, *(["--broker", broker] if broker else []))
            seconds[name] = f"{usage.seconds:.1f}" + (" †" if cut else "")
            print(source.name, name, usage, flush=True)
    return seconds


def in_python(source: Path, scratch: Path) -> dict[str, str]:
    seconds = {}
    for name, _, call, _ in cases(source, scratch):
        started = time.perf_counter()
        call()
        seconds[name] = f"{time.perf_counter() - started:.2f}"
    return seconds


def commands(scratch: Path) -> str:
    small, news = first_rows("messages", 100, scratch), corpus_path("20news")
    tenth = first_rows("messages", 100_000, scratch)
    columns = {"`messages`: CLI": by_command(corpus_path("messages"), scratch, tenth=tenth)}
    with cluster(scratch, 1, 1) as workers:
        for label, source in (("`20news`", news), ("100 rows", small)):
            routes = {
                f"{label}: CLI": by_command(source, scratch),
                "Python" + " " * len(columns): in_python(source, scratch),
                "Cluster" + " " * len(columns): by_command(source, scratch, workers.redis.url),
            }
            columns = routes | columns
    lines = ["| Seconds | " + " | ".join(map(str.strip, columns)) + " |", "|---|" + "--:|" * len(columns)]
    for name, *_ in cases(small, scratch):
        lines.append(
            f"| `{name}` | " + " | ".join(column.get(name, "") for column in columns.values()) + " |"
        )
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
    only = parser.parse_args().only
    for part in [only] if only else parts:
        with tempfile.TemporaryDirectory() as folder:
            write_section("speed.md", part, parts[part](Path(folder)))
