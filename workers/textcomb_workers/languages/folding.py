"""One key for the ways to write a word that differ in case, or in marks that writers may leave out."""

import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

# Dropped: the dot that İ keeps when lowered, stress marks, Hebrew points, Arabic vowel signs and the
# tatweel, joiners and variation selectors.
_OPTIONAL = (
    "\u0301",
    "\u0307",
    "\u0591\u05c7",
    "\u0640",
    "\u064b\u065f",
    "\u0670",
    "\u200c\u200d",
    "\ufe00\ufe0f",
)
# Each first letter becomes the second. Turkish I is the capital of ı, and Greek capitals have no accents.
_SAME = "ıi ёе șş țţ άα έε ήη ίι όο ύυ ώω ϊι ϋυ أا إا آا ٱا ىي یي کك"
_TABLE: dict[int, str] = {point: "" for run in _OPTIONAL for point in range(ord(run[0]), ord(run[-1]) + 1)}
_TABLE |= {ord(pair[0]): pair[1] for pair in _SAME.split()}
_TABLE |= {ord(zero) + value: str(value) for zero in "٠۰०০" for value in range(10)}


def fold(words: pa.Array) -> pa.Array:
    """The keys of words that are in small letters already."""
    wide = pc.invert(pc.string_is_ascii(words))
    if not wide.true_count:
        return words
    # One string, so that Python takes no step for each word.
    joined = unicodedata.normalize("NFC", "\n".join(words.filter(wide).to_pylist()).casefold())
    keys = pa.array(joined.translate(_TABLE).split("\n"), words.type)
    return pc.replace_with_mask(words, wide, pc.if_else(pc.equal(keys, ""), words.filter(wide), keys))
