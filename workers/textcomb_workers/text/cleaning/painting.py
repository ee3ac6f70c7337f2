"""Settle the kind of each byte, where the spans of rules and templates overlap or leave a text nothing."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.jit import inline, kernel, step
from textcomb_workers.numerics.strings import utf8
from textcomb_workers.text.cleaning.data import (
    ADDRESS,
    HANDLE,
    LINK,
    LOG,
    MARKUP,
    OWN,
    OWN_LOG,
    PLACEHOLDER,
    QUOTE,
)
from textcomb_workers.text.cleaning.outline import LETTERS
from textcomb_workers.text.cleaning.rules import Ruled
from textcomb_workers.text.windows import WIDTH, below, differing, first_bit, window_at

ONLY_LINKS = 1 << OWN  # in `found`: a row has no words but links, addresses and handles
_BLANK = ord(" ")
_ABOUT_ITS_LINK = 32  # letters: a text with fewer of its own, as "this page is gone", differs by its links


class Painted(NamedTuple):
    kinds: np.ndarray  # uint8[bytes]
    found: np.ndarray  # uint16[rows]: a bit for each kind that a row has
    details: np.ndarray  # uint64[rows]: a hash of what was set aside, but tells duplicates apart
    edges: np.ndarray  # int64: where a run of bytes of one kind starts or stops, in the rows that have spans


def paint(texts: pa.Array, ruled: Ruled) -> Painted:
    (data, offsets), most = utf8(texts), 2 * len(ruled.kinds) + 2 * len(texts)
    by_row = np.zeros(len(texts), np.uint16), np.zeros(len(texts), np.uint64)
    painted = Painted(np.zeros(offsets[-1] + 1, np.uint8), *by_row, np.empty(most, np.int64))
    rows = np.searchsorted(offsets, ruled.spans.starts, "right") - 1
    order = rows.argsort(kind="stable")  # so that no other row's span comes between two that would join
    spans = tuple(column.take(order) for column in (*ruled.spans, ruled.kinds, rows))
    return painted._replace(edges=painted.edges[: _paint(data, offsets, spans, painted)])


@kernel
def _paint(data: np.ndarray, offsets: np.ndarray, spans: tuple[np.ndarray, ...], painted: Painted) -> int:
    """Give each span's bytes its kind, unless they are dropped already. Returns the number of edges."""
    (starts, stops, span_kinds, rows), (kinds, found, details, edges) = spans, painted
    for span in range(len(rows)):
        row, new, start, stop = rows[span], span_kinds[span], starts[span], stops[span]
        if kinds[start] > LOG and kinds[stop - 1] > LOG:
            continue
        found[row] |= 1 << new
        if new in (LOG, ADDRESS) and kinds[start] == OWN:
            for at in range(start, stop):
                details[row] = _with_letter(details[row], data[at])
        # A span takes in the blanks after the last of its kind, so that a passage is one run.
        if span and span_kinds[span - 1] == new and rows[span - 1] == row:
            while start > stops[span - 1] and data[start - 1] <= _BLANK:
                start -= 1
            start = start if start == stops[span - 1] else starts[span]
        for at in range(np.uint64(start), np.uint64(stop)):
            kinds[at] = new if kinds[at] <= LOG else kinds[at]

    count = 0
    for row in range(len(found)):
        if found[row]:
            _keep_something(data, offsets[row], offsets[row + 1], row, painted)
            edges[count], count = offsets[row], count + 1
            for at in range(offsets[row] + 1, offsets[row + 1], WIDTH):
                changes = differing(window_at(kinds, at), window_at(kinds, at - 1))
                changes &= below(offsets[row + 1] - at)
                while changes:
                    edges[count], count = at + first_bit(changes), count + 1
                    changes &= changes - np.uint64(1)
            edges[count], count = offsets[row + 1], count + 1
    return count


@step
def _keep_something(data: np.ndarray, start: int, stop: int, row: int, painted: Painted) -> None:
    """A row with no words of its own goes by its background, or else by its templates and signatures."""
    kinds, own, worded = painted.kinds, 0, 0  # `worded` has a bit for each kind that has a letter
    at, links, in_quote = start, np.uint64(0), False
    while at < stop:
        if LETTERS[data[at]]:
            worded, own = worded | 1 << kinds[at], own + (1 if kinds[at] == OWN else 0)
            in_quote = kinds[at] == QUOTE or (in_quote and kinds[at] != OWN)
            # A handle in front only addresses the text.
            if not in_quote and (kinds[at] == LINK or (kinds[at] == HANDLE and own > 0)):
                links = _with_letter(links, data[at])
            if own == _ABOUT_ITS_LINK:
                return
            if kinds[at] == QUOTE:  # its further letters say nothing new
                at += first_bit(differing(window_at(kinds, at), window_at(kinds, at + 1)))
        at += 1
    background = worded & (1 << QUOTE | 1 << LOG)
    if own:
        painted.details[row] += links
    elif worded >= 1 << LINK and worded % (1 << MARKUP) == 0:
        painted.found[row] |= ONLY_LINKS
    elif background or not worded & 1 << PLACEHOLDER:
        for at in range(start, stop):
            if kinds[at] == LOG:
                kinds[at] = OWN_LOG
            elif kinds[at] == QUOTE or (not background and kinds[at] < MARKUP):
                kinds[at] = OWN
        painted.found[row] &= ~background if background else -1 << MARKUP
        painted.details[row] = 0


@inline
def _with_letter(state: np.uint64, byte: int) -> np.uint64:
    letter = np.uint64(LETTERS[byte])
    return (state + letter) * GOLDEN_RATIO if letter else state
