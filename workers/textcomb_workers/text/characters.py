"""The class of each Unicode character, as the tokeniser sees it."""

import unicodedata

import numpy as np

# The first five make up words. 0 means not classified yet.
LOWER, UPPER, DIGIT, MARK, UNSPACED, SPACE, APOSTROPHE, SYMBOL, STOP, OTHER = range(1, 11)

_SYMBOLS = "_/\\@=#$%^|~<>{}`+&"  # a run of text with one of these is code, a path or an address
_JOINERS = "\u00ad\u200c\u200d"  # soft hyphen and the zero-width joiners, which lie inside words
_CHINESE_AND_JAPANESE = ("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "IDEOGRAPHIC")
_UNSPACED_SCRIPTS = (*_CHINESE_AND_JAPANESE, "THAI", "LAO", "KHMER", "MYANMAR")

# Row 0 is for words, row 1 for plain runs of letters. Filling all of it would take a second, so a
# character is classified when it first turns up. Threads that race here write the same values.
_tables = np.zeros((2, 0x110000), np.uint8)


def classes_for(data: np.ndarray, letters_only: bool) -> np.ndarray:
    """A table from code point to class that covers every character of the UTF-8 bytes `data`."""
    table = _tables[int(letters_only)]
    points = np.arange(128, dtype=np.uint32)
    if data.max(initial=0) >= 128:
        beyond_ascii = data[data >= 128].tobytes().decode().encode("utf-32-le")
        points = np.concatenate([points, np.frombuffer(beyond_ascii, np.uint32)])
    for point in set(points[table[points] == 0].tolist()):
        table[point] = (_letter_class if letters_only else _word_class)(chr(point))
    return table


def _letter_class(character: str) -> int:
    if character.isalpha():
        return UPPER if character.isupper() or character.istitle() else LOWER
    if unicodedata.category(character)[0] == "M" or character in _JOINERS:
        return MARK
    return SPACE if character.isspace() else OTHER


def _word_class(character: str) -> int:
    if character in "'’ʼ":
        return APOSTROPHE
    if character in _SYMBOLS:
        return SYMBOL
    if character in ".!?…。¿¡":
        return STOP
    if character.isdecimal():
        return DIGIT
    if character.isalpha() and unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
        return UNSPACED
    return _letter_class(character)
