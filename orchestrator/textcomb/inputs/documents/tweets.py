"""Twitter's (X's) archive. Each of its data files is JSON after a JavaScript assignment."""

import html
import re
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

from textcomb.inputs.chats.messages import Chat, Message, documents, field, list_field, parse_time, text_field
from textcomb.inputs.files.text import TextFile
from textcomb.inputs.source import Row, Rows, as_row
from textcomb.inputs.tables.jsons import parse_whole

ASSIGNMENT = re.compile(rb"\s*(?:window\.YTD\.[\w.]+|Grailbird\.data\.\w+)\s*=")


def rows(text: TextFile) -> Rows:
    for number, item in enumerate(parse_whole(text.whole().partition("=")[2], text.name), 1):
        if isinstance(item, dict) and len(item) == 1:  # such as {"tweet": {...}}
            (item,) = item.values()
        if messages := list_field(item, "messages"):
            chat = Chat(f"{text.name}/{number}", text_field(item, "conversationId"), text.file)
            sent = filter(None, (field(message, "messageCreate") for message in reversed(messages)))
            yield from documents(map(_direct_message, sent), chat)
        else:
            text.file.refuse_per("a tweet", but=("message",))
            if text_field(item, "full_text") or text_field(item, "id_str"):
                yield _tweet(item)
            else:
                yield as_row(item)


def _tweet(tweet: dict[str, Any]) -> Row:
    words = html.unescape(text_field(tweet, "full_text") or text_field(tweet, "text"))
    counts = {"likes": str(tweet.get("favorite_count")), "retweets": str(tweet.get("retweet_count"))}
    return {
        "id": tweet.get("id_str") or tweet.get("id"),
        "text": words,
        "time": _time(text_field(tweet, "created_at")),
        "language": tweet.get("lang"),
        "reply_to": tweet.get("in_reply_to_screen_name"),
        "is_retweet": words.startswith("RT @"),
    } | {name: int(count) if count.isdecimal() else None for name, count in counts.items()}


def _time(stamp: str) -> datetime | None:
    """`Wed Oct 10 20:19:24 +0000 2018`, or `2013-01-31 20:19:24 +0000` in the oldest archives."""
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(stamp).replace(tzinfo=None)
    return parse_time(stamp[:19])


def _direct_message(sent: Any) -> Message:
    words = html.unescape(text_field(sent, "text"))
    return Message(parse_time(field(sent, "createdAt")), text_field(sent, "senderId"), words)
