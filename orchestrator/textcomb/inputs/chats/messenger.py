"""Meta's JSON exports of Messenger and Instagram chats."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from textcomb.inputs.chats.messages import Chat, Message, documents, field, list_field, parse_time, text_field
from textcomb.inputs.files.file import File
from textcomb.inputs.source import Rows

_NOTICE_TYPES = ("Call", "Subscribe", "Unsubscribe")
# Newer exports have no types, only Meta's own words, which follow the sender's name or "You".
_NOTICE_TEXT = re.compile(
    r"(?:sent (?:an attachment|a (?:photo|video|link|sticker|GIF|voice message|live location))"
    r"|(?:left|created) the group|(?:added|removed) .+ (?:to|from) the group|named the group .+"
    r"|changed the (?:group photo|(?:chat )?theme.*)|set (?:the|your|his|her|their) (?:own )?nickname .+"
    r"|(?:started|joined) (?:a|an|the) (?:video |audio )?(?:call|chat)|(?:pinned|unsent|liked) a message"
    r"|reacted \S+ to your message)\.? ?"
)
_NOTICE_WITHOUT_NAME = re.compile(
    r"Liked a message|Reacted \S+ to your message ?|You are now connected on Messenger\.?"
)


def export_rows(export: dict[str, Any], file: File) -> Rows | None:
    """None if this is not Meta's JSON."""
    entries = list_field(export, "messages")
    if "participants" not in export or not any(map(_sender, entries[:5])):
        return None
    title = _repaired(text_field(export, "title") or text_field(export, "threadName"))
    chat = Chat(file.name, title or file.name, file)
    return documents(_messages(entries, chat), chat)


def _messages(entries: list[Any], chat: Chat) -> Iterator[Message]:
    # Most exports put the newest first.
    for entry in sorted(entries, key=_milliseconds):
        author, text = _sender(entry), _repaired(text_field(entry, "content") or text_field(entry, "text"))
        if not isinstance(entry, dict):
            chat.skip_unread("a message")
        elif entry.get("type") in _NOTICE_TYPES or "call_duration" in entry or _is_notice(text, author):
            chat.skip_notice()
        else:
            unsent = entry.get("is_unsent") or entry.get("isUnsent")
            yield Message(parse_time(_milliseconds(entry) / 1000 or None), author, "" if unsent else text)


def _milliseconds(entry: Any) -> int:
    stamp = field(entry, "timestamp_ms") or field(entry, "timestamp")
    return stamp if isinstance(stamp, int) and abs(stamp) < 2**63 else 0


def _sender(entry: Any) -> str:
    return _repaired(text_field(entry, "sender_name") or text_field(entry, "senderName"))


def _is_notice(text: str, author: str) -> bool:
    for name in (author, author.partition(" ")[0], "You"):
        if text.startswith(f"{name} ") and _NOTICE_TEXT.fullmatch(text, len(name) + 1):
            return True
    return bool(_NOTICE_WITHOUT_NAME.fullmatch(text))


def _repaired(text: str) -> str:
    """Meta escapes each byte of UTF-8 as if it were a character."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text
