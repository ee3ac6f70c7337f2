"""Texts to tokens, in one compiled scan of Arrow's buffer. Python never sees a token."""

import unicodedata
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.strings import utf8
from textcomb_workers.text import characters as char
from textcomb_workers.text.forms import list_forms
from textcomb_workers.text.windows import WIDTH, below, bits_after_last, finder, first_bit, window_at

# A token's flags
CAPITAL = 1  # its first letter is a capital
INNER_CAPITAL = 2  # a later letter is: NASA, iPhone
SENTENCE_START = 4  # it opens the text or a line, or follows . ! ?
CODE = 8  # it has a digit, is between backticks, or is part of something like a.b, a_b, /a, @a or --a
LINK = 16  # it is part of a URL (and so CODE too)
AFTER_SPACE = 32  # only white space parts it from the token before
BACKGROUND = 64  # it is in a quotation or a log, beside the writer's own words
GLUED = 128  # the next character makes it a part (pre-), a call (foo()) or a label (nick:)

_NEWLINE, _HASH, _PLUS, _DASH, _DOT, _SLASH, _COLON, _BACKTICK, _ZERO, _W = b"\n#+-./:`0w"
_GLUE = tuple(b"-(*[:")
_ONE = np.uint64(1)
_FEW_TOKENS = 20_000  # for fewer, a call to Arrow costs more than it saves

# What `_plain_chunks` looks for. A byte is unusual if it is not ASCII, or may mark its chunk as code.
_small, _capitals, _digits = finder("[a-z]"), finder("[A-Z]"), finder(r"\d")
_spaces, _dashes, _apostrophes = finder(r"\s"), finder("-"), finder("'")
_breaks, _glue = finder(r"[.!?\n]"), finder("[-(*[:]")
_unusual = finder(r"""[^a-zA-Z\d\s.,:;!?'"()*[\]-]|[.:][a-zA-Z\d]|www\.""")

TokenArrays = tuple[np.ndarray, np.ndarray, np.ndarray]  # the ids, flags and indptr of `Tokens`


class Tokens(NamedTuple):
    """Text i has tokens `indptr[i]:indptr[i + 1]`. Numbers and stop words are tokens too."""

    words: pa.Array  # distinct, lower-cased and composed (NFKC), in order of first appearance
    ids: np.ndarray  # int32, into words
    flags: np.ndarray  # uint8
    indptr: np.ndarray  # int64
    starts: np.ndarray  # int64: token t is bytes starts[t]:starts[t] + lengths[t] of `utf8(texts)`
    lengths: np.ndarray


def tokenise(texts: pa.Array, split: int = char.WORDS_AND_EMOJI) -> Tokens:
    """Words are runs of letters, digits and marks, with inner apostrophes; `C++` and `C#` stay whole.

    Scripts without spaces give overlapping pairs of characters. With `split=LETTERS`, a word is a run of
    letters and their marks, and nothing else.
    """
    data, offsets = utf8(texts)
    most = int(offsets[-1] - offsets[0]) // 2 + len(texts)  # pages that are never written cost nothing
    lengths = np.empty(most, np.int32)
    starts, flags = np.empty(most, np.int64), np.empty(most, np.uint8)
    indptr = np.zeros(len(texts) + 1, np.int64)
    classes = char.classes_for(data[offsets[0] : offsets[-1]], split)
    _scan(data, offsets, classes, (starts, lengths, flags, indptr))
    starts, lengths, flags = starts[: indptr[-1]], lengths[: indptr[-1]], flags[: indptr[-1]].copy()
    listed, forms = list_forms(data, starts, lengths)
    found = listed.dictionary_encode()
    words, ids = found.dictionary, found.indices.to_numpy()
    if pc.string_is_ascii(words).false_count:
        merged = normalise(words).dictionary_encode()
        words, ids = merged.dictionary, merged.indices.to_numpy()[ids]
    return Tokens(words, by_token(ids, forms), flags, indptr, starts, lengths)


def by_token(values: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """`values[ids]`, read-only, for ids that are known to be in range. NumPy would widen them first."""
    if len(ids) < _FEW_TOKENS:
        return frozen(values.take(ids))
    return pc.take(values, ids, boundscheck=False).to_numpy()


def normalise(words: pa.Array) -> pa.Array:
    """The one spelling that `Tokens.words` has for all the ways to type a word."""
    wide = pc.invert(pc.string_is_ascii(words))
    others = words.filter(wide)
    for typed, plain in (("’", "'"), ("ʼ", "'"), ("\u00ad", "")):
        others = pc.replace_substring(others, typed, plain)
    # Arrow only decomposes, so Python composes the few words that are not ASCII.
    composed = [unicodedata.normalize("NFKC", word).lower() for word in others.to_pylist()]
    return pc.replace_with_mask(pc.ascii_lower(words), wide, pa.array(composed, words.type))


@inline
def _class_at(data: np.ndarray, at: int, stop: int, classes: np.ndarray) -> tuple[int, int]:
    """The class of the character at a byte, and its length in bytes. The end of the text is a space."""
    if at >= stop:
        return char.SPACE, 1
    lead = data[np.uint64(at)]
    if lead < 0x80:
        return classes[lead], 1
    length = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    point = lead & (0x7F >> length)
    for following in range(at + 1, at + length):
        point = point << 6 | data[following] & 0x3F
    return classes[point], length


@inline
def _grapheme_end(data: np.ndarray, at: int, stop: int, classes: np.ndarray) -> int:
    """Where the character at a byte ends, with its marks."""
    kind, length = char.MARK, _class_at(data, at, stop, classes)[1]
    while kind == char.MARK:
        at += length
        kind, length = _class_at(data, at, stop, classes)
    return at


@inline
def _word_end(data: np.ndarray, start: int, stop: int, classes: np.ndarray) -> tuple[int, int]:
    """Where the word that starts at a byte ends, and the flags that its own characters give it."""
    at, flags = start, 0
    while True:
        at = min(at + first_bit(~_small(window_at(data, at))), stop)
        kind, length = _class_at(data, at, stop, classes)
        if kind == char.UPPER:
            flags |= CAPITAL if at == start else INNER_CAPITAL
        elif kind == char.DIGIT:
            flags |= CODE
        elif kind == char.APOSTROPHE:
            if _class_at(data, at + length, stop, classes)[0] > char.UPPER:
                return at, flags
        elif kind == char.SYMBOL:
            sharp = data[at] == _HASH and at == start + 1 and not flags & CODE
            pluses = data[at] == _PLUS and at + 1 < stop and data[at + 1] == _PLUS
            end = at + (1 if sharp else 2 if pluses else 0)
            return (end if _class_at(data, end, stop, classes)[0] > char.UPPER else at), flags | CODE
        elif kind != char.LOWER and kind != char.MARK:
            return at, flags
        at += length


@inline
def _code_flags(
    data: np.ndarray, at: int, stop: int, classes: np.ndarray, chunk_start: int, leading: bool
) -> int:
    """The flags that the punctuation mark at a byte gives its chunk. `leading`: no word has come yet."""
    kind, length = _class_at(data, at, stop, classes)
    byte, before_word = data[at], _class_at(data, at + length, stop, classes)[0] <= char.DIGIT
    scheme = byte == _COLON and at + 2 < stop and data[at + 1] == data[at + 2] == _SLASH
    www = byte == _DOT and at == chunk_start + 3 and data[at - 1] == data[at - 2] == data[at - 3] == _W
    if scheme or www:
        return CODE | LINK
    dotted = byte in (_DOT, _COLON) and (at == chunk_start or data[at - 1] != _DOT)  # not wait...what
    return CODE if kind == char.SYMBOL or (before_word and (dotted or (byte == _DASH and leading))) else 0


@inline
def _plain_chunks(
    data: np.ndarray, at: int, stop: int, pending: int, found: tuple[np.ndarray, ...], count: int
) -> tuple[int, int, int]:
    """`_scan` for the chunks of ASCII prose that open a window: most of any text, without a branch.

    Returns the next chunk's start, the flags that are pending for its first token, and the count of tokens.
    """
    (starts, lengths, flags, _), window, inside = found, window_at(data, at), below(stop - at)
    capitals, digits = _capitals(window), _digits(window)
    letters = (_small(window) | capitals) & inside
    words = letters | digits & inside
    words |= _apostrophes(window) & words << _ONE & letters >> _ONE
    firsts, ends = words & ~(words << _ONE), ~words & words << _ONE
    leading_dashes = _dashes(window) & ~ends & words >> _ONE
    spaces = _spaces(window) & inside | inside + _ONE  # the end of the text is one
    usual = below(first_bit((_unusual(window) | leading_dashes) & inside))
    size = WIDTH - bits_after_last(spaces & usual)
    signs, breaks, glue = ~(words | spaces), _breaks(window), _glue(window) & inside
    ends, passed = ends & below(size), _ONE  # `passed`, `first` and `end` are single bits
    while ends:
        first, end = firsts & -firsts, ends & -ends
        gap, word = first - passed, end - first
        pending = pending & ~(AFTER_SPACE * (signs & gap != 0)) | SENTENCE_START * (breaks & gap != 0)
        own = CAPITAL * (capitals & first != 0) | INNER_CAPITAL * (capitals & word - first != 0)
        token, start = np.uint64(count), first_bit(first)
        flags[token] = pending | own | CODE * (digits & word != 0) | GLUED * (glue & end != 0)
        starts[token], lengths[token] = at + start, first_bit(end) - start
        firsts, ends, passed, pending, count = firsts - first, ends - end, end, AFTER_SPACE, count + 1
    gap = below(size) & -passed
    pending = pending & ~(AFTER_SPACE * (signs & gap != 0)) | SENTENCE_START * (breaks & gap != 0)
    return at + size, pending, count


@kernel
def _scan(data: np.ndarray, offsets: np.ndarray, classes: np.ndarray, found: tuple[np.ndarray, ...]) -> None:
    """Find where each token lies, and its flags.

    A chunk is a run of text between spaces. What marks it as code may come after its first words, so its
    flags are added to its tokens when it ends.
    """
    (starts, lengths, flags, indptr), count = found, 0
    splits_words = classes[_ZERO] == char.DIGIT
    for text in range(len(offsets) - 1):
        at, stop = offsets[text], offsets[text + 1]
        chunk_start, chunk_token, chunk_flags = at, count, 0
        pending, backticks, pair_end = SENTENCE_START, 0, 0
        while at <= stop:
            if at == chunk_start and splits_words and not backticks:
                chunk_start, pending, count = _plain_chunks(data, at, stop, pending, found, count)
                chunk_token = count
                if chunk_start > at:
                    at = chunk_start
                    continue
            kind, length = _class_at(data, at, stop, classes)
            end, own = at, 0
            if kind <= char.DIGIT:
                end, own = _word_end(data, at, stop, classes)
                length = end - at
            elif kind == char.SPACE:
                if chunk_flags:
                    for token in range(chunk_token, count):
                        flags[token] |= chunk_flags
                chunk_start, chunk_token, chunk_flags = at + length, count, 0
                if at < stop and data[at] == _NEWLINE:
                    pending |= SENTENCE_START
                    backticks = backticks if backticks >= 3 else 0  # only a fence spans lines
            elif kind == char.UNSPACED:
                second = _grapheme_end(data, at, stop, classes)
                length = second - at
                if _class_at(data, second, stop, classes)[0] == char.UNSPACED:
                    end = pair_end = _grapheme_end(data, second, stop, classes)
                elif second != pair_end:
                    end = second
            elif kind == char.EMOJI:
                end = at + length
            elif kind == char.FLAG_HALF and _class_at(data, at + length, stop, classes)[0] == kind:
                end, length = at + 2 * length, 2 * length
            else:
                pending &= ~AFTER_SPACE
                if data[at] == _BACKTICK:
                    while at + length < stop and data[at + length] == _BACKTICK:
                        length += 1
                    backticks = 0 if backticks else length
                code = _code_flags(data, at, stop, classes, chunk_start, count == chunk_token)
                chunk_flags |= code
                if kind == char.STOP and not code:
                    pending |= SENTENCE_START
            if end > at:
                starts[count], lengths[count] = at, end - at
                glued = end < stop and data[end] in _GLUE
                flags[count] = own | pending | CODE * (backticks > 0) | GLUED * glued
                count, pending = count + 1, AFTER_SPACE if kind < char.EMOJI else SENTENCE_START
            at += length
        indptr[text + 1] = count
