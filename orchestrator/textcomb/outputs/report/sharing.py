"""What a page for sharing may say: nothing that fewer than MIN_ROWS rows have in common."""

import re
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from textcomb.outputs.report.groups import Groups
from textcomb.results.data import ResultData
from textcomb.results.naming.names import BROAD, MIXED
from textcomb.results.naming.wording import positions
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.text.tokens import Tokens, tokenise

MIN_ROWS = 5
TITLE = "Map of texts"  # in place of the input's file names
_NOUNS = {"broad": "Broad group", "cluster": "Cluster", "fine": "Fine group"}
_ORIGIN = re.compile(r"(file|folder|input|chat|author)(_\d+)?", re.IGNORECASE)  # as our readers name them
_BATCH_ROWS = 50_000


def is_private(column: str, result: ResultData) -> bool:
    """Whether a column holds texts or ids, or the names of files or people."""
    return column in (*result.columns.text, result.columns.id) or bool(_ORIGIN.fullmatch(column))


def rounded(counts: ArrayLike) -> np.ndarray:
    """To the nearest multiple of MIN_ROWS, and 0 below it.

    To hide only the small counts of a table is not enough: its totals, less the other counts, give them away.
    """
    counts = np.asarray(counts)
    return (counts + MIN_ROWS // 2) // MIN_ROWS * MIN_ROWS * (counts >= MIN_ROWS)


def without_rare_words(levels: dict[str, Groups], result: ResultData) -> dict[str, Groups]:
    """The groups with no typical rows, no word or phrase that few rows use, and no words if small."""
    items = [item for groups in levels.values() for item in groups.described]
    phrases = sorted(set(chain.from_iterable((*_parts(item.name), *item.terms) for item in items)))
    is_common = rows_with(from_list(phrases), result.texts, enough=MIN_ROWS) >= MIN_ROWS
    common = {phrase for phrase, kept in zip(phrases, is_common, strict=True) if kept}
    given = {name.name for name in result.given_names}

    def shared(level: str, groups: Groups) -> Groups:
        described, taken = [], set[str]()
        for number, (item, size) in enumerate(zip(groups.described, groups.sizes, strict=True)):
            allowed = common if size >= MIN_ROWS else set()
            name, terms = item.name, [term for term in item.terms if term in allowed]
            if name and name not in given:
                name = ", ".join([part for part in _parts(name) if part in allowed] or terms[:2])
                name = name and _mark(item.name) + name
                if not name or name in taken:
                    name = f"{name} ({number})" if name else f"{_NOUNS[level]} {number}"
                taken.add(name)
            described.append(replace(item, name=name, terms=terms, typical=[]))
        return replace(groups, described=described)

    return {level: shared(level, groups) for level, groups in levels.items()}


def _mark(name: str) -> str:
    return next((mark for mark in (BROAD, MIXED) if name.startswith(mark)), "")


def _parts(name: str) -> list[str]:
    return name.removeprefix(_mark(name)).split(", ")


def rows_with(phrases: pa.Array, texts: pa.Array, enough: int) -> np.ndarray:
    """How many texts hold each phrase's words, as written and in order. Counting may stop at `enough`."""
    counts = np.zeros(len(phrases), np.int64)
    for start in range(0, len(texts), _BATCH_ROWS):
        short = np.flatnonzero(counts < enough)
        if len(short):
            counts[short] += _count(
                tokenise(phrases.take(short)), tokenise(texts[start : start + _BATCH_ROWS])
            )
    return counts


def _count(phrases: Tokens, texts: Tokens) -> np.ndarray:
    """Walks a trie of the phrases from every token of the texts at once, a word deeper at each step."""
    words, lengths = positions(texts.words, phrases.words)[texts.ids], np.diff(phrases.indptr)
    starts = np.flatnonzero(words >= 0)
    rows = np.searchsorted(texts.indptr, starts, "right") - 1
    phrase_node, use_node = np.zeros(len(lengths), np.int64), np.zeros(len(starts), np.int64)
    counts = np.zeros(len(lengths), np.int64)
    for depth in range(lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > depth)
        edges = phrase_node[longer] << 32 | phrases.ids[phrases.indptr[longer] + depth]
        nodes, phrase_node[longer] = np.unique(edges, return_inverse=True)
        use_node = positions(use_node << 32 | words.take(starts + depth, mode="clip"), nodes)
        alive = (use_node >= 0) & (starts + depth < texts.indptr[rows + 1])
        starts, rows, use_node = starts[alive], rows[alive], use_node[alive]
        texts_of_node = np.bincount(np.unique(use_node << 32 | rows) >> 32, minlength=len(nodes))
        counts[longer] = texts_of_node[phrase_node[longer]]
    return counts
