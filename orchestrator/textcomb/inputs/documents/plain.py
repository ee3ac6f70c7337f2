"""Plain text: a document for each line, paragraph, file or so many words."""

import re

import pyarrow as pa

from textcomb.inputs import limits
from textcomb.inputs.documents import structure
from textcomb.inputs.files.text import TextFile, unix_lines
from textcomb.inputs.source import TEXT, Rows


def rows(text: TextFile, alone: bool) -> Rows:
    per = text.options.words or text.options.per
    if not isinstance(per, int) and per not in ("file", "paragraph", "line"):
        if alone:
            text.file.refuse_per("a file, paragraph or line of plain text")
            structure.check(text)
        per = "line" if alone else "file"
        text.notes.say(f"Each {per} of plain text is a document (--per sets another unit).")
    if per == "line":
        yield from _line_tables(text)
    elif per == "file":
        yield {"id": text.name, "text": unix_lines(text.whole(limits.DOCUMENT_BYTES)).strip("\n")}
    else:
        content = unix_lines(text.whole())
        if isinstance(per, int):
            pieces = re.findall(rf"(?:\S++\s*+){{1,{min(per, limits.DOCUMENT_BYTES)}}}+", content)
        else:
            pieces = re.split(r"\n(?:[^\S\n]*+\n)+", content)
        for number, piece in enumerate(filter(None, map(str.strip, pieces)), 1):
            yield {"id": f"{text.name}#{number}", "text": piece}


def _line_tables(text: TextFile) -> Rows:
    first = 1
    for lines in text.line_lists():
        numbers = [number for number, line in enumerate(lines, first) if line and not line.isspace()]
        texts = lines if len(numbers) == len(lines) else [lines[number - first] for number in numbers]
        text.notes.count("Blank lines skipped", len(lines) - len(texts))
        first += len(lines)
        yield pa.table({"text": pa.array(texts, TEXT), "line": pa.array(numbers, pa.int64())})
