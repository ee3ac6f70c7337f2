"""Words to stems."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import Stemmer

from textcomb_workers.languages.names import NAMES
from textcomb_workers.numerics.strings import from_list, utf8

_LONGEST_SUFFIX = 4  # syllables

# Every suffix that the English stemmer changes ends in one of these, where `.` is any letter. The stemmer
# holds the GIL, and half of a large vocabulary can go round it.
_ENGLISH_ENDINGS = np.zeros((256, 256), bool)
for _ending in b".s .' .y .i .e ed ng al ul ll er or on sm nt st ic".split():
    _ENGLISH_ENDINGS[slice(None) if _ending.startswith(b".") else _ending[0], _ending[1]] = True
_FEW_WORDS = 1000

# Short words that join the next one with an apostrophe: l'homme, dell'arte.
ELISIONS = {
    "ca": ("d", "l", "m", "n", "s", "t"),
    "fr": ("c", "d", "j", "l", "m", "n", "s", "t", "qu", "jusqu", "lorsqu", "puisqu"),
    "it": ("c", "d", "l", "un", "all", "dall", "dell", "nell", "sull", "quest", "quell"),
}


# What Korean writes onto a noun: particles, and the commonest endings that make it a verb.
_PARTICLES = (
    "이|가|은|는|을|를|의|에|도|만|과|와|로|으로|에서|에게|한테|께서|부터|까지|보다|처럼|마다|조차|이나|이랑|랑|들"
    "|입니다|예요|에요|인가요|합니다|합니까|해요|하다|한다|하고|해서|하면|했다|했어요|했습니다|해주세요|됩니다|되었습니다"
)
_ENDINGS = "(?:었|았)?(?:어요|아요|네요|습니다)"  # of polite verbs
_SHORT_PARTICLES = "이|은|는|을|를|에|에서|으로"  # after one syllable, the others too often end a noun


def without_particles(words: pa.Array) -> pa.Array:
    """Korean words without their particles. All go, so that a noun that ends like one has one stem too."""
    if pc.string_is_ascii(words).false_count == 0 or not pc.any(pc.greater_equal(words, "가")).as_py():
        return words
    words = pc.replace_substring_regex(words, f"^(..+?)(?:{_PARTICLES})+$|^(.+?){_ENDINGS}$", r"\1\2")
    return pc.replace_substring_regex(words, f"^([가-힣])(?:{_SHORT_PARTICLES})$", r"\1")


def unfolded(words: pa.Array, language: str) -> pa.Array:
    """Folded words with the letters that the language's stemmer looks for."""
    for _ in range(_LONGEST_SUFFIX if language == "tr" else 0):  # vowel harmony tells ı from i
        words = pc.replace_substring_regex(words, "([aıou][^aeıioöuü]*)i", r"\1ı")
    if language == "ro":
        return pc.replace_substring(pc.replace_substring(words, "ţ", "ț"), "ş", "ș")
    return words


def stems(words: pa.Array, language: str) -> pa.Array:
    """Snowball's stems. A language that it lacks keeps its words."""
    if language in ELISIONS:
        words = pc.replace_substring_regex(words, f"^(?:{'|'.join(ELISIONS[language])})'(.)", r"\1")
    if NAMES[language] not in Stemmer.algorithms():
        return words
    stem = Stemmer.Stemmer(NAMES[language], 0).stemWords
    if language != "en" or len(words) < _FEW_WORDS:
        return from_list(stem(words.to_pylist()))
    data, offsets = utf8(words)
    first, before_last, last = (
        data.take(at, mode="clip") for at in (offsets[:-1], offsets[1:] - 2, offsets[1:] - 1)
    )
    changes = pa.array(_ENGLISH_ENDINGS[before_last, last] | (first == ord("'")))
    return pc.replace_with_mask(words, changes, pa.array(stem(words.filter(changes).to_pylist()), words.type))
