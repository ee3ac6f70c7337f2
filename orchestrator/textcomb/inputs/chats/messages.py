"""Messages, and the documents that they are grouped into."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from textcomb.inputs.files.file import File
from textcomb.inputs.source import Rows

PAUSE = timedelta(minutes=30)  # a longer silence ends a conversation
UNDATED = datetime(1, 1, 1)  # the first day of a log that has times but no dates
_LAST_UNDATED_YEAR = 1000


class Message(NamedTuple):
    time: datetime | None
    author: str
    text: str
    thread: str = ""


@dataclass(frozen=True)
class Chat:
    key: str  # starts the ids of its documents
    name: str
    file: File  # for the options and the notes

    def skip_notice(self) -> None:
        self.file.notes.count("Chat notices skipped, such as joins and calls")

    def skip_unread(self, where: str) -> None:
        self.file.notes.count("Chat lines that could not be read", first=f"{self.key}, {where}")


def documents(messages: Iterable[Message], chat: Chat) -> Rows:
    """A row for each message, conversation, day, chat, or run of messages with so many words."""
    options = chat.file.options
    per = options.words or options.per or "message"
    if options.per is None:
        chat.file.notes.say("Each chat message is a document (--per sets another unit).")
    for number, group in enumerate(_groups(_with_text(messages, chat), per), 1):
        first = group[0]
        yield {
            "id": f"{chat.key}#{number}",
            "text": "\n".join([message.text for message in group]),
            "time": first.time if first.time and first.time.year > _LAST_UNDATED_YEAR else None,
            "author": first.author if all(message.author == first.author for message in group) else None,
            "chat": chat.name,
            "thread": first.thread or None,
            "messages": len(group),
        }


def _with_text(messages: Iterable[Message], chat: Chat) -> Iterator[Message]:
    for message in messages:
        if message.text.strip():
            yield message
        else:
            chat.file.notes.count("Chat messages without text skipped, such as pictures and deleted ones")


def _groups(messages: Iterable[Message], per: str | int) -> Iterator[list[Message]]:
    group: list[Message] = []
    words = 0
    for message in messages:
        if group and (words >= per if isinstance(per, int) else _ends_between(group[-1], message, per)):
            yield group
            group, words = [], 0
        group.append(message)
        if isinstance(per, int):
            words += len(message.text.split())
    if group:
        yield group


def _ends_between(last: Message, following: Message, per: str) -> bool:
    """Whether a document ends between two messages. A thread stays whole, however long it takes."""
    if per not in ("conversation", "day"):
        return per != "file"
    if last.thread and last.thread == following.thread:
        return False
    if per == "conversation" and last.thread != following.thread:
        return True
    if not (last.time and following.time):
        return False
    return last.time.date() != following.time.date() if per == "day" else following.time - last.time > PAUSE


def parse_time(value: Any) -> datetime | None:
    """An ISO time as its writer's clock showed it, or seconds since 1970 in UTC."""
    with suppress(TypeError, ValueError, OverflowError, OSError):
        if isinstance(value, str) and "-" in value:
            return datetime.fromisoformat(value).replace(tzinfo=None, microsecond=0)
        return datetime.fromtimestamp(int(float(value)), UTC).replace(tzinfo=None)
    return None


def field(value: Any, *keys: str) -> Any:
    """`value[keys[0]][keys[1]]...` of JSON that may have any shape; None where it leads nowhere."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_field(value: Any, *keys: str) -> str:
    return found if isinstance(found := field(value, *keys), str) else ""


def list_field(value: Any, *keys: str) -> list[Any]:
    return found if isinstance(found := field(value, *keys), list) else []
