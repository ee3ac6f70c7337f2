"""Mail: a message in a file (eml, emlx, Maildir), or many in an mbox.

The `email` package parses each message under its older policy, which leaves headers as strings and is several
times as fast as the newer one.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import Header, decode_header
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime
from itertools import chain

from textcomb.inputs import limits
from textcomb.inputs.files.file import PLAIN, File
from textcomb.inputs.files.text import decode_piece, unix_lines
from textcomb.inputs.source import Row, Rows
from textcomb_workers.errors import InputError

# A body's line may start with "From " too, but no header follows it.
_SEPARATOR = re.compile(rb"\nFrom (?:[^\n]*\d:\d\d[^\n]*|\S* ?\r?)\n(?=[\w-]+:)")
_LONGEST_SEPARATOR = 1000
_ESCAPED_FROM = re.compile(rb"\n>(>*From )")
_HEADERS = re.compile(rb"(?:\d+ *\r?\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)++")
_BYTE_COUNT = re.compile(rb"(\d+) *\r?\n")  # Apple Mail's emlx: the count, the message, then its flags
_WRITTEN_BY_PROGRAMS = {b"message-id", b"mime-version", b"received", b"content-type"}


def recognises(head: bytes, suffix: str) -> bool:
    opening = _with_line_feeds(head[: 64 << 10]).removeprefix(codecs.BOM_UTF8).lstrip()
    if _SEPARATOR.match(b"\n" + opening):
        return True
    if not (block := _HEADERS.match(opening)):
        return False
    names = {line.partition(b":")[0] for line in block[0].lower().splitlines()}
    # A text file may begin with a pasted message, and go on with other things.
    telling = _WRITTEN_BY_PROGRAMS if suffix in PLAIN else {b"subject", b"date", *_WRITTEN_BY_PROGRAMS}
    return suffix in (".eml", ".emlx") or (b"from" in names and bool(names & telling))


def rows(file: File, chunks: Iterable[bytes]) -> Rows:
    file.text_columns = ("subject", "body")
    for number, raw in enumerate(_split(chunks, file.name)):
        if number:
            file.refuse_per("a message of a mailbox", but=("message",))
            yield _row(f"{file.name}#{number}", _ESCAPED_FROM.sub(rb"\n\1", raw), file)
        elif raw := raw.lstrip():  # no separator comes before it: the file is one message
            file.refuse_per("a message", but=("message", "file"))
            count = _BYTE_COUNT.match(raw)
            yield _row(file.name, raw[count.end() :][: int(count[1])] if count else raw, file)


def _split(chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """What lies before, between and after the separators. `mailbox` cannot read from a zip or a pipe."""
    chunks = map(_with_line_feeds, chunks)
    first = b"\n" + next(chunks, b"").removeprefix(codecs.BOM_UTF8).lstrip()
    is_mbox, pending = bool(_SEPARATOR.match(first)), bytearray()
    for chunk in chain([first], chunks):
        searched = max(len(pending) - _LONGEST_SEPARATOR, 0)
        pending += chunk
        start = 0
        separators = [found.span() for found in _SEPARATOR.finditer(pending, searched)] if is_mbox else []
        for begin, end in separators:
            yield bytes(pending[start:begin])
            start = end
        del pending[:start]
        if len(pending) > limits.WHOLE_FILE_BYTES:
            raise InputError(f"A message in {name} is over 1 GB, the limit. Remove its attachments.")
    yield bytes(pending)


def _with_line_feeds(chunk: bytes) -> bytes:
    """Old Macs end lines with a carriage return alone."""
    return chunk if b"\n" in chunk else chunk.replace(b"\r", b"\n")


def _row(identity: str, raw: bytes, file: File) -> Row:
    message = message_from_bytes(raw)
    sender = _header(message, "from", file)
    return {
        "id": identity,
        "subject": _header(message, "subject", file),
        "body": _body(message, file),
        "time": _time(message),
        "author": sender and (parseaddr(sender.replace(",", " "))[1] or sender),
        "to": _header(message, "to", file),
        "labels": _header(message, "x-gmail-labels", file),
    }


def _header(message: Message, name: str, file: File) -> str | None:
    value: str | Header | None = message[name]
    if value is None:
        return None
    if isinstance(value, Header):  # it has raw bytes outside ASCII
        value = decode_piece(decode_header(value)[0][0], None, file)
    with suppress(HeaderParseError):
        value = "".join(
            part if isinstance(part, str) else decode_piece(part, charset or "raw-unicode-escape", file)
            for part, charset in decode_header(" ".join(value.split()))
        )
    return " ".join(value.split())


def _time(message: Message) -> datetime | None:
    """As the writer's clock showed it."""
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(str(message["date"])).replace(tzinfo=None)
    return None


def _body(part: Message, file: File) -> str:
    """Every inline text, in order. Of alternatives, the plain one unless it is blank."""
    kind = part.get_content_type()
    payload = part.get_payload() if part.is_multipart() else []
    children = [child for child in payload if isinstance(child, Message)]
    if kind == "multipart/alternative":
        children.sort(key=lambda child: child.get_content_type() != "text/plain")
        return next(filter(None, (_body(child, file) for child in children)), "")
    if children and (kind == "message/rfc822" or kind.startswith("multipart/")):
        return "\n\n".join(filter(None, (_body(child, file) for child in children)))
    is_text = kind in ("text/plain", "text/html") or kind.startswith("multipart/")  # that lost its boundary
    content = part.get_payload(decode=True) if is_text and not _is_attached(part) else None
    if not isinstance(content, bytes):
        file.notes.count("Mail attachments skipped", first=file.name)
        return ""
    return unix_lines(decode_piece(content, part.get_content_charset(), file)).strip()


def _is_attached(part: Message) -> bool:
    return part.get_content_disposition() == "attachment" or bool(part.get_filename())
