"""Each reader's CPU time at a usual size and at ten times that: `python -m benchmarks.readers`."""

import csv
import json
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa
from isal import igzip

from benchmarks import chat_samples
from benchmarks.pages import write_section
from benchmarks.timing import corpus, corpus_path
from textcomb.inputs import read
from textcomb.outputs.writers import write_table

ROWS = 20_000
TEXTS_IN_A_FILE = 10
MOST_GROWTH = 15  # for ten times the rows
_SUFFIXES = {
    "CSV": "csv",
    "TSV": "tsv",
    "CSV, gzip": "csv.gz",
    "XLSX": "xlsx",
    "Parquet": "parquet",
    "JSON": "json",
    "JSON Lines": "jsonl",
}
_RECORDS = {  # a file's name, and a record with its number and text
    "Mail (mbox)": (
        "mail.mbox",
        "From a@example.org Mon Mar  3 09:00:00 2025\nFrom: A <a@example.org>\nSubject: Order {0}\n"
        "Date: Mon, 3 Mar 2025 09:00:00 +0000\nContent-Type: text/plain; charset=utf-8\n\n{1}\n\n",
    ),
    "RIS": ("a.ris", "TY  - JOUR\nTI  - Paper {0}\nAU  - Ruiz, A.\nPY  - 2025\nAB  - {1}\nER  - \n\n"),
    "MEDLINE": ("a.nbib", "PMID- {0}\nDP  - 2025 Mar\nTI  - Paper {0}\nAB  - {1}\nAU  - Ruiz A\n\n"),
    "Web of Science, tagged": ("a.ciw", "PT J\nAU Ruiz, A\nTI Paper {0}\nAB {1}\nPY 2025\nER\n\n"),
    "BibTeX": ("a.bib", "@article{{key{0},\ntitle={{Paper {0}}},\nyear={{2025}},\nabstract={{{1}}}\n}}\n\n"),
}


def write_records(folder: Path, texts: list[str]) -> dict[str, Path]:
    lines = [" ".join(text.translate(dict.fromkeys(map(ord, "{}\\"))).split()) for text in texts]
    for name, record in _RECORDS.values():
        (folder / name).write_text("".join(map(record.format, range(len(lines)), lines)), "utf-8")
    tweets = [
        {"tweet": {"id_str": str(row), "full_text": text, "created_at": "Mon Mar 03 09:00:00 +0000 2025"}}
        for row, text in enumerate(texts)
    ]
    (folder / "tweets.js").write_text(f"window.YTD.tweets.part0 = {json.dumps(tweets, indent=1)}", "utf-8")
    return {kind: folder / name for kind, (name, _) in _RECORDS.items()} | {"Twitter": folder / "tweets.js"}


def write_samples(folder: Path, texts: list[str]) -> dict[str, Path]:
    table = pa.table({"id": [f"{row:07}" for row in range(len(texts))], "text": texts})
    paths = {kind: folder / f"table.{suffix}" for kind, suffix in _SUFFIXES.items()}
    for path in paths.values():
        write_table(table, path)

    paths["CSV, UTF-16, with blank rows"] = folder / "untidy.csv"
    with (folder / "untidy.csv").open("w", encoding="utf-16", newline="") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerow(["id", "text"])
        for row, text in enumerate(texts):
            writer.writerows([[row, text]] + [["", ""]] * (row % 100 == 0))

    paths["Text, a document a line"] = folder / "lines.txt"
    (folder / "lines.txt").write_text("\n".join(" ".join(text.split()) for text in texts), "utf-8")

    files, archived = folder / "files", folder / "files.zip"
    files.mkdir()
    with zipfile.ZipFile(archived, "w", zipfile.ZIP_DEFLATED) as archive:
        for start in range(0, len(texts), TEXTS_IN_A_FILE):
            text = "\n".join(texts[start : start + TEXTS_IN_A_FILE])
            (files / f"{start}.txt").write_text(text, "utf-8")
            archive.writestr(f"{start}.txt", text)
    paths |= {"Folder of text files": files, "Zip of text files": archived}
    return paths | write_records(folder, texts) | chat_samples.write(folder, len(texts))


def cpu_seconds(work: Callable[[], object]) -> float:
    """The least of three runs."""
    seconds = []
    for _ in range(3):
        started = time.process_time()
        work()
        seconds.append(time.process_time() - started)
    return min(seconds)


def read_through(path: Path) -> None:
    for _ in read(path).batches:
        pass


def decompress(path: Path) -> None:
    with igzip.open(path) as file:
        while file.read(4 << 20):
            pass


def reading_times(rows: int) -> dict[str, float]:
    texts = [row["text"] for row in corpus("messages", rows)]
    with tempfile.TemporaryDirectory() as folder:
        paths = write_samples(Path(folder), texts)
        return {kind: cpu_seconds(partial(read_through, path)) for kind, path in paths.items()}


def main() -> None:
    usual, large = reading_times(ROWS), reading_times(10 * ROWS)
    growth = {kind: large[kind] / usual[kind] for kind in usual}
    lines = [f"| Input | {ROWS:,} messages | {10 * ROWS:,} messages | Growth |", "|---|--:|--:|--:|"]
    lines += [f"| {kind} | {usual[kind]:.3f} | {large[kind]:.3f} | {growth[kind]:.1f} |" for kind in usual]
    lines += ["", "| Corpus, as gzipped JSON Lines | Decompressing alone | Reading |", "|---|--:|--:|"]
    for name in ("20news", "arxiv", "messages"):
        alone, whole = (cpu_seconds(partial(work, corpus_path(name))) for work in (decompress, read_through))
        lines.append(f"| {name} | {alone:.2f} | {whole:.2f} |")
    print("\n".join(lines))
    write_section("inputs.md", "readers", "\n".join(lines))
    if steep := [kind for kind in growth if growth[kind] > MOST_GROWTH]:
        raise SystemExit(f"Time grows faster than the input for: {'; '.join(steep)}")


if __name__ == "__main__":
    main()
