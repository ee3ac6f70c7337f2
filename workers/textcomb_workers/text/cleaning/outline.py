"""The lines and the sentences of texts. A line's hints spare most lines every other test."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.edit_distance import popcount
from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.strings import utf8
from textcomb_workers.text.cleaning.spans import Spans
from textcomb_workers.text.windows import WIDTH, below, finder, first_bit, nth_bit, tester, window_at

# A line's hints: each is a few bytes that some rule needs. A hint's patterns are in either table, or in both.
DIGIT, INNER_DOT, PATH, AT, COLON, TIME, TAG, FENCE, ANGLE, RULER, HANDLE, COPYRIGHT, DEVICE, SECRET = (
    1 << bit for bit in range(14)
)
ANY_SIGN = 2 * SECRET - 1 - DIGIT  # all the other hints
_FENCE = r"\{[cnpqQ]|``"
_usual_hints = tester(
    {
        DIGIT: r"\d",
        INNER_DOT: r"\.[a-zA-Z]",
        PATH: r"[wW]\.",
        COLON: ":",
        TIME: r":\d",
        TAG: "h[1-6]",
        ANGLE: ">",
        RULER: "--",
        COPYRIGHT: r"\([Cc]\)",
        DEVICE: " iP|tloo",  # iPhone, Outlook
        SECRET: "nfid|ulic|uwel|oufn",  # confidential, vertraulich, vertrouwelijk, poufne
    }
)
_rare_signs = finder(r"[/@!#[\]_`{\xc2]")  # each of the following has one
_rare_hints = tester(
    {
        PATH: r"[a-zA-Z:]/",
        AT: "@",
        TAG: rf"{_FENCE}|\[[/~^cCiIqQ]|![a-zA-Z]|!\d|!\[|\]\(|_[xX]",
        FENCE: rf"{_FENCE}|\[[cqQ]",
        RULER: "#-",
        HANDLE: r"\W@|\[~|u/",
        COPYRIGHT: r"\xc2\xa9",
    }
)
_OVERLAP = 3  # bytes that two windows of a line share, so that the longest hint fits into one
_line_breaks = finder(r"[\n\r]")

# Letters in small case and digits; 0 for what a sentence's key leaves out. Any byte beyond ASCII is a letter.
_ANY = bytes(range(256))
LETTERS = np.frombuffer(_ANY.lower(), np.uint8) * np.array([b > 127 or chr(b).isalnum() for b in _ANY])
_BLANK, _NINE, _COLON, _SLASH, _STAR, _AT, _A, _Z = b" 9:/*@AZ"
_KEYED = (LETTERS * (LETTERS > _NINE)).astype(np.uint64)
_IF_KEYED = -(_KEYED > 0).astype(np.uint64)  # all bits, or none
_keyed = finder(r"[a-zA-Z\x80-\xff]")
_STOPS = tuple(b".!?:]")
_WIDE_STOPS = tuple(int.from_bytes(stop.encode()) for stop in "。！？：")
_digits = finder(r"\d")
# What may end a sentence or make a link, by its length in bytes
_at_signs, _narrow_marks = finder("@"), finder(r"[.!?:\]][\x00-\x20]|:[/*]")
_wide_marks = finder(r"\xe3\x80\x82|\xef\xbc[\x81\x9f\x9a]")  # the wide stops
_LONGEST_LABEL = 32  # bytes
_NO_BREAK_SPACE = tuple("\xa0".encode())
_HEAD = 32  # letters
_BASE = np.uint64(257)  # of the polynomial hashes
_INVERSE = np.uint64(pow(257, -1, 2**64))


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
    fills_line: np.ndarray  # bool
    letters: np.ndarray  # int32: bytes, without digits
    keys: np.ndarray  # uint64: a hash of the letters, without case, links and addresses
    digits: np.ndarray  # uint64: a hash of the digits; 0 for none
    heads: np.ndarray  # uint64: a hash of the first letters alone


def lines_of(texts: pa.Array, hinted: bool = True) -> Lines:
    data, offsets = utf8(texts)
    most = int(offsets[-1]) // 2 + len(texts)  # pages that are never written cost nothing
    lines = Lines(*(np.empty(most, kind) for kind in (np.int64, np.int64, np.int32, np.uint16)))
    count = _find_lines(data, offsets, hinted, lines)
    return Lines(*(part[:count] for part in lines))


def sentences_of(data: np.ndarray, lines: Spans) -> Sentences:
    most = int(lines.stops.sum() - lines.starts.sum()) // 2 + len(lines.starts) + 1
    kinds = np.int64, np.int64, np.int32, np.bool_, np.int32, np.uint64, np.uint64, np.uint64
    sentences = Sentences(*(np.empty(most, kind) for kind in kinds))
    count = _find_sentences(data, frozen(lines.starts), frozen(lines.stops), sentences)
    return Sentences(*(part[:count] for part in sentences))


def spans_of(parts: Lines | Sentences) -> Spans:
    return Spans(parts.starts, parts.stops)


@inline
def _is_no_break_space(data: np.ndarray, at: int) -> bool:
    return data[at] == _NO_BREAK_SPACE[0] and data[at + 1] == _NO_BREAK_SPACE[1]


@inline
def _past_blanks(data: np.ndarray, at: int, stop: int) -> int:
    while at < stop and (data[at] <= _BLANK or _is_no_break_space(data, at)):
        at += 1 if data[at] <= _BLANK else 2
    return at


@inline
def _is_wide_stop(data: np.ndarray, at: int) -> bool:
    return data[at] >= 0xE0 and (data[at] << 16 | data[at + 1] << 8 | data[at + 2]) in _WIDE_STOPS


@inline
def _trimmed(data: np.ndarray, start: int, end: int) -> int:
    """A line's end without its blanks. No-break spaces count as blanks only after a finished sentence."""
    while data[end - 1] <= _BLANK:
        end -= 1
    at = end
    while at > start + 1 and (data[at - 1] <= _BLANK or _is_no_break_space(data, at - 2)):
        at -= 1 if data[at - 1] <= _BLANK else 2
    if at == end or (data[at - 1] in _STOPS and data[at] <= _BLANK):
        return at
    return at if at >= start + 3 and _is_wide_stop(data, at - 3) else end


@kernel
def _find_lines(data: np.ndarray, offsets: np.ndarray, hinted: bool, lines: Lines) -> int:
    count = 0
    for row in range(len(offsets) - 1):
        stop = offsets[row + 1]
        start = _past_blanks(data, offsets[row], stop)
        while start < stop:
            at, hints = start, 0
            while True:
                window = window_at(data, at)
                length = min(first_bit(_line_breaks(window)), stop - at)
                if hinted:
                    hints |= _usual_hints(window, below(length))
                    if _rare_signs(window) & below(length):
                        hints |= _rare_hints(window, below(length))
                if length < WIDTH:
                    break
                at += WIDTH - _OVERLAP
            lines.starts[count], lines.stops[count] = start, _trimmed(data, start, at + length)
            lines.row[count], lines.hints[count] = row, hints
            count, start = count + 1, _past_blanks(data, at + length, stop)
    return count


@inline
def _without_word(
    data: np.ndarray, start: int, at: int, key: np.uint64, digits: np.uint64
) -> tuple[np.uint64, np.uint64]:
    """The two hashes as they were before the word that leads up to a byte."""
    while at > start and data[at - 1] > _BLANK:
        at -= 1
        if _KEYED[data[at]]:
            key = (key - _KEYED[data[at]]) * _INVERSE
        elif LETTERS[data[at]]:
            digits = (digits - np.uint64(data[at])) * _INVERSE
    return key, digits


@inline
def _sentence(data: np.ndarray, start: int, stop: int, found: Sentences, count: int) -> int:
    """Fill in the sentence that starts at a byte, but for its line. Returns its end."""
    key = head = digits = np.uint64(0)
    at, letters = start, 0
    while at < stop:
        # A run ends with the window, with the head, or at a mark's first `byte`.
        window, in_head = window_at(data, at), letters < _HEAD
        marks = _at_signs(window) | _narrow_marks(window) >> np.uint64(1)
        marks |= _wide_marks(window) >> np.uint64(2)
        room = min(nth_bit(_keyed(window), _HEAD - letters) + 1 if in_head else WIDTH, WIDTH - 2, stop - at)
        run = min(first_bit(marks), room)
        for place in range(np.uint64(at), np.uint64(at + run)):  # a branch would fail at the end of each word
            key = key + _KEYED[data[place]] + (key << np.uint64(8) & _IF_KEYED[data[place]])
        head, letters = key if in_head else head, letters + popcount(_keyed(window) & below(run))
        numerals = _digits(window) & below(run)
        while numerals:
            digits = digits * _BASE + np.uint64(data[at + first_bit(numerals)])
            numerals &= numerals - np.uint64(1)
        at += run
        if run == room:
            continue
        byte, wide_stop = data[at], data[at] >= 0xE0
        at += 3 if wide_stop else 1
        after = data[at] if at < stop else np.uint8(_BLANK)
        if byte == _AT or (byte == _COLON and after == _SLASH):
            key, digits = _without_word(data, start, at, key, digits)
            head = key if letters < _HEAD else head
            while at < stop and data[at] > _BLANK and not wide_stop:
                wide_stop = _is_wide_stop(data, at)
                byte, at = data[at], at + (3 if wide_stop else 1)
                after = data[at] if at < stop else np.uint8(_BLANK)
                if byte == _COLON and after == _STAR:
                    break
        if wide_stop or (byte in _STOPS and after <= _BLANK) or (byte == _COLON and after == _STAR):  # bold
            break
    while data[at - 1] <= _BLANK:
        at -= 1
    found.starts[count], found.stops[count], found.letters[count] = start, at, letters
    found.keys[count] = (key ^ key >> np.uint64(29)) * GOLDEN_RATIO
    found.digits[count], found.heads[count] = digits, head
    return at


@inline
def _label_start(data: np.ndarray, start: int, colon: int) -> int:
    """The last capital word before a colon, as in `Name: Ann Order number:`. 0 if there is none."""
    for at in range(colon, max(start, colon - _LONGEST_LABEL), -1):
        if data[at - 1] == _BLANK and _A <= data[at] <= _Z:
            return at
    return 0


@kernel
def _find_sentences(data: np.ndarray, starts: np.ndarray, stops: np.ndarray, sentences: Sentences) -> int:
    count = 0
    for line in range(len(starts)):
        at, stop, has_label, next_label = starts[line], stops[line], False, 0
        while at < stop:
            end = _sentence(data, at, next_label if next_label > at else stop, sentences, count)
            if data[end - 1] == _COLON:
                if has_label and next_label < at:
                    next_label = _label_start(data, at, end - 1)
                    if next_label:
                        continue  # with only the value before that label
                has_label = True
            sentences.line[count], sentences.fills_line[count] = line, at == starts[line] and end == stop
            at = _past_blanks(data, end, stop)
            count += sentences.keys[count] != 0
    return count
