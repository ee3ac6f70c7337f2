"""WhatsApp's exported chats, from Android and iOS, in any locale."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache, lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from textcomb.inputs.chats.messages import Chat, Message

_MARKS = "\ufeff\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_NO_MARKS = dict.fromkeys(map(ord, _MARKS))
_GENERATED = "\u200e"  # iOS starts the words that it adds with this mark

_GAP = rf"[\s{_MARKS}]{{0,4}}"
_DATE = rf"(?P<d1>\d{{1,4}}){_GAP}[./-]{_GAP}(?P<d2>\d\d?){_GAP}[./-]{_GAP}(?P<d3>\d{{1,4}})\.?"
_WORDS = r"[^\d:\[\]<>–-]{0,28}?"  # a part of the day, as in "9:05 abends", or a word such as "at"
_HOURS = r"(?P<hour>\d\d?)(?:[:.]| h )(?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
_CLOCK = rf"(?P<before>{_WORDS}){_HOURS}(?P<after>{_WORDS})"
# iOS puts the stamp in brackets, and once ended it with a colon. Android ends it with a dash.
_END = r"(?P<end>(?(ios)\]|[-–:]))\s(?:(?P<author>[^:\"“„«]{1,80}):(?:\s|$))?"
_DATE_FIRST = re.compile(rf"{_GAP}(?P<ios>\[)?{_GAP}{_DATE}[,،]?\s{_CLOCK}{_END}")
_TIME_FIRST = re.compile(rf"{_GAP}(?P<ios>\[)?{_CLOCK}[,،]?\s{_GAP}{_DATE}{_GAP}{_END}")
_LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|CRITICAL|FATAL)\b")
_HOUR_WORDS = ("", "uhr", "h", "hs", "hrs", "ч", "น")  # that follow a 24-hour clock
_NO_PERIOD = -1

DAY_PERIODS = Path(__file__).with_name("day_periods.txt")

_PLACEHOLDER = re.compile(  # a whole line
    r"<[^<>=]{0,30}(?:m[eéí]di|medya|omit|pomini|attach|adjunt|anhang|anex|jointe"
    r"|медиа|省略|وسائط|מדיה)[^<>=]{0,99}>"
    r"|(?:image|video|audio|sticker|gif|document|imagen|documento) omit(?:ted|id[oa])"
    r"|[A-Z]{3}-\d{8}-WA\d+\.\w+ \([^()]+\)"
    r"|.{1,200}\.\w+ \((?:file attached|archivo adjunto|Datei angehängt|fichier joint|załączony plik)\)"
    r"|null|missed (?:voice|video) call|(?:this message was deleted|you deleted this message"
    r"|se eliminó este mensaje|eliminaste este mensaje|diese nachricht wurde gelöscht"
    r"|ce message a été supprimé|mensagem apagada"
    r"|(?:ta )?wiadomość została usunięta|questo messaggio è stato eliminato)\.?",
    re.IGNORECASE,
)
_EDITED = re.compile(
    r"<[^<>=]{0,30}(?:edit|edytow|modifi|bearbeitet|bewerkt|измен)[^<>=]{0,30}>$", re.IGNORECASE
)


class _Entry(NamedTuple):
    header: re.Match[str]
    lines: list[str]

    @property
    def date(self) -> tuple[int, int, int]:
        return int(self.header["d1"]), int(self.header["d2"]), int(self.header["d3"])


def period_key(name: str) -> str:
    """`pm` for `P.M.` and `p. m.`"""
    return re.sub(rf"[\s.,،{_MARKS}]", "", name).casefold()


@cache
def _periods() -> dict[str, int]:
    rows = [line.split(" ") for line in DAY_PERIODS.read_text("utf-8").splitlines() if line[0] != "#"]
    middles = {name: int(hour) for hour, *names in rows for name in names}
    return middles | dict.fromkeys(_HOUR_WORDS, _NO_PERIOD)


@lru_cache(256)
def _middle_hour(words: str) -> int | None:
    """Of the part of the day that the words name; None if they name none."""
    return _periods().get(period_key(words))


def _header(line: str) -> re.Match[str] | None:
    if header := _DATE_FIRST.match(line):
        return header if _middle_hour(header["after"]) is not None else None
    header = _TIME_FIRST.match(line)
    return header if header and None not in map(_middle_hour, header.group("before", "after")) else None


def recognises(lines: list[str]) -> bool:
    if not any(map(_header, lines[:4])):
        return False
    found = list(filter(None, map(_header, lines)))
    spoken = sum(bool(header["author"]) and not _LOG_LEVEL.search(header[0]) for header in found)
    opens = bool(_header(lines[0])) or spoken >= 2
    return opens and (spoken >= len(found) / 4 or "end-to-end encrypted" in lines[0])


def messages(blocks: Iterable[list[str]], chat: Chat) -> Iterator[Message]:
    entries = _entries(chain.from_iterable(blocks), chat)
    # Day or month first is one decision for the file, so entries wait for a date that shows which.
    waiting = []
    for entry in entries:
        waiting.append(entry)
        if max(entry.date[:2]) > 12:
            month_first = entry.date[0] <= 12
            break
    else:
        month_first = _guess_month_first(waiting, chat)
    for entry in chain(waiting, entries):
        if author := entry.header["author"]:
            author = " ".join(author.translate(_NO_MARKS).lstrip("~").split())
            yield Message(_time(entry, month_first), author, _text(entry))
        else:
            chat.skip_notice()


def _entries(lines: Iterable[str], chat: Chat) -> Iterator[_Entry]:
    """A line without a header continues the message before it."""
    entry = None
    for number, line in enumerate(lines, 1):
        header = _header(line)
        # In a newer export, "14.03.25 10:00: lunch" is something that a person typed.
        if header and not (header["end"] == ":" and entry and entry.header["end"] != ":"):
            if entry:
                yield entry
            entry = _Entry(header, [line[header.end() :]])
        elif entry:
            entry.lines.append(line)
        elif line.strip():
            chat.skip_unread(f"line {number:,}")
    if entry:
        yield entry


def _guess_month_first(entries: list[_Entry], chat: Chat) -> bool:
    """The order in which the dates lie closer together; in a tie, the American one for a 12-hour clock."""
    if all(entry.date[0] == entry.date[1] for entry in entries):
        return False

    def travelled(month_first: bool) -> float:
        times = filter(None, (_time(entry, month_first) for entry in entries))
        return sum(abs((later - earlier).total_seconds()) for earlier, later in pairwise(times))

    american = entries[0].header["after"].strip() in ("AM", "PM")
    month_first = min((american, not american), key=travelled)
    order = "month/day" if month_first else "day/month"
    chat.file.notes.count(f"Chats whose dates could be day or month first, read as {order}", first=chat.key)
    return month_first


def _time(entry: _Entry, month_first: bool) -> datetime | None:
    (first, second, year), header = entry.date, entry.header
    month, day = (first, second) if month_first else (second, first)
    if first > 31:
        year, month, day = entry.date
    hour, minute = int(header["hour"]), int(header["minute"])
    for middle in map(_middle_hour, header.group("before", "after")):
        if middle is not None and middle != _NO_PERIOD and 1 <= hour <= 12:
            hour = ((hour - middle + 6) % 12 + middle - 6) % 24  # the reading within six hours of the middle
    try:
        return datetime(year + 2000 * (year < 100), month, day, hour, minute, int(header["second"] or 0))
    except ValueError:
        return None


def _text(entry: _Entry) -> str:
    """What the person wrote: no placeholder for media, and no note that it was edited."""
    first, *rest = entry.lines
    if entry.header["ios"] and (first.startswith(_GENERATED) or entry.header[0].startswith(_GENERATED)):
        first = first.partition(_GENERATED)[0]
    if _PLACEHOLDER.fullmatch(first.translate(_NO_MARKS).strip()):
        first = ""
    text = "\n".join(map(str.rstrip, [first, *rest])).translate(_NO_MARKS).strip()
    return _EDITED.sub("", text).rstrip() if text.endswith(">") else text
