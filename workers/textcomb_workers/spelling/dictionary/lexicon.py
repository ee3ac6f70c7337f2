"""What is a word of a language, and how common it is.

simplemma's dictionary says what is a word, though it has gaps, and common misspellings too (`truely`).
wordfreq counts all that people write, typos too (`teh` outranks `kubernetes`), so it only ranks, and vouches
for no word but a very common one.
"""

import re
import zlib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.languages.cache import Arrays, cached
from textcomb_workers.languages.frequencies import frequencies
from textcomb_workers.languages.names import CORRECTED
from textcomb_workers.languages.stop_words import stop_words
from textcomb_workers.numerics.keys import KeyTable, first_places
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.spelling.dictionary.letters import LONGEST, STRETCHED, encode, word_keys
from textcomb_workers.spelling.dictionary.mistakes import COSTS_FILE, errors_of
from textcomb_workers.spelling.dictionary.orthography import alphabet, orthography
from textcomb_workers.spelling.dictionary.search import search
from textcomb_workers.spelling.dictionary.shapes import learn_shapes
from textcomb_workers.spelling.dictionary.word_index import WordIndex, build_index

SURE_ZIPF = {"en": 3.3, "es": 3.0, "pl": 3.0}  # from here up, a word needs no dictionary
# The English words that only simplemma or only SCOWL has
DISPUTED_FILE = Path(__file__).with_name("disputed.txt")
# A rare English dictionary word is dubious if another is COMMONER by this Zipf value, and scores a gap more
# for it (`allow` for `alow`). The gaps are for a word in both lists, only in SCOWL, and only in simplemma.
COMMONER, DUBIOUS_GAPS = 0.7, (2.0, 0.5, -2.0)
# Zipf from a word down to its spelling without accents, if the dictionary has that spelling and if not.
BARE_GAPS = {"en": (np.inf, np.inf), "es": (0.85, 0.3), "pl": (1.1, 0.7)}
BRAND_LANGUAGES = ("de", "fr", "it")  # a brand turns up in their lists too, and a typo seldom does
_ZIPF_STEPS = 30  # a Zipf value is stored in a byte, in these parts


@dataclass(frozen=True)
class Entries:
    """What the lexicon says of each of some words. A Zipf value of 0 means not listed."""

    known: np.ndarray
    dubious: np.ndarray  # known, but it may well be a typo, and so is no target
    disputed: np.ndarray  # only one of simplemma and SCOWL has it
    zipf: np.ndarray
    foreign_zipf: np.ndarray  # the highest in any other language
    international: np.ndarray  # the share of the BRAND_LANGUAGES that list it, however rarely
    accented: np.ndarray  # the target that this is a spelling of with accents left out, or -1
    target: np.ndarray  # its own place among the targets, or -1


class Lexicon:
    def __init__(self, language: str, arrays: Arrays) -> None:
        self.language, self._arrays = language, arrays
        self.targets: pa.Array = arrays["targets"]  # the possible corrections, commonest first
        self.target_zipf: np.ndarray = arrays["target_zipf"]
        self.shapes: np.ndarray = arrays["shapes"]
        self.index = WordIndex(*(arrays[name] for name in WordIndex._fields))
        self._listed = KeyTable(arrays["keys"], arrays["slots"])
        self._rare = KeyTable(arrays["rare_keys"], arrays["rare_slots"])  # known words without a frequency

    def look_up(self, words: pa.Array) -> Entries:
        """Unlisted words have the place -1, where each column ends with its blank."""
        arrays, keys = self._arrays, word_keys(words)
        place = self._listed.find(keys).astype(np.intp)
        known = arrays["known"][place].astype(bool)
        known[place < 0] = self._rare.find(keys[place < 0]) >= 0
        zipf, foreign = (arrays[name][place] / np.float32(_ZIPF_STEPS) for name in ("zipf", "foreign_zipf"))
        international = arrays["international"][place] / np.float32(len(BRAND_LANGUAGES))
        dubious, disputed = (arrays[name][place] > 0 for name in ("dubious", "disputed"))
        accented, target = arrays["accented"][place], arrays["target"][place]
        return Entries(known, dubious, disputed, zipf, foreign, international, accented, target)

    def target_of(self, keys: np.ndarray) -> np.ndarray:
        """The target that has each word key, or -1."""
        return self._arrays["target"][self._listed.find(keys)]

    @cached_property
    def is_stop_word(self) -> np.ndarray:
        """For each target."""
        stops = self.look_up(from_list(stop_words(self.language))).target
        return np.bincount(stops[stops >= 0], minlength=len(self.targets)) > 0


@cache
def lexicon(language: str) -> Lexicon:
    fitted = zlib.crc32(COSTS_FILE.read_bytes() + DISPUTED_FILE.read_bytes())  # a new fit is built anew
    return Lexicon(language, cached(f"lexicon-{language}-{fitted:08x}", lambda: _build(language)))


def is_word(words: pa.Array, language: str) -> np.ndarray:
    """Which of these lower-cased words the language has. Without a lexicon, all might be words."""
    return lexicon(language).look_up(words).known if language in CORRECTED else np.ones(len(words), bool)


@cache
def listed_words(path: Path) -> list[str]:
    """The words of a file, without its comments."""
    return re.sub("#.*", "", path.read_text("utf-8")).split()


def matches(words: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(words, pattern).to_numpy(zero_copy_only=False)


def _build(language: str) -> Arrays:
    words, zipf = frequencies(language, "large")
    letter = alphabet(language)
    contraction = matches(words, f"^{letter}{{1,9}}'(t|ve|re|ll|d|m|s|clock)$") & (zipf >= 4)
    kept = matches(words, f"^{letter}{{1,{LONGEST}}}$") | contraction
    words, zipf = words.filter(kept), zipf[kept]
    keys, encoded, dictionary = word_keys(words), encode(words), _dictionary(language)

    # Frequent as they are, `tambien` and `sie` are only `también` and `się` typed in haste.
    in_dictionary = dictionary.find(keys) >= 0
    twin = first_places(encoded.keys(accents=False))
    accents = encoded.accents()
    bare = (accents < accents[twin]) & (zipf[twin] - zipf >= np.where(in_dictionary, *BARE_GAPS[language]))
    sure = (zipf >= SURE_ZIPF[language]) & ~matches(words, STRETCHED)
    joined = matches(words, f"^({'|'.join(orthography(language).joined.replace('+', '').split())})$")
    disputed = _is_in(keys, from_list(listed_words(DISPUTED_FILE))) & (language == "en")
    known = (in_dictionary | disputed | (sure & ~bare)) & ~joined
    dubious = np.zeros(len(words), bool)
    if language == "en":  # where words inflect, most rare forms are near a common one
        gaps = np.take(DUBIOUS_GAPS, disputed * (1 + in_dictionary))
        dubious[known] = _dubious(words.filter(known), zipf[known], gaps[known])
    is_target = known & ~bare & ~dubious
    target = np.where(is_target, np.cumsum(is_target) - 1, -1)
    targets = words.filter(is_target)
    index = build_index(encode(targets), errors_of(language))

    foreign_keys, foreign_zipf = _foreign_words(language)
    listed = _distinct(np.concatenate([keys, foreign_keys]))
    table = KeyTable.of(listed)
    own = table.find(keys)
    small = "known", "dubious", "disputed", "zipf", "foreign_zipf", "international"
    columns = {name: np.zeros(len(listed) + 1, np.uint8) for name in small}
    columns |= {name: np.full(len(listed) + 1, -1, np.int32) for name in ("accented", "target")}
    columns["known"][:-1] = dictionary.find(listed) >= 0
    columns["known"][own], columns["zipf"][own] = known, np.rint(zipf * _ZIPF_STEPS)
    columns["dubious"][own], columns["disputed"][own] = dubious, disputed
    columns["accented"][own], columns["target"][own] = np.where(bare, target[twin], -1), target
    foreign_steps = np.rint(foreign_zipf * _ZIPF_STEPS).astype(np.uint8)
    np.maximum.at(columns["foreign_zipf"], table.find(foreign_keys), foreign_steps)
    for other in BRAND_LANGUAGES:
        columns["international"][own] += _is_in(keys, frequencies(other, "large")[0])
    rare = KeyTable.of(dictionary.keys[table.find(dictionary.keys) < 0])
    return {
        **table._asdict(),
        **columns,
        "rare_keys": rare.keys,
        "rare_slots": rare.slots,
        "targets": targets,
        "target_zipf": zipf[is_target],
        "shapes": learn_shapes(encoded),
        **index._asdict(),
    }


def _distinct(keys: np.ndarray) -> np.ndarray:
    return keys[first_places(keys) == np.arange(len(keys))]


def _is_in(keys: np.ndarray, words: pa.Array) -> np.ndarray:
    return KeyTable.of(word_keys(words)).find(keys) >= 0


def _dubious(words: pa.Array, zipf: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Which of the English dictionary's words, commonest first, may well be a typo of a commoner one."""
    rare, errors = np.flatnonzero(zipf < SURE_ZIPF["en"]), errors_of("en")
    floors = zipf[rare] + gaps[rare]
    index = build_index(encode(words), errors)
    found, _ = search(encode(words.take(rare)), floors, index, zipf, errors, 2, np.inf)  # one may be itself
    commoner = (found >= 0) & (zipf[found] > zipf[rare, None] + COMMONER)
    return np.isin(np.arange(len(zipf)), rare[commoner.any(axis=1)])


def _dictionary(language: str) -> KeyTable:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    forms = DefaultDictionaryFactory(cache_max_size=0).get_dictionary(language)
    return KeyTable.of(word_keys(pc.utf8_lower(from_list(iter(forms)))))


def _foreign_words(language: str) -> tuple[np.ndarray, np.ndarray]:
    """The keys and Zipf values of the words that other languages use once in a million or more."""
    import wordfreq

    keys, zipfs = [], []
    for other in sorted(wordfreq.available_languages("small").keys() - {language}):
        words, zipf = frequencies(other, "small")
        latin = matches(words, r"^\p{Latin}+$")
        if latin.mean() > 0.5:
            keys.append(word_keys(words)[latin])
            zipfs.append(zipf[latin])
    return np.concatenate(keys), np.concatenate(zipfs)
