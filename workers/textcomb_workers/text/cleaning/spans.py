"""Parts of a buffer of UTF-8 texts: finding them with regular expressions, and replacing them.

Patterns are RE2's, run by Arrow: linear in any input, and without the GIL. They match bytes, so `\\w` and
`\\b` know only ASCII, and another letter needs brackets before `?`.
"""

from functools import cache, reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.numerics.strings import from_utf8, utf8

_MARKER = b"\xff"  # never in UTF-8


class Spans(NamedTuple):
    """Span i is bytes `starts[i]:stops[i]`. They ascend and do not overlap."""

    starts: np.ndarray  # int64
    stops: np.ndarray

    def take(self, chosen: np.ndarray) -> "Spans":
        return Spans(self.starts[chosen], self.stops[chosen])

    def after(self, splices: "list[Splice]") -> "Spans":
        return reduce(lambda spans, change: Spans(*map(change.forwards, spans)), splices, self)

    def strings(self, data: np.ndarray) -> pa.Array:
        edges = np.full(2 * len(self.starts) + 1, len(data))
        edges[:-1:2], edges[1::2] = self
        return from_utf8(data, edges).take(np.arange(0, len(edges) - 1, 2))

    def matching(self, data: np.ndarray, pattern: str, among: np.ndarray) -> np.ndarray:
        """bool[spans]: those of the spans `among` (bool) in which the pattern occurs."""
        found, (chosen,) = np.zeros(len(among), bool), among.nonzero()
        if len(chosen):
            found[chosen] = pc.match_substring_regex(
                self.take(chosen).strings(data).view(pa.large_binary()), pattern
            )
        return found

    def find(self, data: np.ndarray, pattern: str, among: np.ndarray) -> "Spans":
        """The matches within the spans `among`. Arrow gives no positions, so it marks each match's ends."""
        if not among.any():
            return NO_SPANS
        searched = self.take(np.flatnonzero(among))
        strings = searched.strings(data).view(pa.large_binary())
        marked = pc.replace_substring_regex(strings, pattern, _MARKER + rb"\0" + _MARKER)
        marked_data, offsets = utf8(marked.view(pa.large_string()))
        markers = np.flatnonzero(marked_data[: offsets[-1]] == _MARKER[0])
        owner = np.searchsorted(offsets, markers, "right") - 1
        shifts = searched.starts - utf8(strings.view(pa.large_string()))[1][:-1]
        edges = markers - np.arange(len(markers)) + shifts[owner]
        return Spans(edges[::2], edges[1::2])


NO_SPANS = Spans(*np.zeros((2, 0), np.int64))


class Splice(NamedTuple):
    """Where some replaced spans were, and where their replacements are."""

    old: Spans
    new: Spans

    def forwards(self, positions: np.ndarray) -> np.ndarray:
        return _moved(positions, self.old, self.new)

    def backwards(self, positions: np.ndarray) -> np.ndarray:
        return _moved(positions, self.new, self.old)


def _moved(positions: np.ndarray, source: Spans, target: Spans) -> np.ndarray:
    """A position inside a replaced span stays inside its counterpart."""
    passed = np.searchsorted(source.stops, positions, "right")
    moved = positions + np.append(0, target.stops - source.stops)[passed]
    return np.minimum(moved, np.append(target.stops, np.iinfo(np.int64).max)[passed])


def splice(texts: pa.Array, spans: Spans, replacements: pa.Array) -> tuple[pa.Array, Splice]:
    """The texts with each span replaced. They must start at the start of their buffer."""
    data, offsets = utf8(texts)
    pieces = from_utf8(data, np.concatenate([[0], np.column_stack(spans).ravel(), offsets[-1:]]))
    joined = pc.replace_with_mask(pieces, pa.array(np.arange(len(pieces)) % 2 == 1), replacements)
    new_data, edges = utf8(joined)
    change = Splice(spans, Spans(edges[1:-1:2], edges[2:-1:2]))
    return from_utf8(new_data, change.forwards(offsets)), change


def rows_of(offsets: np.ndarray) -> Spans:
    return Spans(offsets[:-1], offsets[1:])


def is_one_of(values: np.ndarray, wanted: bytes) -> np.ndarray:
    """`np.isin` for bytes, many times faster."""
    return np.frombuffer(values.tobytes().translate(_table(wanted)), bool)


@cache
def _table(wanted: bytes) -> bytes:
    return bytes(byte in wanted for byte in range(256))
