"""Splitting delimited text into records, and telling which of it Arrow's parser can be trusted with."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

NO_DELIMITER = "\x1f"  # for a table of one column
_QUOTED = r'"(?>[^"]*+"")*+[^"]*+"'

csv.field_size_limit(2**31 - 1)  # the default is 128 KB; textcomb has its own limit for a row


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
        """Text in which each quote is part of a quoted cell, or is inside an unquoted one."""
        d = re.escape(self.delimiter)
        opening = rf"(?<![^{d}\r\n]){_QUOTED}(?=[{d}\r\n])"
        inside = rf'(?<=[^{d}\r\n])(?<![{d}] )"'
        return re.compile(rf'(?>[^"]*+(?>{opening}|{inside}))*+[^"]*+'.encode())

    def regular_prefix(self, block: bytes) -> int:
        """How many bytes of a block of lines are whole records that any CSV parser reads alike."""
        end = len(block)
        while self.quoted and block.find(b'"', 0, end) >= 0:
            match = self._well_formed.match(block, 0, end)
            assert match  # it may be empty
            if match.end() == end:
                break
            end = block.rfind(b"\n", 0, match.end()) + 1
            # Stepping back, line by line, through one long record would be quadratic.
            if end < len(block) // 2 or block.count(b'"', 0, end) % 2:
                return 0
        return end

    def records(self, text: str, more: bool) -> Iterator[tuple[list[str], int]]:
        """Each record of some whole lines, and where it ends. A blank line has no cells.

        With `more` to come, stops before a record whose quotes are still open.
        """
        lines = io.StringIO(text, newline="").readlines()
        starts = [0, *accumulate(map(len, lines))]
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        spaced_quote = self.quoted and not self.padded and f'{self.delimiter} "' in text
        reader = csv.reader(
            lines, delimiter=self.delimiter, quoting=quoting, skipinitialspace=self.padded, strict=True
        )
        while (first := reader.line_num) < len(lines):
            try:
                row = next(reader)
            except csv.Error as error:
                if more and "end of data" in str(error):
                    return
                if reader.line_num > first + 1:
                    raise UnclosedQuote(starts[first]) from None
                row = self._split_typed_line(lines[first], starts[first])
            if spaced_quote and reader.line_num == first + 1 and any(cell[:2] == ' "' for cell in row):
                row = self._split_typed_line(lines[first], starts[first])
            yield row, starts[reader.line_num]

    def _split_typed_line(self, line: str, position: int) -> list[str]:
        """People type `"Great" service` and `1, "a, b"`. Only quotes around a whole cell are markup."""
        d = re.escape(self.delimiter)
        cells = re.findall(rf"(?: *+({_QUOTED}) *+|([^{d}]*+)){d}", line.rstrip("\r\n") + self.delimiter)
        if self.delimiter != "\t" and any(bare[:1] == '"' and bare.count('"') % 2 for _, bare in cells):
            raise UnclosedQuote(position)
        return [quoted[1:-1].replace('""', '"') if quoted else bare for quoted, bare in cells]
