"""Types an input column once, as a whole, for the report, the exports and the trends."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb.results.columns.dates import from_epoch, read_dates
from textcomb.results.columns.numbers import read_numbers
from textcomb.results.columns.reading import Reading
from textcomb_workers.settings import Settings

READABLE_SHARE = 0.8  # of a column's values must be numbers, or dates, for it to count as such
SAMPLE_VALUES = 200  # these are tried first, so that a column of free text costs nothing
_NO_ANSWER = r"(?i)^(#?n/?a|n\.a\.?|nan|nat|null|none|nil|unknown|missing|tbd|[-–—?.]+)$"
_TIME_NAME = re.compile(r"time|date|created|updated|epoch|utc|(^|_)(ts|at)$", re.IGNORECASE)
# Version 3.10 is not 3.1, and 3.1.10 is no date. "Conversion" is another word.
_VERSION_NAME = re.compile(
    r"((?<![a-zA-Z])(?i:version|ver|firmware)|Version)(/?s|[ _]?(?i:number|name|no))?$"
)


@dataclass(frozen=True)
class Typed:
    kind: Literal["number", "date", "text"]
    values: pa.Array  # float64, timestamp[ms] or `as_category`; null for a blank or an unread value
    unit: str = ""  # of numbers, as written: 21% is 21.0 with the unit %
    zoned: bool = False  # whether times named a zone. They are kept as the writer's clock showed them
    unread: int = 0  # rows that hold something else
    note: str = ""  # for the user: what was not read, or what they must decide
    undecided: bool = False  # whether it is text only until they do


def typed(name: str, column: pa.ChunkedArray, settings: Settings) -> Typed:
    """`settings` say how to read a date or a number that the column's other values do not settle."""
    kind = column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        zoned = bool(getattr(kind, "tz", None))
        times = (pc.local_timestamp(column) if zoned else column).cast(pa.timestamp("ms"), safe=False)
        return Typed("date", times.combine_chunks(), zoned=zoned)
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        numbers = column.cast(pa.float64(), safe=False).combine_chunks()
        found = Typed("number", pc.if_else(pc.is_finite(numbers), numbers, None))
    else:
        found = _from_text(name, as_category(column), settings)
    if found.kind == "number" and _TIME_NAME.search(name) and (times := from_epoch(found.values)):
        return Typed("date", times, zoned=True, unread=found.unread, note=found.note)
    return found


def as_category(column: pa.ChunkedArray) -> pa.DictionaryArray:
    """Trimmed strings; null for a blank, and for lists, objects and bytes that are not text."""
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        if not pa.types.is_nested(column.type):
            written = column.cast(pa.large_string()).dictionary_encode().combine_chunks()
            trimmed = pc.utf8_trim_whitespace(written.dictionary)
            if trimmed == written.dictionary and pc.min(pc.binary_length(trimmed)).as_py():
                return written
            return pc.if_else(pc.equal(trimmed, ""), None, trimmed).dictionary_encode().take(written.indices)
    return pa.nulls(len(column), pa.large_string()).dictionary_encode()


def _from_text(name: str, texts: pa.DictionaryArray, settings: Settings) -> Typed:
    if _VERSION_NAME.search(name):
        return Typed("text", texts)
    filled = texts.drop_null()
    sample = filled.take(np.arange(0, len(filled), 1 + len(filled) // SAMPLE_VALUES)).dictionary_decode()
    for kind, read in (("number", read_numbers), ("date", read_dates)):
        if len(sample) and _read_share(sample, read(sample, settings)) < READABLE_SHARE / 2:
            continue
        reading, codes = read(texts.dictionary, settings), texts.indices
        if _read_share(texts.dictionary, reading, np.bincount(codes.drop_null())) < READABLE_SHARE:
            continue
        if reading.undecided:
            return Typed("text", texts, note=f"{name}: {reading.doubt}", undecided=True)
        values = reading.values.take(codes)
        unread = texts.filter(values.is_null()).drop_null()
        notes = [reading.doubt] if reading.doubt else []
        if len(unread):
            notes.append(
                f"{len(unread):,} of its values, such as {unread[0].as_py()[:40]!r}, are not {kind}s."
            )
        note = f"{name}: {' '.join(notes)}" if notes else ""
        return Typed(
            "number" if kind == "number" else "date", values, reading.unit, reading.zoned, len(unread), note
        )
    return Typed("text", texts)


def _read_share(texts: pa.Array, reading: Reading, rows: np.ndarray | int = 1) -> float:
    """`rows` hold each of the texts. An N/A counts neither way."""
    answers = np.invert(pc.match_substring_regex(texts, _NO_ANSWER)) * rows
    return float(answers[np.asarray(reading.values.is_valid())].sum() / max(answers.sum(), 1))
