"""Dates as people write them: 2024-07-10, 10/07/24 2:05 PM, 31-Jul-18, Wed Jul 10 14:05:00 +0000 2024."""

import re
from contextlib import suppress
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb.results.columns.reading import Reading
from textcomb_workers.settings import Settings

TIME = pa.timestamp("ms")
EPOCH_SECONDS = (6e8, 4e9)  # 1989 to 2096
CENTURY_TURN = 69  # as in POSIX, 68 is 2068 and 69 is 1969

_CLOCK = (
    r"(?i)^(?P<before>.*?)(?:T|\b)(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r":?(?P<second>(?:[0-5]\d(?:\.\d+)?)?)"
    r"[\s\p{Zs}]*(?P<half>[ap]\.? ?m\b\.?)?\s*"
    r"(?P<zone>(?:(?-i:Z|[A-Z]{2,3}T|UTC)\b)?(?:[-+]\d\d?(?::?\d\d)?\b)?)"
    r"(?P<after>.*)$"
)
_DOTTED_CLOCK = r"(?i)(\d,? )(\d\d?)[.h](\d\d)(?:\.(\d\d))?( ?[ap]m)?$"  # 14.05 or 14h05, after a date
# How each month's name starts in English, Spanish, Polish, German, French, Portuguese and Italian.
_MONTHS = (
    "jan|ene|sty|gen",
    "feb|lut|f[eé]v",
    "m[aä]r|mrz",
    "apr|abr|kwi|avr",
    "ma[yijg]",
    "jun|cze|juin|giu",
    "jul|lip|juil|lug",
    "aug|ago|sie|ao[uû]",
    "sep|wrz|set",
    "o[ckut]t|paź",
    "nov|lis",
    "d[eéi]c|gru|dez",
)
_MONTH = re.compile(rf"(?<![^\W\d])(?:{'|'.join(f'({starts})' for starts in _MONTHS)})", re.IGNORECASE)
LONGEST = 80  # bytes
MOST_WORDS = 4  # of a date, as in "miércoles, 10 de julio de 2024"


def read_dates(texts: pa.Array, settings: Settings) -> Reading:
    """Day and month come in the order that reads more of the texts."""
    with suppress(pa.ArrowInvalid):
        return Reading(texts.cast(TIME))
    texts = pc.if_else(pc.less_equal(pc.binary_length(texts), LONGEST), texts, None)
    texts = pc.replace_substring_regex(texts, _DOTTED_CLOCK, r"\1\2:\3:\4\5")
    before, hour, minute, second, half, zone, after = pc.extract_regex(texts, _CLOCK).flatten()
    # Without their times, few of the texts are distinct.
    untimed = pc.binary_join_element_wise(before, after, pa.scalar(" ", texts.type))
    days = pc.coalesce(untimed, texts).dictionary_encode()
    written = days.dictionary.to_pylist()
    dmy, mdy = (pa.array([_day(text, order) for text in written], pa.date32()) for order in ("dmy", "mdy"))

    differing = days.dictionary.filter(pc.not_equal(dmy, mdy))
    doubt = ""
    if dmy.null_count != mdy.null_count or not len(differing):
        chosen = min(dmy, mdy, key=lambda values: values.null_count)
    else:
        chosen, example = mdy if settings.date_order == "mdy" else dmy, differing[0].as_py().strip(" ,")
        if not settings.date_order and not re.search(r"\d\.\d", example):  # dots always put the day first
            doubt = f"In {example}, is the day first or the month? Add --date-order dmy or --date-order mdy."

    hours, minutes, seconds = (
        pc.if_else(pc.equal(part, ""), None, part).cast(pa.float64()).fill_null(0).to_numpy()
        for part in (hour, minute, second)
    )
    morning, afternoon = (
        np.asarray(pc.starts_with(half, at, ignore_case=True).fill_null(False)) for at in "ap"
    )
    hours = np.where(morning | afternoon, hours % 12 + 12 * afternoon, hours)
    clock = pa.array((((hours * 60 + minutes) * 60 + seconds) * 1000).round().astype("timedelta64[ms]"))
    zoned = bool(pc.any(pc.not_equal(zone, "")).as_py())
    return Reading(pc.add(chosen.cast(TIME).take(days.indices), clock), "", zoned, doubt, bool(doubt))


def from_epoch(numbers: pa.Array) -> pa.Array | None:
    """The times, if all the numbers could be seconds since 1970, or all milliseconds."""
    least, most = (value.as_py() for value in pc.min_max(numbers).values())
    for per_second in (1, 1000) if least else ():
        if EPOCH_SECONDS[0] <= least / per_second and most / per_second <= EPOCH_SECONDS[1]:
            return pc.multiply(numbers, 1000 / per_second).cast(pa.int64(), safe=False).cast(TIME)
    return None


def _day(text: str, order: str) -> date | None:
    numbers, words = re.findall(r"\d+", text), re.findall(r"[^\W\d]+", text)
    named = [match.lastindex for match in _MONTH.finditer(text)]
    if not 0 < len(numbers) <= 3 or len(words) > MOST_WORDS or (not named and re.search("[a-zA-Z]", text)):
        return None
    if named:  # the last, since "martes" is a Tuesday
        numbers.insert(1, str(named[-1]))
    if len(numbers) == 2 and 4 in map(len, numbers) and (named or "-" in text or "/" in text):  # a month
        numbers = [*sorted(numbers, key=len, reverse=True), "1"]
    if len(numbers) != 3:
        return None
    year, month, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    if order == "mdy" and not named and len(numbers[0]) < 4:
        month, day = day, month
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) < CENTURY_TURN else 1900
    try:
        return date(century + int(year), int(month), int(day))
    except ValueError:
        return None
