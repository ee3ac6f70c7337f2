"""IRC logs: Ubuntu's, mIRC's, ZNC's, irssi's and WeeChat's."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from textcomb.inputs.chats.messages import UNDATED, Chat, Message

_STAMP = r"\s*\[?(?:(?P<date>\d{4}-\d\d-\d\d)[ T])?(?P<clock>[012]?\d:[0-5]\d(?::[0-5]\d)?)Z?\]?"
_NICK = r"[@+%&~]?(?P<nick>[^\s<>]+)"
_SPACED_NICK = r"[@+%&~]?(?P<nick>(?:[^\s<>]|(?<=\]) )+)"  # Ubuntu's logs put a space after each ]
_SPEECH = re.compile(rf"{_STAMP}\s+< ?{_SPACED_NICK}>(?:\s+(?P<text>.*))?$")
_WEECHAT_SPEECH = re.compile(rf"(?=\d{{4}}-){_STAMP}\t(?!-->|<--|--|=!=|\*){_NICK}\t(?P<text>.*)")
_ACTION = re.compile(rf"(?:{_STAMP}\s+\*\s+|=== ){_NICK}\s+(?P<text>.*)")
_NOTICE = re.compile(
    rf"(?:{_STAMP}\s+)?(?:-!-|\*\*\*|-->|<--|=!=|--\s|-[^\s-]\S*- |=== (?:mode/|\.\.\[topic)"
    r"|\* (?:Now talking in #|Topic is '|Set by ))"
    r"|--- (?:Log|Day) |Session (?:Start|Ident|Close|Time):"
)
_NOTICE_AS_ACTION = re.compile(  # Ubuntu's logs and mIRC's mark both alike
    r"(?:(?:\S+ )?[\[(][^\s@]*@\S*[\])] +)?(?:has (?:joined|left) [#&]|has quit|Quit \(|sets mode|"
    r"was kicked (?:by|off|from)|changed the topic|changes topic|is now known as )"
)
_DAY = re.compile(
    r"(?:--- (?:Log opened|Day changed)|Session (?:Start|Time):) \w+ (\w+ \d+) (?:[\d:]+ )?(\d{4})"
)
_DATE_IN_NAME = re.compile(r"((?:19|20)\d\d)[-_/.]?(0[1-9]|1[0-2])[-_/.]?([0-3]\d)")
_FORMATTING = re.compile(
    r"\x1b\[[\d;]*m|\x03(?:\d\d?(?:,\d\d?)?)?|\x04[0-9a-fA-F]{6}|[\x02\x0f\x11\x16\x1d\x1e\x1f\ufeff]"
)
_ADDRESS = re.compile(r"@?([^\s:,]+) ?[:,](?:\s+|$)")
# A clock that goes back further than this has passed midnight. A 12-hour clock goes back less.
_MIDNIGHT = timedelta(hours=12)
_LOG_SHARE = 0.6  # of a log's first lines, at least this many have one of the forms above
_FEWEST_NOTICES = 20  # that make a log when nobody speaks


def recognises(lines: list[str]) -> bool:
    lines = [_FORMATTING.sub("", line) for line in lines]
    # A table with a header above rows of time, name and text is not WeeChat's.
    speech = _WEECHAT_SPEECH if re.match(r"\d{4}-\S+ \S+\t", lines[0]) else _SPEECH
    spoken = sum(bool(speech.match(line)) for line in lines)
    other = sum(bool(_NOTICE.match(line) or _ACTION.match(line)) for line in lines)
    only_notices = other == len(lines) >= _FEWEST_NOTICES
    return (spoken > 0 or only_notices) and spoken + other >= _LOG_SHARE * len(lines)


def messages(blocks: Iterable[list[str]], chat: Chat) -> Iterator[Message]:
    """A leading `nick:` goes only if that nick speaks in the log, so `note: reboot` stays whole."""
    clock, speakers, first_line = _Clock(chat.key), set[str](), 1
    for lines in blocks:
        said = list(_parse(lines, first_line, clock, chat))
        first_line += len(lines)
        speakers.update(message.author.casefold() for message in said)
        for message in said:
            address = _ADDRESS.match(message.text)
            if address and address[1].casefold() in speakers:
                message = Message(message.time, message.author, message.text[address.end() :])
            yield message


def _parse(lines: list[str], first_line: int, clock: "_Clock", chat: Chat) -> Iterator[Message]:
    for number, raw in enumerate(lines, first_line):
        line = _FORMATTING.sub("", raw).rstrip(" ")
        match = _SPEECH.match(line) or _WEECHAT_SPEECH.match(line)
        if not match and _NOTICE.match(line):
            clock.read_notice(line)
            chat.skip_notice()
        elif match := match or _ACTION.match(line):
            if match.re is _ACTION and _NOTICE_AS_ACTION.match(match["text"]):
                chat.skip_notice()
            else:
                time = clock.time(match["date"], match["clock"])
                yield Message(time, match["nick"].replace(" ", ""), match["text"] or "")
        elif line.strip():
            chat.skip_unread(f"line {number:,}")


class _Clock:
    """Most logs give a line only its time of day. The date comes from the file's name, or from notices."""

    def __init__(self, file_name: str) -> None:
        self._day, self._latest = UNDATED, timedelta()
        if named := _DATE_IN_NAME.search(file_name):
            self._set_day(" ".join(named.groups()), "%Y %m %d")

    def read_notice(self, line: str) -> None:
        if day := _DAY.match(line):
            self._set_day(" ".join(day.groups()), "%b %d %Y")

    def time(self, date: str | None, clock: str | None) -> datetime:
        if clock:
            hours, minutes, seconds = map(int, (*clock.split(":"), "0")[:3])
            now = timedelta(0, 3600 * hours + 60 * minutes + seconds)
            if date:
                with suppress(ValueError):
                    self._day = datetime.fromisoformat(date)
            elif self._latest - now > _MIDNIGHT:
                self._day += timedelta(days=1)
            self._latest = now
        return self._day + self._latest if self._day.year < 9999 else UNDATED

    def _set_day(self, text: str, layout: str) -> None:
        with suppress(ValueError):
            self._day, self._latest = datetime.strptime(text, layout), timedelta()
