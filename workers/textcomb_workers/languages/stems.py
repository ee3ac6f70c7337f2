"""Words to stems."""

import pyarrow as pa
import pyarrow.compute as pc
import Stemmer

from textcomb_workers.languages.names import NAMES
from textcomb_workers.numerics.strings import from_list

# Short words that join the next one with an apostrophe: l'homme, dell'arte.
ELISIONS = {
    "ca": ("d", "l", "m", "n", "s", "t"),
    "fr": ("c", "d", "j", "l", "m", "n", "s", "t", "qu", "jusqu", "lorsqu", "puisqu"),
    "it": ("c", "d", "l", "un", "all", "dall", "dell", "nell", "sull", "quest", "quell"),
}


def stems(words: pa.Array, language: str) -> pa.Array:
    """Snowball's stems. A language that it lacks keeps its words."""
    if language in ELISIONS:
        words = pc.replace_substring_regex(words, f"^(?:{'|'.join(ELISIONS[language])})'(.)", r"\1")
    if NAMES[language] not in Stemmer.algorithms():
        return words
    return from_list(Stemmer.Stemmer(NAMES[language], 0).stemWords(words.to_pylist()))
