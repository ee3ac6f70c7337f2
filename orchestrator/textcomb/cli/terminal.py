"""Lines for the terminal. Users' text never reaches it as control codes."""

import re
import shutil
import sys
from collections.abc import Sequence
from operator import call
from typing import Any

import click

_TEMPLATES_SHOWN = 3

# Control characters but the line break, and the marks that reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def say(message: str) -> None:
    """A message or a note, on standard error."""
    click.echo(printable(message), err=True)


def show(text: str = "") -> None:
    """A result, on standard output, in whatever encoding that has."""
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(printable(text).encode(encoding, "replace").decode(encoding))


def show_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Aligned columns, numbers to the right. On a terminal the last column is cut to fit."""
    cells = [list(header)] + [[_cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    pads = [str.rjust if isinstance(value, int | float) else str.ljust for value in (rows or cells)[0]]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    for row in cells:
        line = "  ".join(map(call, pads, row, widths)).rstrip()
        show(line if len(line) <= room else line[: room - 1] + "…")


def show_set_aside(set_aside: dict[str, Any]) -> None:
    """What cleaning found, as run.json has it."""
    if found := ", ".join(f"{kind} in {rows:,}" for kind, rows in set_aside["rows"].items()):
        show(f"Set aside, by rows: {found}. --no-clean keeps it all.")
    for template in set_aside["templates"][:_TEMPLATES_SHOWN]:
        show(f"  {template['rows']:,} times: {template['text']:.90}")


def duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds:.1f} s"


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
    return " ".join(str("" if value is None else value).split())
