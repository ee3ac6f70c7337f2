"""An index that finds the words spelt or sounding nearly like a given one.

Two words within two edits become equal once each loses at most two letters, and so do their first seven
letters (Garbe's SymSpell). So each listed word is filed under the hashes of those shortened forms, and of
its sounds, whole and less one. A hash is only a bucket: all that is in it gets checked.
"""

from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.edit_distance import letter_mask
from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.jit import inline, kernel, step
from textcomb_workers.spelling.dictionary.error_model import ErrorModel, sound_out
from textcomb_workers.spelling.dictionary.letters import BASE_LETTER, EncodedWords

PREFIX = 7
SOUNDS = 9  # of a word's first sounds are filed
FEWEST_LOOSE_SOUNDS = 5  # with fewer, one sound less fits thousands of words
MOST_FORMS = 1 + PREFIX + PREFIX * (PREFIX - 1) // 2 + 1 + SOUNDS

_SOUND_FORM = 1 << 50  # above any packed form, so that sounds and letters hash apart
Packed = tuple[int, int]  # a word's first letters or sounds, five bits each, and how many


class WordIndex(NamedTuple):
    letters: np.ndarray  # uint8
    plain: np.ndarray  # uint8: the letters without accents
    offsets: np.ndarray  # int64[words + 1]
    masks: np.ndarray  # uint64[words]
    sounds: np.ndarray  # uint8: word i has sounds[offsets[i]:sound_ends[i]]
    sound_ends: np.ndarray  # int64[words]
    buckets: np.ndarray  # int32[a power of two + 1], into entries
    entries: np.ndarray  # int32: words


def build_index(words: EncodedWords, errors: ErrorModel) -> WordIndex:
    """The words have from 1 to LONGEST letters. Searches are quickest if the commonest come first."""
    count = len(words)
    index = WordIndex(
        frozen(words.letters),
        words.letters & BASE_LETTER,
        frozen(words.offsets),
        np.empty(count, np.uint64),
        np.zeros_like(words.letters),
        np.empty(count, np.int64),
        np.zeros(2 ** (8 * count).bit_length() + 1, np.int32),
        np.empty(count * MOST_FORMS, np.int32),
    )
    _file_words(index, errors.sounds, np.empty_like(index.entries), np.zeros(count + 1, np.int64))
    return index._replace(entries=index.entries[: index.buckets[-1]])


@inline
def pack(symbols: np.ndarray, start: int, stop: int, most: int) -> Packed:
    packed, count = 0, min(stop - start, most)
    for at in range(start + count - 1, start - 1, -1):
        packed = packed << 5 | symbols[np.uint64(at)]
    return packed, count


@inline
def _without(packed: int, place: int) -> int:
    below = (1 << 5 * place) - 1
    return packed & below | packed >> 5 & ~below


@step
def buckets_of(head: Packed, heard: Packed, size: int, buckets: np.ndarray, at: int) -> int:
    """Write the buckets of a word's forms from `buckets[at]` on, closest first. Returns their end."""
    (letters, length), (sounds, sound_count) = head, heard
    # The kinds: the head whole, the sounds whole, the head less one letter, less two, the sounds less one.
    for kind in range(5):
        count = (1, 1, length, length, sound_count if sound_count >= FEWEST_LOOSE_SOUNDS else 0)[kind]
        for place in range(count):
            for earlier in range(place if kind == 3 else 1):
                form = sounds if kind in (1, 4) else letters
                if kind >= 2:
                    form = _without(form, place)
                if kind == 3:
                    form = _without(form, earlier)
                if kind in (1, 4):
                    form |= _SOUND_FORM
                buckets[at] = np.int64(np.uint64(form) * GOLDEN_RATIO >> np.uint64(32)) * size >> 32
                at += 1
    return at


@kernel
def _file_words(index: WordIndex, sound_table: np.ndarray, places: np.ndarray, ends: np.ndarray) -> None:
    """Fill an index by a counting sort. Word i goes in the buckets `places[ends[i]:ends[i + 1]]`."""
    letters, plain, offsets, masks, sounds, sound_ends, buckets, entries = index
    size = len(buckets) - 1
    for word in range(len(masks)):
        start, stop = offsets[word], offsets[word + 1]
        masks[word] = letter_mask(plain, start, stop)
        sound_ends[word] = sound_out(sound_table, letters, start, stop, sounds, start)
        head, heard = pack(plain, start, stop, PREFIX), pack(sounds, start, sound_ends[word], SOUNDS)
        ends[word + 1] = buckets_of(head, heard, size, places, ends[word])
    for at in range(ends[-1]):
        buckets[places[at]] += 1
    for bucket in range(size):
        buckets[bucket + 1] += buckets[bucket]
    for word in range(len(masks) - 1, -1, -1):
        for at in range(ends[word], ends[word + 1]):
            buckets[places[at]] -= 1
            entries[buckets[places[at]]] = word
