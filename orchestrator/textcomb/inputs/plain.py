"""Plain text: a document for each line, paragraph, file or so many words."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from textcomb.inputs import limits
from textcomb.inputs.decoding import line_blocks, unix_lines, whole_text
from textcomb.inputs.files import File
from textcomb.inputs.notes import Notes
from textcomb.inputs.source import TEXT


def line_tables(chunks: Iterable[bytes], name: str, notes: Notes) -> Iterator[pa.Table]:
    first = 1
    for block in line_blocks(chunks, name):
        lines = unix_lines(block.decode()).split("\n")[:-1]
        numbers = [number for number, line in enumerate(lines, first) if line and not line.isspace()]
        texts = lines if len(numbers) == len(lines) else [lines[number - first] for number in numbers]
        notes.count("Blank lines skipped", len(lines) - len(texts))
        first += len(lines)
        yield pa.table({"text": pa.array(texts, TEXT), "line": pa.array(numbers, pa.int64())})


def file_rows(chunks: Iterable[bytes], file: File, per: str | int) -> Iterator[dict[str, Any]]:
    limit = limits.DOCUMENT_BYTES if per == "file" else limits.WHOLE_FILE_BYTES
    text = unix_lines(whole_text(chunks, file.name, limit)).strip("\n")
    if per == "file":
        yield {"id": file.name, "text": text}
        return
    if isinstance(per, int):
        pieces = re.findall(rf"(?:\S++\s*+){{1,{min(per, limits.DOCUMENT_BYTES)}}}+", text)
    else:
        pieces = re.split(r"\n(?:[^\S\n]*+\n)+", text)
    for number, piece in enumerate(filter(None, map(str.strip, pieces)), 1):
        yield {"id": f"{file.name}#{number}", "text": piece}
