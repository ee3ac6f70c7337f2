"""Joins a group's best phrases into a name, and says so where the name is true of few of its texts."""

import numpy as np

from textcomb.results.naming.keywords import Held
from textcomb.results.naming.phrases import Phrase

NAME_PARTS = 3
NAME_LENGTH = 34  # characters; a name grows past this only to differ from another
MINOR_PART = 0.3  # a further part of a name is worth at least this share of the first; less after one word
LEAST_COVER = 0.3  # of a group's texts must hold a term of its name, or the name says that it is inexact
COHERENT_FIT = 0.68  # the mean fit of groups of leftovers is 0.4 to 0.66, and of subjects 0.69 to 0.95
BROAD, MIXED = "Broadly: ", "Mixed: "


def names_of(phrases: list[list[Phrase]], held: list[Held], fits: np.ndarray) -> list[tuple[str, bool]]:
    """Each group's name, unlike every earlier one, and whether it is loose. `fits` are the groups' means."""
    names: list[tuple[str, bool]] = []
    taken: set[frozenset[int] | str] = set()
    for offered, texts, fit in zip(phrases, held, fits.tolist(), strict=True):
        parts: list[str] = []
        covered: frozenset[int] = frozenset()
        inexact = bool(offered)
        for phrase in offered:
            name = ", ".join(parts)
            if _repeats(phrase.text, name):
                continue
            has_room = len(f"{name}, {phrase.text}") <= NAME_LENGTH and len(parts) < NAME_PARTS
            adds = inexact or phrase.worth >= offered[0].worth * (
                MINOR_PART if " " in name else MINOR_PART / 3
            )
            if parts and covered not in taken and not (has_room and adds):
                break
            parts.append(phrase.text)
            covered |= phrase.terms
            inexact = inexact and texts.share_with(covered) < LEAST_COVER
        loose = inexact and fit < COHERENT_FIT
        mark = MIXED if loose else BROAD if inexact else ""
        name = mark + ", ".join(parts) or ("(no words)" if len(texts.masks) else "(empty)")
        plain, number = name, 1
        while name.casefold() in taken:
            number += 1
            name = f"{plain} ({number})"
        taken |= {covered, name.casefold()}
        names.append((name, loose))
    return names


def _repeats(word: str, name: str) -> bool:
    """Whether a name already has a form of a word that stemming kept apart: Israel and Israeli."""
    word, others = word.casefold(), name.casefold().replace(",", "").split()
    return " " not in word and any(word.rstrip("s")[:6] == other.rstrip("s")[:6] for other in others)
