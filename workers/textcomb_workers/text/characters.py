"""The class of each Unicode character, as the tokeniser sees it."""

import unicodedata

import numpy as np

# The first five make up words. 0 means not classified yet.
LOWER, UPPER, DIGIT, MARK, UNSPACED, SPACE, APOSTROPHE, SYMBOL, STOP, EMOJI, FLAG_HALF, OTHER = range(1, 13)

# How texts are split: into words, into words and emoji, or into plain runs of letters
WORDS, WORDS_AND_EMOJI, LETTERS = range(3)

_SYMBOLS = "_/\\@=#$%^|~<>{}`+&"  # a run of text with one of these is code, a path or an address
_JOINERS = "\u00ad\u200c\u200d"  # soft hyphen and the zero-width joiners, which lie inside words
_CHINESE_AND_JAPANESE = ("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "IDEOGRAPHIC")
_UNSPACED_SCRIPTS = (*_CHINESE_AND_JAPANESE, "THAI", "LAO", "KHMER", "MYANMAR")

# Clocks and buttons, symbols and dingbats without arrows and bullets, a star, and pictographs
_EMOJI = (
    "⌚⌛",
    "⏩⏺",
    "☀❏",
    "❓❕",
    "❗",
    "❣❥",
    "⭐⭕",
    "🆎🆚",
    "🌀🏺",
    "🐀🙏",
    "🚀\U0001f6ff",
    "🟠\U0001faff",
)
_VOICING_MARKS = "ﾞﾟ"  # half-width kana take two characters for ガ

# A row for each way to split. Filling all of it would take a second, so a
# character is classified when it first turns up. Threads that race here write the same values.
_tables = np.zeros((3, 0x110000), np.uint8)


def classes_for(data: np.ndarray, split: int) -> np.ndarray:
    """A table from code point to class that covers every character of the UTF-8 bytes `data`."""
    table = _tables[split]
    points = np.arange(128, dtype=np.uint32)
    if data.max(initial=0) >= 128:
        beyond_ascii = data[data >= 128].tobytes().decode().encode("utf-32-le")
        points = np.concatenate([points, np.frombuffer(beyond_ascii, np.uint32)])
    for point in set(points[table[points] == 0].tolist()):
        table[point] = (_word_class, _word_or_emoji_class, _letter_class)[split](chr(point))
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


def is_emoji(character: str) -> bool:
    """Not a skin tone, which leaves the emoji's meaning alone."""
    return any(run[0] <= character <= run[-1] for run in _EMOJI)


def _word_or_emoji_class(character: str) -> int:
    if "🇦" <= character <= "🇿":
        return FLAG_HALF
    return EMOJI if is_emoji(character) else MARK if character in _VOICING_MARKS else _word_class(character)
