"""DiscordChatExporter's JSON and CSV."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from textcomb.inputs.chats.messages import Chat, Message, documents, field, list_field, parse_time, text_field
from textcomb.inputs.files.file import File
from textcomb.inputs.source import Rows

_HEADER = ["authorid", "author", "date", "content"]
# What people and bots say. The exporter writes a type that it has no name for as its number.
_SPEECH_TYPES = ("None", "Default", "0", "Reply", "19", "ChatInputCommand", "20", "ContextMenuCommand", "23")
_NOTICE_TEXT = re.compile(  # the CSV has no types, only the exporter's own words for them
    r"Joined the server\.|Pinned a message\.|Started a thread\.|Left the group\."
    r"|Changed the channel (?:icon\.|name.*)"
    r"|Started a call that lasted [\d,]+ minutes\.|(?:Added .+ to|Removed .+ from) the group\."
)


def export_rows(export: dict[str, Any], file: File) -> Rows | None:
    """None if this is not DiscordChatExporter's JSON."""
    if not {"guild", "channel", "messages"} <= export.keys():
        return None
    chat = Chat(file.name, text_field(export, "channel", "name") or file.name, file)
    return documents(_messages(list_field(export, "messages"), chat), chat)


def _messages(entries: list[Any], chat: Chat) -> Iterator[Message]:
    for number, entry in enumerate(entries, 1):
        if not isinstance(field(entry, "content"), str):
            chat.skip_unread(f"message {number:,}")
        elif str(entry.get("type")) not in _SPEECH_TYPES:
            chat.skip_notice()
        else:
            author = text_field(entry, "author", "nickname") or text_field(entry, "author", "name")
            texts = (_text(entry), _text(entry.get("forwardedMessage")))
            yield Message(parse_time(entry.get("timestamp")), author, "\n".join(filter(None, texts)))


def _text(message: Any) -> str:
    """A bot's words are in its embeds. Those under a person's link are only previews."""
    texts = [text_field(message, "content")]
    if field(message, "author", "isBot") or "://" not in texts[0]:
        for embed in list_field(message, "embeds"):
            texts += [text_field(embed, "title"), text_field(embed, "description")]
            texts += [
                text_field(item, key) for item in list_field(embed, "fields") for key in ("name", "value")
            ]
    return "\n".join(filter(None, texts))


def table_rows(tables: Iterable[pa.Table], header: list[str], file: File) -> Rows | None:
    """None if this is not DiscordChatExporter's CSV, or the user chose some of its columns."""
    chosen = file.options.text_columns or file.options.id_column
    if chosen or [cell.strip().casefold() for cell in header[:4]] != _HEADER:
        return None
    chat = Chat(file.name, file.name, file)
    return documents(_table_messages(tables, chat), chat)


def _table_messages(tables: Iterable[pa.Table], chat: Chat) -> Iterator[Message]:
    for table in tables:
        for author, date, content in zip(*(column.to_pylist() for column in table.columns[1:4]), strict=True):
            if _NOTICE_TEXT.fullmatch(content):
                chat.skip_notice()
                continue
            time = parse_time(date)
            chat.file.notes.count("Chat times that are not ISO dates, left blank", time is None, chat.key)
            yield Message(time, author, content)
