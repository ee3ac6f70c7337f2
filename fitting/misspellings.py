"""The real misspellings that the corrector is fitted on. None is in a set that it is scored on."""

import re
from functools import cache

from benchmarks.spelling import codespell_pairs, is_held_out, pairs
from benchmarks.timing import DATA

Pair = tuple[str, str]  # wrong, right


@cache
def scored(*more: str) -> frozenset[str]:
    """The misspellings that must not be fitted on, with those of some `more` sets."""
    held_out = (wrong for wrong, right in codespell_pairs() if is_held_out(right))
    sets = "norvig1", "norvig2", "aspell", *more
    return frozenset([*held_out, *(wrong for name in sets for wrong, _ in pairs(name))])


def codespell() -> list[Pair]:
    """Mostly typing errors, from Wikipedia and from source code."""
    return [pair for pair in codespell_pairs() if pair[0] not in scored()]


@cache
def corrections() -> dict[str, str]:
    return dict(codespell())


def holbrook() -> list[Pair]:
    """Schoolchildren's spelling, mostly by ear."""
    text = (DATA / "spelling" / "holbrook-tagged.dat").read_text("utf-8").lower()
    tagged = re.findall(r"<err targ=([a-z]+)> ([a-z]+) </err>", text)
    return sorted({(wrong, right) for right, wrong in tagged if wrong != right and wrong not in scored()})
