"""How each language is written and how it sounds, read from `orthographies/`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple


class Orthography(NamedTuple):
    """Items are parted by spaces.

    A pattern has a mark each for the letter before, the letter itself and up to two after it. `.` is any
    letter and `$` the word's edge: `.e$` is a last e, and `$kn` the k of knee.
    """

    accents: str  # the letters beyond a-z
    vowels: str
    quiet: str  # patterns of letters that are often not heard
    alike: str  # groups of letters that can stand for one sound
    similar: str  # groups of letters that sound or look nearly the same
    sounds: list[str]  # `pattern>sound`: `.ph>f` sounds that p as f. `-` is silence, and a later rule wins
    prefixes: str  # that make new words freely
    suffixes: str  # likewise; in `ies>y`, the suffix takes the place of the stem's y
    joined: str  # two words that are run together so often that the lists take them for one
    variants: tuple[list[str], ...] = ()  # a regular expression for an accepted spelling, and the listed one
    # Where only an accent tells a noun from a past tense: a regular expression for the `past`, and the words
    # that come `before_noun`, `before_past` and `before_verb` (of any tense).
    grammar: dict[str, str] | None = None


@cache
def orthography(language: str) -> Orthography:
    path = files(__package__) / "orthographies" / f"{language}.toml"
    return Orthography(**tomllib.loads(path.read_text("utf-8")))


def alphabet(language: str) -> str:
    """A regular expression for one letter."""
    return f"[a-z{orthography(language).accents}]"
