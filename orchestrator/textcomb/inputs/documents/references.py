"""Bibliographic records: RIS, MEDLINE, Web of Science's and EndNote's tagged text, and BibTeX.

The four tagged formats differ only in how a tag is written and what it is called, so one loop reads them all.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from textcomb.inputs.files.text import TextFile
from textcomb.inputs.source import Row, Rows
from textcomb_workers.errors import InputError

Record = dict[str, list[str]]  # the values of each tag

_TEXTS = ("title", "abstract")
_COLUMNS = ("id", *_TEXTS, "authors", "year", "journal", "keywords", "doi")


@dataclass(frozen=True)
class _Format:
    opening: re.Pattern[str]  # found among a file's first lines
    line: re.Pattern[str]  # a tag and its value; any other line continues the value before it
    first_tag: str
    tags: tuple[str, ...]  # for each of _COLUMNS, the tags that may hold it, best first
    listed: tuple[str, ...] = ()  # the tags whose further lines are further values


_TAGGED = (
    _Format(
        re.compile(r"^TY {1,2}- ?\w* *\n[A-Z][A-Z0-9] {1,2}-", re.MULTILINE),
        re.compile(r"([A-Z][A-Z0-9])(?:\s\s[-–]|\s-(?:\s|$))(.*)"),
        "TY",
        ("AN ID", "TI T1 CT BT", "AB N2", "AU A1", "PY Y1 DA", "JF T2 JO JA J2", "KW", "DO"),
        ("KW",),
    ),
    _Format(
        re.compile(r"^PMID- ?\d+ *\n[A-Z ]{4}- ", re.MULTILINE),
        re.compile(r"(?=.{4}-)([A-Z]{2,4}) *-(.*)"),
        "PMID",
        ("PMID", "TI BTI TT", "AB OAB", "FAU AU CN", "DP", "JT TA", "OT MH", "AID LID"),
    ),
    _Format(
        re.compile(r"(?:\A|^VR 1\.0 *\n)PT [A-Z] *\n[A-Z][A-Z0-9] ", re.MULTILINE),
        re.compile(r"([A-Z][A-Z0-9])(?: |$)(.*)"),
        "PT",
        ("UT", "TI", "AB", "AF AU", "PY", "SO", "DE ID", "DI"),
        ("AF", "AU"),
    ),
    _Format(
        re.compile(r"\A%0 \w.*\n%\S "),
        re.compile(r"%(\S) (.*)"),
        "0",
        ("M", "T", "X", "A", "D", "J B", "K", "R"),
        ("K",),
    ),
)
_BIBTEX_TAGS = (
    *("@key", "title", "abstract", "author editor", "year date", "journal journaltitle booktitle"),
    *("author_keywords keywords", "doi"),
)
_BIBTEX_ENTRY = re.compile(r"^\s*@\w+\s*[{(][^\n,{}]*,\s*[\w-]+\s*=", re.MULTILINE)


def rows(text: TextFile) -> Rows | None:
    """None unless the file is in one of the formats."""
    opening = "\n".join(text.first_lines)
    for form in _TAGGED:
        if form.first_tag in opening and form.opening.search(opening):
            return _rows(text, _tagged_records(text, form), form.tags)
    if text.file.suffix in (".bib", ".bibtex") or (
        opening.lstrip().startswith(("@", "%", "Scopus")) and _BIBTEX_ENTRY.search(opening)
    ):
        return _rows(text, _bibtex_records(text), _BIBTEX_TAGS)
    return None


def _rows(text: TextFile, records: Iterator[Record], tags: tuple[str, ...]) -> Rows:
    text.file.refuse_per("a reference")
    text.file.text_columns = _TEXTS
    choices = {column: names.split() for column, names in zip(_COLUMNS, tags, strict=True)}
    for number, record in enumerate(records, 1):
        row: Row = {}
        for column, names in choices.items():
            values = next((record[name] for name in names if any(record.get(name, ()))), [])
            separator = " " if column in _TEXTS else "; "
            row[column] = separator.join(filter(None, values)) or None
        year, doi = re.search(r"\d{4}", row["year"] or ""), re.search(r"10\.\d+/\S+", row["doi"] or "")
        yield row | {
            "id": row["id"] or f"{text.name}#{number}",
            "year": year and int(year[0]),
            "doi": doi and doi[0],
        }


def _tagged_records(text: TextFile, form: _Format) -> Iterator[Record]:
    record: Record | None = None
    tag = ""
    for line in chain.from_iterable(text.line_lists()):
        line = line.lstrip("\ufeff")  # from files that were joined
        if tagged := form.line.match(line):
            tag = tagged[1]
            if tag in (form.first_tag, "ER"):  # the end of a record, which not every format marks
                if record:
                    yield record
                record = None if tag == "ER" else defaultdict(list)
            if record is not None:
                record[tag].append(tagged[2].strip())
        elif record and tag in form.listed:
            record[tag].append(line.strip())
        elif record:
            record[tag][-1] = f"{record[tag][-1]} {line.strip()}".strip()
    if record:
        yield record


def _bibtex_records(text: TextFile) -> Iterator[Record]:
    import bibtexparser
    from bibtexparser.model import Entry, ParsingFailedBlock
    from pylatexenc.latex2text import LatexNodes2Text

    for library in ("bibtexparser", "pylatexenc"):  # their warnings would go to the terminal
        logging.getLogger(library).setLevel(logging.CRITICAL)
    latex = LatexNodes2Text()
    wanted = set(" ".join(_BIBTEX_TAGS).split())

    def plain(value: str) -> str:
        if "\\" in value:  # databases leave %, & and a lone $ unescaped
            special = "%&$" if value.count("$") % 2 else "%&"
            with suppress(Exception):  # pylatexenc fails in many ways on a command that lacks its arguments
                value = latex.latex_to_text(re.sub(rf"(?<!\\)([{special}])", r"\\\1", value))
        return " ".join(value.replace("{", "").replace("}", "").split())

    for block in bibtexparser.parse_string(text.whole()).blocks:
        # An entry with a repeated key or field counts as failed, but is whole, and still in its quotes.
        entry = block.ignore_error_block if isinstance(block, ParsingFailedBlock) else block
        if isinstance(entry, Entry):
            fields = {field.key.lower(): str(field.value) for field in entry.fields}
            quotes = "" if entry is block else '"'
            record = {name: [plain(fields[name].strip(quotes))] for name in wanted & fields.keys()}
            people = {name: record[name][0].split(" and ") for name in ("author", "editor") if name in record}
            yield record | people | {"@key": [entry.key]}
        elif entry is None:
            where = f"line {(block.start_line or 0) + 1:,} of {text.name}"
            if not text.options.lenient:
                raise InputError(
                    f"The entry on {where} is not valid BibTeX. Give it a key and close its braces, or add "
                    "--lenient to skip it."
                )
            text.notes.count("Entries that are not valid BibTeX skipped", first=where)
