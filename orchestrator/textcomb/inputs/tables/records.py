"""The grammar of CSV records, as RFC 4180 has it and as people bend it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

NO_DELIMITER = "\x1f"  # for a table of one column
_QUOTED = r'"(?>[^"]*+"")*+[^"]*+"'
_OPEN_TO_THE_END = re.compile(r' *"(?>[^"]*+"")*+[^"]*+\Z')


class UnclosedQuote(Exception):
    def __init__(self, position: int) -> None:
        self.position = position


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool = True  # whether quotes mean anything
    padded: bool = False  # whether a space follows each delimiter

    @cached_property
    def _well_formed(self) -> re.Pattern[bytes]:
        d = re.escape(self.delimiter)
        opening = rf"(?<![^{d}\r\n]){_QUOTED}(?=[{d}\r\n])"
        inside = rf'(?<=[^{d}\r\n])(?<![{d}] )"'
        return re.compile(rf'(?>[^"]*+(?>{opening}|{inside}))*+[^"]*+'.encode())

    @cached_property
    def _field(self) -> re.Pattern[str]:
        d = re.escape(self.delimiter)
        quoted = _QUOTED if self.quoted else "(?!)"
        return re.compile(rf"(?: *+({quoted}) *+|([^{d}\r\n]*+))({d}|\r\n?|\n)")

    def regular_prefix(self, block: bytes) -> int:
        """How many bytes of a block of lines are whole records that any CSV parser reads alike."""
        end = len(block)
        while self.quoted and block.find(b'"', 0, end) >= 0:
            match = self._well_formed.match(block, 0, end)
            assert match  # it may be empty
            if match.end() == end:
                break
            end = block.rfind(b"\n", 0, match.end()) + 1
            if end < len(block) // 2:  # stepping back through one long record would be quadratic
                return 0
            if block.count(b'"', 0, end) % 2:
                return 0
        return end

    def records(self, text: str, more: bool) -> Iterator[tuple[list[str], int]]:
        """Each record of some whole lines, and where it ends. A blank line has no cells.

        With `more` to come, stops before a record whose quotes are still open.
        """
        row: list[str] = []
        for match in self._field.finditer(text):
            quoted, bare, end = match.groups()
            if quoted:
                row.append(quoted[1:-1].replace('""', '"'))
            else:
                if self.quoted and bare.lstrip(" ").startswith('"'):
                    if more and _OPEN_TO_THE_END.match(text, match.start()):
                        return
                    if bare.startswith('"') and bare.count('"') % 2 and self.delimiter != "\t":
                        raise UnclosedQuote(match.start())
                if bare or row or end == self.delimiter:
                    row.append(bare.removeprefix(" ") if self.padded and row else bare)
            if end != self.delimiter:
                yield row, match.end()
                row = []
