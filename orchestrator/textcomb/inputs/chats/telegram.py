"""Telegram Desktop's result.json, of one chat or of a whole account."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from textcomb.inputs.chats.messages import Chat, Message, documents, field, list_field, parse_time, text_field
from textcomb.inputs.files.file import File
from textcomb.inputs.source import Rows


def export_rows(export: dict[str, Any], file: File) -> Rows | None:
    """None if this is not Telegram's JSON."""
    nested = list_field(export, "chats", "list") + list_field(export, "left_chats", "list")
    found = []
    for number, item in enumerate(nested or [export], 1):
        entries = list_field(item, "messages")
        if any(map(_is_entry, entries[:5])):
            key = f"{file.name}/{number}" if nested else file.name
            chat = Chat(key, text_field(item, "name") or file.name, file)
            found.append(documents(_messages(entries, chat), chat))
    return chain(*found) if found else None


def _is_entry(entry: Any) -> bool:
    dated = field(entry, "date") or field(entry, "date_unixtime")
    return field(entry, "type") in ("message", "service") and bool(dated) and "text" in entry


def _messages(entries: list[Any], chat: Chat) -> Iterator[Message]:
    for number, entry in enumerate(entries, 1):
        if not _is_entry(entry):
            chat.skip_unread(f"message {number:,}")
        elif entry["type"] == "service":
            chat.skip_notice()
        else:
            text = _joined(entry["text"]) or _joined(field(entry, "poll", "question"))
            time = parse_time(entry.get("date") or entry["date_unixtime"])
            yield Message(time, text_field(entry, "from"), text)


def _joined(text: Any) -> str:
    """Formatted text is a list of strings and objects. A link never runs into the word before it."""
    texts = [""]
    for part in text if isinstance(text, list) else [text]:
        if field(part, "type") == "link" and texts[-1][-1:] not in ("", *" \n\t([<\"'"):
            texts.append(" ")
        texts.append(part if isinstance(part, str) else text_field(part, "text"))
    return "".join(texts)
