"""Tell the files that people sent in a chat, and an export's other files, from the chat itself."""

import re
from contextlib import closing, suppress
from dataclasses import replace

from textcomb.inputs.chats import whatsapp
from textcomb.inputs.files.file import File, file_errors
from textcomb.inputs.files.text import TextFile
from textcomb.inputs.notes import Notes
from textcomb_workers.errors import InputError

SKIPPED = "Attachments and other files of chat exports skipped (name one to read it)"

# The paths that each program gives its chats. The group that matches is the folder which the export fills.
_EXPORT_PATH = re.compile(
    r"(.*/|)(?:_?chat\.txt|[^/]*whatsapp[^/]*\.txt|result\.json)"  # WhatsApp, Telegram
    r"|(.*/|)messages/.*/message_\d+\.json|(.*/|)message_\d+\.json"  # Messenger
    r"|(.*/|)data/(?:js/)?tweets?[^.]*\.js",  # Twitter
    re.IGNORECASE,
)
_DISCORD_MEDIA = re.compile(r"\.(?:json|csv)_Files/")
_EXPORT_CONTENT = re.compile(
    rb'"sender_?[nN]ame"\s*:|"type":\s*"(?:message|service)",\s*"date|"guild"\s*:\s*\{'
    rb'|\A"?AuthorID"?,|\A(?:window\.YTD|Grailbird\.data)\.tweet'
)
_MOST_FILES_OPENED = 100  # in search of a chat that was renamed


def without_attachments(files: list[File]) -> list[File]:
    """Only files found in a folder or a zip are left out, and never a chat."""
    if len(files) < 2 or not any(file.found for file in files):
        return files
    roots, renamed = set[str](), list[tuple[str, bytes]]()
    for file in files:
        if path := _EXPORT_PATH.fullmatch(file.name):
            root = path[path.lastindex or 0]
            if root not in roots and _chat_head(file):
                roots.add(root)
        elif len(files) <= _MOST_FILES_OPENED and (head := _chat_head(file)):
            renamed.append((file.prefix, head))
    inside = tuple(roots)
    kept = []
    for file in files:
        # An extension tells a file's name from an ordinary word.
        mentioned = file.suffix and any(
            file.name.startswith(folder) and file.basename.encode() in head for folder, head in renamed
        )
        beside = file.name.startswith(inside) or _DISCORD_MEDIA.search(file.name) or mentioned
        if file.found and beside and not _chat_head(file):
            file.notes.count(SKIPPED, first=file.name)
        else:
            kept.append(file)
    return kept


def _chat_head(file: File) -> bytes:
    """The start of the file if it is an exported chat, or else nothing."""
    if file.suffix in (".txt", ".json", ".js", ".csv"):
        with suppress(InputError), file_errors(file.name), closing(file.raw_chunks()) as chunks:
            text = TextFile(replace(file, notes=Notes()), chunks)
            if file.suffix == ".txt":
                return text.head if whatsapp.recognises(text.first_lines) else b""
            return text.head if _EXPORT_CONTENT.search(text.head) else b""
    return b""
