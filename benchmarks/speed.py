"""Races every peer and rewrites the table in docs/speed.md: `python -m benchmarks.speed [PART...]`."""

import argparse
import importlib
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.pages import read_section, write_section
from benchmarks.timing import Comparison

PARTS = (
    "whole_run",
    "neural",
    "weighing",
    "spelling",
    "join",
    "pairs",
    "som",
    "start_up",
    "update",
    "one_text",
    "first_run",
    "export",
)
HEADER = [
    "| Work | Peer | Peer's | Ours | Ratio | Target | Met | Notes |",
    "|---|---|--:|--:|--:|--:|---|---|",
]


def line(row: Comparison) -> str:
    ratio = row.theirs / row.ours
    figures = [
        f"{value:.3g} {row.unit}" if value < 1000 else f"{value:,.0f} {row.unit}"
        for value in (row.theirs, row.ours)
    ]
    met = "yes" if ratio >= row.target else "**no**"
    return (
        "| "
        + " | ".join([row.work, row.peer, *figures, f"**{ratio:.3g}x**", f"{row.target:.3g}x", met, row.note])
        + " |"
    )


def run_part(part: str, rounds: int) -> list[str]:
    return [line(row) for row in importlib.import_module(f"benchmarks.{part}").comparisons(rounds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default: all")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    # A row is known by its work and its peer, so a part that is run again replaces only its own rows.
    rows = {tuple(row.split("|")[1:3]): row for row in read_section("speed.md", "speed").splitlines()[2:]}
    rows = rows if arguments.parts else {}
    for part in arguments.parts or PARTS:
        # A new process each: a child's peak memory starts at its parent's.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            for row in process.submit(run_part, part, arguments.rounds).result():
                print(row, flush=True)
                rows[tuple(row.split("|")[1:3])] = row
        write_section("speed.md", "speed", "\n".join([*HEADER, *rows.values()]))


if __name__ == "__main__":
    main()
