"""Say what a file looks like when it has a structure that no reader knows, before it is cut into lines."""

import re

from textcomb.inputs.files.text import TextFile
from textcomb_workers.errors import InputError

_MOST = 0.6  # the share of a file's first lines that shows its kind
_FEWEST_LINES = 4

# The lines of these are never documents. They are known by how they begin...
_OPENINGS = {
    "XML": r"<\?xml|<[\w:]+(?: [^<>]*)?>\n\s*<[\w:]",
    "a web page": r"(?i)<!doctype html|<html",
    "RTF": r"\{\\rtf",
    "PDF": r"%PDF-",
    "a calendar or an address book": r"BEGIN:V[A-Z]+\n",
    "subtitles": r"WEBVTT|\d+ *\n[\d:,.]+ --> ",
    "an SQL dump": r"(?:(?:--|/\*|SET |PRAGMA |BEGIN).*\n)*(?:INSERT INTO|CREATE TABLE|DROP TABLE) ",
    "LaTeX": r"(?:%.*\n)*\\documentclass",
    "data in JavaScript": r"(?:(?:var|let|const|export) [\w ]+=|[\w.$]+ ?[=(])\s*(?:\[\s*\{|[\[{]\s*[\n\"])",
    "Discord's plain-text export": r"={20,}\nGuild: ",
    "Scopus's plain-text export": r"Scopus\nEXPORT DATE",
    "a list of citations": r"1[.:] [^\n]+\. \d{4}[^\n;]*;\d+[(:]",
    "YAML": r"(?:---\n)?(?:[\w-]+:\n)?(?P<indent> *)- [\w-]+: .*\n(?P=indent)  [\w-]+:",
}
# ...or by most of their lines.
_LINES = {
    "records of tagged fields": r"(?:[A-Z][A-Z0-9]{1,3} *- |%[A-Z0-9] |(?:RT|SR|A1|T1|YR|AB|JF|K1|VO|SP) )"
}
# The lines of these may be what the user wants.
_POSSIBLE_LINES = {
    "a log or a chat, with a time on each line": r".{0,30}?\d\d?[:.]\d\d\b",
    "named fields or a transcript": r"\s*\w[\w .-]{0,24}(?::(?:\s|$)|=| = )",
    "a table with uneven rows (--delimiter reads it as one)": r"(?:[^\t|]*[\t|]){2}|(?:[^,;]*[,;](?! )){2}",
}


def check(text: TextFile) -> None:
    """Refuse a file whose lines are no documents, and point out one whose lines may not be."""
    lines = text.first_lines
    opening = "\n".join(lines).lstrip()
    kind = next((kind for kind, start in _OPENINGS.items() if re.match(start, opening)), None)
    if kind := kind or _kind_of_most(lines, _LINES):
        raise InputError(
            f"{text.name} looks like {kind}, which textcomb does not read. Export it as CSV or JSON, or add "
            "--per line to make each of its lines a document."
        )
    if kind := _kind_of_most(lines, _POSSIBLE_LINES):
        text.notes.say(f"{text.name} looks like {kind}, but in no format that textcomb knows.")


def _kind_of_most(lines: list[str], kinds: dict[str, str]) -> str | None:
    needed = max(_MOST * len(lines), _FEWEST_LINES)
    return next((k for k in kinds if sum(bool(re.match(kinds[k], line)) for line in lines) >= needed), None)
