"""Comparing the names of columns, and keeping them apart."""

import re
import unicodedata
from functools import lru_cache

from textcomb.inputs.source import ReadOptions, unused_name

TEXT_NAMES = frozenset(
    """text texts body content contents message messages comment comments review reviews description feedback
    tweet sentence document abstract response answer question post full_text utterance note notes
    texto mensaje comentario comentarios descripción contenido texte commentaire nachricht kommentar
    tekst treść komentarz opis testo текст""".split()  # noqa: SIM905
)


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """Headers that differ only in case, spacing or Unicode form are the same header."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def is_textual(name: str, options: ReadOptions) -> bool:
    """Whether a column is known by its name alone to be the text or the id."""
    return fold(name) in map(fold, ("text", "id", *options.text_and_id))


def unique_names(cells: list[str]) -> list[str]:
    """A header with its blanks filled and its repeats numbered."""
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = cell.strip() or f"column{position}"
        names[unused_name(name, [*names, *cells]) if name in names else name] = None
    return list(names)


def find_name(name: str, names: list[str]) -> str | None:
    return name if name in names else next((other for other in names if fold(other) == fold(name)), None)
