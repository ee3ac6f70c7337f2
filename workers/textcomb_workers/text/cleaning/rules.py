"""What is not a writer's own words in any corpus. Each rule gives spans of one kind."""

import string
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textcomb_workers.engine.blobs import concatenated
from textcomb_workers.numerics.strings import utf8
from textcomb_workers.text.cleaning import data as kind
from textcomb_workers.text.cleaning import outline as hint
from textcomb_workers.text.cleaning import patterns
from textcomb_workers.text.cleaning.outline import Lines, spans_of
from textcomb_workers.text.cleaning.spans import NO_SPANS, Spans, is_one_of, rows_of

Found = Iterator[tuple[int, Spans]]

_SHORT = 64  # bytes: the longest placeholder, greeting, or line of a signature
_SIGNATURE_LINES = 10


class Ruled(NamedTuple):
    """The spans that the rules find in some texts, once their HTML is out."""

    spans: Spans  # by rule, so here they may overlap
    kinds: np.ndarray  # uint8[spans]


NOTHING = Ruled(NO_SPANS, np.zeros(0, np.uint8))


def apply_rules(texts: pa.Array, lines: Lines) -> Ruled:
    found = [(own_kind, spans) for own_kind, spans in _Rules(*utf8(texts), lines).all() if len(spans.starts)]
    if not found:
        return NOTHING
    kinds = np.array([own_kind for own_kind, _ in found], np.uint8).repeat([len(s.starts) for _, s in found])
    return Ruled(concatenated([spans for _, spans in found]), kinds)


class _Rules:
    """Arrays of bool here have an entry for each line."""

    def __init__(self, data: np.ndarray, offsets: np.ndarray, lines: Lines) -> None:
        self.data, self.lines, self.spans, self.rows = data, lines, spans_of(lines), rows_of(offsets)
        self.first_byte, self.last_byte = data[lines.starts], data[lines.stops - 1]
        self.is_short = lines.stops - lines.starts <= _SHORT
        self.opens_row = np.ones(len(lines.row), bool)
        self.opens_row[1:] = lines.row[1:] > lines.row[:-1]

    def all(self) -> Found:
        """Where two spans overlap, the first that is dropped wins."""
        may_be = self.is_short & self._starts_with(b"[<(*_#NnUuAaDdTtSsBb")
        yield kind.PLACEHOLDER, self.spans.take(self._matching(patterns.PLACEHOLDER, may_be))
        if len(self.opens_row) == 1 and not (self._has(hint.ANY_SIGN) | self._starts_with(b"[.#")):
            return  # a plain query
        yield kind.SIGNATURE, self._find(patterns.DEVICE_ENDING, self._has(hint.DEVICE))
        may_be = self._matching(patterns.COPYRIGHT_SIGN, self._has(hint.COPYRIGHT))
        yield kind.SIGNATURE, self._find(patterns.COPYRIGHT, may_be)
        yield kind.SIGNATURE, self._legal_notices()
        if not self.opens_row.all() or self._has(hint.COLON | hint.RULER | hint.ANGLE).any():
            yield from self._mail()
        fenced = self._rows_of(self._matching(patterns.BLOCK_SIGN, self._has(hint.FENCE)))
        yield kind.QUOTE, self.rows.find(self.data, patterns.QUOTE_BLOCK, fenced)
        yield kind.LOG, self.rows.find(self.data, patterns.CODE_BLOCK, fenced)
        may_be = (
            self._has(hint.INNER_DOT | hint.COLON)
            | self._starts_with(b"[.#")
            | self._starts_with(b"FWEID") & ~self.opens_row
        )
        logs = self._matching(patterns.LOG, may_be & ~self._quoted)
        logs |= self._next(logs & self._starts_with(b"F"))  # Python shows a frame's source
        yield kind.LOG, self.spans.take(logs)
        yield kind.LOG, self._find(patterns.FRAME, self._has(hint.INNER_DOT) & self._has(hint.TIME) & ~logs)

        yield kind.MARKUP, self._find(patterns.MARKUP, self._has(hint.TAG))
        may_be = self._has(hint.PATH) & self._has(hint.INNER_DOT | hint.TIME)
        yield kind.LINK, self._find(patterns.LINK, may_be)
        yield kind.ADDRESS, self._find(patterns.ADDRESS, self._has(hint.AT) & self._has(hint.INNER_DOT))
        handles = self._find(patterns.HANDLE, self._has(hint.HANDLE) | self._starts_with(b"@"))
        row_stops = self.rows.stops[np.searchsorted(self.rows.stops, handles.stops)]
        after = self.data.take(handles.stops, mode="clip") * (handles.stops < row_stops)
        yield kind.HANDLE, handles.take(~is_one_of(after, b"(`}/"))  # @Test(timeout) and @types/node are code

    def _mail(self) -> Found:
        """Quoted messages, their headers, and signatures."""
        quoted = self._quoted
        leads_in = self._previous(quoted | self._matching(r"(?i)^\[quote", self._has(hint.TAG)))
        dated = self._has(hint.DIGIT) & (self._has(hint.ANGLE | hint.TIME) | self._ends_with(b":"))
        may_be = self._has(hint.RULER) | self._has(hint.COLON) & (dated | self._has(hint.AT))
        headers = self._find(patterns.REPLY_HEADER, self._matching(patterns.REPLY_SIGN, may_be & ~quoted))
        header_lines = np.searchsorted(self.lines.starts, headers.starts, "right") - 1
        # In any language, a line with a time or an address that leads into a quotation says whose it is.
        introduces = ~quoted & self._ends_with(b":")
        introduces[header_lines] = False
        credits = self._matching(patterns.WROTE, leads_in & introduces)
        wrote = self._matching(patterns.ENDS_WITH_WROTE, introduces & ~leads_in)
        wrapped = self._matching(patterns.REPLY_OPENING, self._previous(credits | wrote) & ~quoted)
        unmarked = wrapped & self._previous(wrote) & self._has(hint.TIME)
        credits |= wrapped & self._previous(credits) | unmarked | self._next(unmarked)
        fields, subjects, first_fields = self._header_blocks()
        forwarded = self._matching(patterns.FORWARDED, self.is_short & self._starts_with(b"-B"))

        # An earlier message runs to the end, unless it is marked: then the reply may go on below it.
        replies = first_fields & ~self.opens_row & ~self._next(forwarded) | unmarked
        starts = np.sort(np.append(headers.starts[~leads_in[header_lines]], self.lines.starts[replies]))
        rows, first = np.unique(np.searchsorted(self.rows.starts, starts, "right") - 1, return_index=True)
        yield kind.QUOTE, Spans(starts[first], self.rows.stops[rows])
        yield kind.QUOTE, self.spans.take(quoted)
        yield kind.HEADER, headers
        yield kind.HEADER, self.spans.take(credits | forwarded | fields & ~subjects)
        yield kind.HEADER, self._find(patterns.SUBJECT, subjects)
        labelled = self._has(hint.COLON)
        yield kind.HEADER, self._find(patterns.PREFIX, labelled & self._starts_with(b"RrFfAWSO0123["))
        yield kind.HEADER, self._find(patterns.EXTERNAL_WARNING, labelled & self._starts_with(b"CWE[*"))
        opens_part = self.opens_row | quoted | credits | fields | forwarded
        opens_part[header_lines] = True
        yield kind.SIGNATURE, self.spans.take(self._signatures(opens_part))

    @cached_property
    def _quoted(self) -> np.ndarray:
        second = self.data[np.minimum(self.lines.starts + 1, self.lines.stops - 1)]
        compares = is_one_of(second, b"=0123456789$")  # >50
        return self._starts_with(b">") & ~compares | self._starts_with(b"|") & (second == ord(">"))

    def _header_blocks(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The fields of mail headers, those that are subjects, and the first field of each earlier message.

        A booking has From, To and Date too, and a contact form has From and Subject.
        """
        labelled = self._has(hint.COLON) & ~self._quoted
        fields = self._matching(patterns.FIELD, labelled & (self._next(labelled) | self._previous(labelled)))
        opens, places = fields & ~self._next(fields), np.flatnonzero(fields)
        if not len(places):
            return fields, fields, fields
        block = np.cumsum(opens[places])

        def block_has(pattern: str) -> np.ndarray:
            return (np.bincount(block, self._matching(pattern, fields)[places]) > 0)[block]

        was_sent = block_has(patterns.SENT) | block_has(patterns.DATE) & block_has(patterns.SUBJECT)
        is_header = block_has(patterns.FROM) & (was_sent | block_has("@")) & (np.bincount(block) > 1)[block]
        fields[places] = is_header
        opens[places] &= is_header & was_sent
        return fields, self._matching(patterns.SUBJECT, fields), opens

    def _signatures(self, opens_part: np.ndarray) -> np.ndarray:
        """Greetings, and near the end of a part of a message: what follows a sign-off, and devices."""
        short, part = self.is_short & ~self._quoted, np.cumsum(opens_part)
        lines_left = np.cumsum(np.bincount(part))[part] - np.arange(len(part))
        closing = ~opens_part & (lines_left <= _SIGNATURE_LINES)
        dashes = self._matching("^--$", closing & short & self._starts_with(b"-"))
        signs_off = dashes | self._matching(patterns.SIGN_OFF, closing & short)
        # Only mail's own mark, with its space, claims whatever follows.
        dashes[dashes] = self.data.take(self.lines.stops[dashes], mode="clip") == ord(" ")
        greets = self._matching(
            patterns.GREETING, short & self._starts_with(b"HhDdGgSLBbECOW") & (lines_left > 1)
        )
        device = self._matching(patterns.DEVICE, closing & short & self._starts_with(b"SsGVEIW\xd0"))
        # A postscript is no part of the signature: it is long, starts in small letters or is a sentence.
        prose = ~short | self._starts_with(string.ascii_lowercase.encode()) & ~self._has(hint.INNER_DOT)
        prose |= self._matching(patterns.SENTENCE, _between(signs_off, opens_part | prose))
        return _between(dashes, opens_part) | _between(signs_off, opens_part | prose) | greets | device

    def _legal_notices(self) -> Spans:
        lines = self._matching(patterns.SECRET, self._has(hint.SECRET) & ~self._quoted)
        rows = self.rows.matching(self.data, patterns.LEGAL_SIGN, self._rows_of(lines))
        notices = self.rows.find(self.data, patterns.LEGAL_NOTICE, rows)
        if not len(notices.starts):
            return notices
        # One that fills its row has run on into the message.
        return notices.take(
            ~(np.isin(notices.starts, self.rows.starts) & np.isin(notices.stops, self.rows.stops))
        )

    def _rows_of(self, lines: np.ndarray) -> np.ndarray:
        return np.bincount(self.lines.row[lines], minlength=len(self.rows.starts)) > 0

    def _has(self, hints: int) -> np.ndarray:
        return self.lines.hints & hints > 0

    def _starts_with(self, first_bytes: bytes) -> np.ndarray:
        return is_one_of(self.first_byte, first_bytes)

    def _ends_with(self, last_bytes: bytes) -> np.ndarray:
        return is_one_of(self.last_byte, last_bytes)

    def _matching(self, pattern: str, among: np.ndarray) -> np.ndarray:
        return self.spans.matching(self.data, pattern, among)

    def _find(self, pattern: str, among: np.ndarray) -> Spans:
        return self.spans.find(self.data, pattern, among)

    def _next(self, lines: np.ndarray) -> np.ndarray:
        """The line after each of these, in the same row."""
        return np.append(False, lines)[:-1] & ~self.opens_row

    def _previous(self, lines: np.ndarray) -> np.ndarray:
        return np.append(lines & ~self.opens_row, False)[1:]


def _between(opens: np.ndarray, closes: np.ndarray) -> np.ndarray:
    """From each line that opens, up to the next that only closes."""
    return opens[np.maximum.accumulate(np.where(opens | closes, np.arange(len(opens)), 0))]
