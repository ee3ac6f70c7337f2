"""The lines and sentences of texts, in one compiled pass. Its hints spare most lines every other test."""

import string
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.strings import utf8
from textcomb_workers.text.cleaning.spans import Spans

_ANY, _BLANKS, _DIGITS = bytes(range(256)), bytes(range(33)), string.digits.encode()
_ALPHABET = string.ascii_letters.encode()

# A line's hints are the pairs of bytes that it has. `_PAIRS` gives each pair's.
DIGIT, INNER_DOT, PATH, AT, COLON, TIME, TAG, FENCE, ANGLE, RULER, NOTICE, SECRET, _LINK, _ENDS, _WIDE = (
    1 << bit for bit in range(15)
)
ANY_SIGN = SECRET - 1 - DIGIT
_PAIRS = np.zeros((256, 256), np.uint16)
for _hint, _firsts, _seconds in (
    (DIGIT, _DIGITS, _ANY),
    (INNER_DOT, b".", _ALPHABET),
    (PATH, _ALPHABET + b":", b"/"),
    (PATH, b"wW", b"."),
    (AT | _LINK, b"@", _ANY),
    (COLON, b":", _ANY),
    (TIME, b":", _DIGITS),
    (TAG, b"[", b"/~^cCiIqQ"),
    (FENCE, b"[", b"cqQ"),
    (TAG | FENCE, b"{", b"cnpq"),
    (TAG | FENCE, b"`", b"`"),
    (TAG, b"!", _ALPHABET + _DIGITS + b"["),
    (TAG, b"]", b"("),
    (TAG, b"_", b"xX"),
    (TAG, b"h", b"123456"),
    (ANGLE, b">", _ANY),
    (RULER, b"-#", b"-"),
    (NOTICE, b"\xc2", b"\xa9"),  # ©
    (NOTICE, b"Cc", b")"),  # (C)
    (NOTICE, b"i", b"P"),  # iPhone
    (SECRET, b"nu", b"f"),  # confidential, poufne
    (SECRET, b"u", b"lw"),  # vertraulich, vertrouwelijk
    (_LINK, b":", b"/"),
    (_ENDS, b".!?:]", _BLANKS),
    (_ENDS, b":", b"*"),  # a label in bold
    (_ENDS, _ANY, b"\n\r"),
    (_WIDE, b"\xe3\xef", b"\x80\xbc"),
):
    _PAIRS[np.ix_(list(_firsts), list(_seconds))] |= _hint

# Letters in small case and digits; 0 for what a sentence's key leaves out. Any byte beyond ASCII is a letter.
LETTERS = np.frombuffer(_ANY.lower(), np.uint8) * np.array([b > 127 or chr(b).isalnum() for b in _ANY])
_WIDE_STOPS = tuple(int.from_bytes(stop.encode()) for stop in "。！？：")
_NEWLINE, _RETURN, _BLANK, _NINE, _COLON, _A, _Z = b"\n\r 9:AZ"
_LONGEST_LABEL = 32  # bytes
_NO_BREAK_SPACE = tuple("\xa0".encode())
_HEAD = 32  # letters
_BASE = np.uint64(257)  # a shift and an addition: each byte's hash waits for the last one's


class Lines(NamedTuple):
    """Those that are not blank, without the white space around them."""

    starts: np.ndarray  # int64
    stops: np.ndarray
    row: np.ndarray  # int32
    hints: np.ndarray  # uint16


class Sentences(NamedTuple):
    """A sentence also ends with its line, at `:` or `]`, and before a label. Each has letters."""

    starts: np.ndarray  # int64
    stops: np.ndarray
    line: np.ndarray  # int32
    letters: np.ndarray  # int32: bytes, without digits
    keys: np.ndarray  # uint64: a hash of the letters, without case, links and addresses
    digits: np.ndarray  # uint64: a hash of the digits; 0 for none
    heads: np.ndarray  # uint64: a hash of the first letters alone


def outline(texts: pa.Array) -> tuple[Lines, Sentences]:
    data, offsets = utf8(texts)
    most = int(offsets[-1]) // 2 + len(texts)  # pages that are never written cost nothing
    lines = Lines(*(np.empty(most, kind) for kind in (np.int64, np.int64, np.int32, np.uint16)))
    kinds = np.int64, np.int64, np.int32, np.int32, np.uint64, np.uint64, np.uint64
    sentences = Sentences(*(np.empty(most, kind) for kind in kinds))
    line_count, count = _outline(data, offsets, lines, sentences)
    return Lines(*(part[:line_count] for part in lines)), Sentences(*(part[:count] for part in sentences))


def spans_of(parts: Lines | Sentences) -> Spans:
    return Spans(parts.starts, parts.stops)


@inline
def _sentence(data: np.ndarray, at: int, stop: int, found: Sentences, count: int) -> tuple[int, int]:
    """Fill in the sentence that starts at a byte, but for its line. Returns its end and its hints."""
    key = head = digits = key_before_word = digits_before_word = np.uint64(0)
    start, letters, hints, in_link = at, 0, 0, False
    while at < stop:
        byte, after = data[np.uint64(at)], data[np.uint64(at + 1)] if at + 1 < stop else np.uint8(_BLANK)
        at, pair = at + 1, _PAIRS[byte, after]
        hints |= pair
        if pair >= _LINK:
            if pair & _LINK:
                key, digits, in_link = key_before_word, digits_before_word, True
            elif pair & _WIDE and at + 1 < stop and (byte << 16 | after << 8 | data[at + 1]) in _WIDE_STOPS:
                at += 2
                break
        # Where a word ends cannot be predicted, so these are conditional moves and no branches.
        in_link &= byte > _BLANK
        letter = np.uint64(0 if in_link else LETTERS[byte])
        key = key * _BASE + letter if letter > _NINE else key
        if pair & DIGIT and letter:
            digits = digits * _BASE + letter
        key_before_word = key if byte <= _BLANK else key_before_word
        digits_before_word = digits if byte <= _BLANK else digits_before_word
        head = key if letters < _HEAD else head
        letters += 1 if letter > _NINE else 0
        if pair & _ENDS:
            break
    end = at
    while data[end - 1] <= _BLANK:
        end -= 1
    found.starts[count], found.stops[count], found.letters[count] = start, end, letters
    found.keys[count], found.heads[count] = (key ^ key >> np.uint64(29)) * GOLDEN_RATIO, head
    found.digits[count] = digits
    return end, hints


@inline
def _label_start(data: np.ndarray, start: int, colon: int) -> int:
    """The last capital word before a colon, as in `Name: Ann Order number:`. 0 if there is none."""
    for at in range(colon, max(start, colon - _LONGEST_LABEL), -1):
        if data[at - 1] == _BLANK and _A <= data[at] <= _Z:
            return at
    return 0


@kernel
def _outline(data: np.ndarray, offsets: np.ndarray, lines: Lines, sentences: Sentences) -> tuple[int, int]:
    line, count = -1, 0
    for row in range(len(offsets) - 1):
        at, stop, opens_line = offsets[row], offsets[row + 1], True
        has_label, next_label = False, 0  # in this line
        while at < stop:
            if data[at] <= _BLANK:
                opens_line |= data[at] == _NEWLINE or data[at] == _RETURN
                at += 1
                continue
            if at + 1 < stop and data[at] == _NO_BREAK_SPACE[0] and data[at + 1] == _NO_BREAK_SPACE[1]:
                at += 2
                continue
            if opens_line:
                line, opens_line, has_label = line + 1, False, False
                lines.starts[line], lines.row[line], lines.hints[line] = at, row, 0
            limit = next_label if next_label > at else stop
            end, hints = _sentence(data, at, limit, sentences, count)
            if data[end - 1] == _COLON:
                if has_label and next_label < at:
                    next_label = _label_start(data, at, end - 1)
                    if next_label:
                        continue  # with only the value before that label
                has_label = True
            at = end
            lines.stops[line], sentences.line[count] = at, line
            lines.hints[line] |= hints
            count += sentences.keys[count] != 0
    return line + 1, count
