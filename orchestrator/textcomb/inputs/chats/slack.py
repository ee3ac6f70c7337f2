"""Slack's export, zipped or not: a folder for each channel, and a JSON file for each day."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from textcomb.inputs.chats.messages import Chat, Message, documents, field, list_field, parse_time, text_field
from textcomb.inputs.files.file import File, file_errors
from textcomb.inputs.files.text import TextFile
from textcomb.inputs.source import Rows
from textcomb.inputs.tables.jsons import json_values

_DAY_FILE = re.compile(r"(?:^|/)\d{4}-\d\d-\d\d\.json$")
_NOTICE = re.compile(
    r"(?:channel|group)_\w+|bot_(?:add|remove|enable|disable)|(?:un)?pinned_item|tombstone|reminder_add"
)
_REFERENCE = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}  # all that Slack writes, in the order to undo them


@dataclass(frozen=True)
class Channel:
    folder: str
    days: list[File]
    names: dict[str, str]  # of the export's users and channels, by id


def find_channels(files: list[File]) -> tuple[list[Channel], list[File]]:
    """The channels among some files, and the files that are no part of a Slack export."""
    days, others = defaultdict[str, list[File]](list), defaultdict[str, list[File]](list)
    for file in files:
        if file.suffix == ".json":
            (days if _DAY_FILE.search(file.name) else others)[file.folder].append(file)
    channels, taken, names = [], set[int](), dict[str, dict[str, str]]()
    for folder, found in days.items():
        root = folder.rpartition("/")[0]
        lists = [file for file in others[root] if file.basename in ("users.json", "channels.json")]
        if not _is_day(found[0]):
            continue
        if root not in names:
            names[root] = {text_field(item, "id"): _name(item) for file in lists for item in _values(file)}
        channels.append(Channel(folder or "slack", found, names[root]))
        taken.update(map(id, found + (others[root] if lists else [])))  # the export's other lists
    return channels, [file for file in files if id(file) not in taken]


def rows(channel: Channel) -> Rows:
    chat = Chat(channel.folder, channel.folder.rpartition("/")[2], channel.days[0])
    return documents(_messages(channel, chat), chat)


def _messages(channel: Channel, chat: Chat) -> Iterator[Message]:
    """In order of time, except that replies follow the message that opened their thread."""
    threads: dict[object, list[Message]] = defaultdict(list)
    for file in channel.days:
        for number, entry in enumerate(_values(file), 1):
            if not text_field(entry, "ts"):
                chat.skip_unread(f"{file.basename}, message {number:,}")
            elif _NOTICE.fullmatch(text_field(entry, "subtype")):
                chat.skip_notice()
            else:
                thread, time = text_field(entry, "thread_ts"), parse_time(entry["ts"])
                message = Message(time, _author(entry, channel), _text(entry, channel), thread)
                threads[thread or entry["ts"]].append(message)
    for posts in sorted(threads.values(), key=lambda posts: posts[0].time or datetime.min):
        yield from posts


def _values(file: File) -> Iterator[Any]:
    with file_errors(file.name):
        yield from json_values(TextFile(file))


def _is_day(file: File) -> bool:
    first = next(_values(file), None)
    return field(first, "type") == "message" and bool(text_field(first, "ts"))


def _name(item: Any) -> str:
    shown = text_field(item, "profile", "display_name")
    return shown or text_field(item, "real_name") or text_field(item, "name")


def _author(entry: dict[str, Any], channel: Channel) -> str:
    user = text_field(entry, "user")
    known = channel.names.get(user) if user else None
    return known or _name(entry.get("user_profile")) or text_field(entry, "username") or user or "bot"


def _text(entry: dict[str, Any], channel: Channel) -> str:
    """A bot's words are in its attachments."""
    attached = (
        text_field(item, "text") or text_field(item, "fallback") for item in list_field(entry, "attachments")
    )
    text = text_field(entry, "text") or "\n".join(filter(None, attached))
    text = _REFERENCE.sub(partial(_resolved, channel.names), text)
    for entity, character in _ENTITIES.items():
        text = text.replace(entity, character)
    return text


def _resolved(names: dict[str, str], reference: re.Match[str]) -> str:
    """`<@U1>` is @name, `<#C1|general>` #general, `<!here>` @here, and `<url|label>` its label."""
    target, label = reference.groups()
    if target[0] in "@#":
        return target[0] + (label or names.get(target[1:], target[1:]))
    return label or ("@" + target[1:] if target[0] == "!" else target.removeprefix("mailto:"))
