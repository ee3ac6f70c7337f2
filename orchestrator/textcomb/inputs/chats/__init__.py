"""Chat exports, recognised by their content. Parsers give messages, which become documents."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa

from textcomb.inputs.chats import discord, irc, slack, telegram, whatsapp
from textcomb.inputs.chats.documents import Chat, Message, Row, documents
from textcomb.inputs.chats.slack import find_slack
from textcomb.inputs.decoding import line_blocks, unix_lines
from textcomb.inputs.notes import Notes
from textcomb.inputs.source import ReadOptions

__all__ = ["export_rows", "find_slack", "log_rows", "recognise", "slack_rows", "table_rows"]

LogParser = Callable[[Iterable[list[str]], Chat], Iterator[Message]]  # takes blocks of lines

_SAMPLE_BYTES = 16 << 10
_SAMPLE_LINES = 60


def recognise(head: bytes) -> LogParser | None:
    """The parser of a text file that starts so, if it is a chat log."""
    sample = unix_lines(head[:_SAMPLE_BYTES].decode(errors="ignore")).split("\n")
    lines = [line for line in sample if line.strip()][:_SAMPLE_LINES]
    return next((kind.messages for kind in (irc, whatsapp) if lines and kind.is_log(lines)), None)


def log_rows(
    parse: LogParser, chunks: Iterable[bytes], name: str, options: ReadOptions, notes: Notes
) -> Iterator[Row]:
    chat = Chat(name, name, notes)
    blocks = (unix_lines(block.decode()).split("\n")[:-1] for block in line_blocks(chunks, name))
    return documents(parse(blocks, chat), chat, options)


def export_rows(
    export: dict[str, Any], name: str, options: ReadOptions, notes: Notes
) -> Iterator[Row] | None:
    """The rows of a JSON object, if it is Telegram's or DiscordChatExporter's."""
    for kind in (discord, telegram):
        if found := kind.chats(export, name, notes):
            return (row for chat, messages in found for row in documents(messages, chat, options))
    return None


def table_rows(
    tables: Iterator[pa.Table], header: list[str], name: str, options: ReadOptions, notes: Notes
) -> Iterator[pa.Table | Row]:
    """The tables as they are, unless they are Discord's and the user chose none of their columns."""
    if not discord.is_header(header) or options.text_columns or options.id_column:
        return tables
    chat = Chat(name, name, notes)
    return documents(discord.table_messages(tables, chat), chat, options)


def slack_rows(channel: slack.Channel, options: ReadOptions, notes: Notes) -> Iterator[Row]:
    chat = Chat(channel.folder, channel.folder.rpartition("/")[2], notes)
    return documents(slack.messages(channel, chat), chat, options)
