"""Slack's export, zipped or not: a folder for each channel, and a JSON file for each day."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from textcomb.inputs.chats.attachments import SKIPPED
from textcomb.inputs.chats.messages import Chat, Message, documents, field, list_field, parse_time, text_field
from textcomb.inputs.files.file import File, file_errors
from textcomb.inputs.files.text import TextFile
from textcomb.inputs.source import Rows
from textcomb.inputs.tables.jsons import json_values

_DAY_FILE = re.compile(r"(?:^|/)\d{4}-\d\d-\d\d\.json$")
_NOTICE = re.compile(
    r"(?:channel|group)_\w+|bot_(?:add|remove|enable|disable)|(?:un)?pinned_item|tombstone|reminder_add"
    r"|huddle_thread|sh_room_\w+|message_(?:changed|deleted)|joiner_notification\w*"
)
_REFERENCE = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}  # all that Slack writes, in the order to undo them
_NO_SUMMARY = "This content can't be displayed."
_LISTS = ("users.json", "org_users.json", "channels.json", "groups.json")  # of names, by id
_MARKS = {"user": "@", "usergroup": "@", "channel": "#", "broadcast": "!"}  # that start a reference


@dataclass(frozen=True)
class Channel:
    folder: str
    days: list[File]
    names: dict[str, str]  # of the export's users and channels, by id


def find_channels(files: list[File]) -> tuple[list[Channel], list[File]]:
    """The channels among some files, and the files that are no part of a Slack export."""
    days = defaultdict[str, list[File]](list)
    for file in files:
        if _DAY_FILE.search(file.name):
            days[file.folder].append(file)
    folders = [folder for folder in days if _has_messages(days[folder])]
    # Enterprise Grid has lists for each workspace, and above them for the whole organisation.
    lists = [
        file
        for file in files
        if file.basename in _LISTS and any(folder.startswith(file.prefix) for folder in folders)
    ]
    names = {text_field(item, "id"): _name(item) for file in lists for item in _values(file)}
    roots = tuple(file.prefix for file in lists)
    taken, others = {id(file) for folder in folders for file in days[folder]}, []
    for file in files:
        own_list = file.suffix == ".json" and file.prefix in roots
        if id(file) in taken or own_list or (file.name.startswith(roots) and _DAY_FILE.search(file.name)):
            continue
        if file.found and file.name.startswith(roots):
            file.notes.count(SKIPPED, first=file.name)
        else:
            others.append(file)
    return [Channel(folder or "slack", days[folder], names) for folder in folders], others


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


def _has_messages(days: list[File]) -> bool:
    first = next((entry for file in days for entry in _values(file)), None)
    return field(first, "type") == "message" and bool(text_field(first, "ts"))


def _name(item: Any) -> str:
    shown = text_field(item, "profile", "display_name")
    real = text_field(item, "real_name") or text_field(item, "profile", "real_name")
    return shown or real or text_field(item, "name")


def _author(entry: dict[str, Any], channel: Channel) -> str:
    user = text_field(entry, "user")
    known = channel.names.get(user) if user else None
    bot = text_field(entry, "username") or text_field(entry, "bot_profile", "name")
    return known or _name(entry.get("user_profile")) or bot or user or "bot"


def _text(entry: dict[str, Any], channel: Channel) -> str:
    """A person's blocks only repeat the text. An app's hold its words, and the text is a summary at most."""
    text, blocks = text_field(entry, "text"), list_field(entry, "blocks")
    if not text or any(field(block, "type") != "rich_text" for block in blocks):
        shown = _block_text(blocks)
        text = shown if text in shown or text == _NO_SUMMARY else f"{text}\n{shown}".strip()
    text = text or "\n".join(filter(None, map(_attachment_text, list_field(entry, "attachments"))))
    text = _REFERENCE.sub(partial(_resolved, channel.names), text)
    for entity, character in _ENTITIES.items():
        text = text.replace(entity, character)
    return text


def _attachment_text(attachment: Any) -> str:
    texts = [text_field(attachment, key) for key in ("title", "text")]
    texts += [
        text_field(item, key) for item in list_field(attachment, "fields") for key in ("title", "value")
    ]
    texts.append(_block_text(list_field(attachment, "blocks")))
    return "\n".join(filter(None, texts)) or text_field(attachment, "fallback")


def _block_text(block: Any, joiner: str = "\n") -> str:
    """In the markup of a message's `text`. Buttons and menus are left out."""
    if isinstance(block, list):
        return joiner.join(filter(None, map(_block_text, block)))
    kind = text_field(block, "type")
    if kind in _MARKS:
        return f"<{_MARKS[kind]}{text_field(block, f'{kind}_id') or text_field(block, 'range')}>"
    if kind == "emoji":
        return f":{text_field(block, 'name')}:"
    if kind in ("text", "link"):
        return html.escape(text_field(block, "text") or text_field(block, "url"), quote=False)
    if not kind or kind in ("actions", "button"):
        return ""
    inline = kind in ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
    inner = [block.get("text"), *list_field(block, "fields"), *list_field(block, "elements")]
    return text_field(block, "text") or _block_text(inner, "" if inline else "\n")


def _resolved(names: dict[str, str], reference: re.Match[str]) -> str:
    """`<@U1>` is @name, `<#C1|general>` #general, `<!here>` @here, and `<url|label>` its label."""
    target, label = reference.groups()
    if target[0] in "@#":
        return target[0] + (label or names.get(target[1:], target[1:]))
    return label or ("@" + target[1:] if target[0] == "!" else target.removeprefix("mailto:"))
