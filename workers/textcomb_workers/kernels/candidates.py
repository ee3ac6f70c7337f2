"""The likeliest words that a typed word was meant to be.

Two words within two edits become equal once each loses at most two letters, and so do their first seven
letters (Garbe's SymSpell). So each listed word is filed under the hashes of those shortened forms, and of
its sounds, whole and less one. A hash is only a bucket: all that is in it gets checked.
"""

from typing import NamedTuple

import numpy as np

from textcomb_workers.kernels.channel import Channel, edit_cost, letter_costs, sound_out
from textcomb_workers.kernels.edits import clear_pattern, distance, fewest_edits, letter_mask, load_pattern
from textcomb_workers.kernels.jit import inline, kernel, step
from textcomb_workers.kernels.letters import LONGEST, PLAIN, SYMBOLS, Spelt, read_only

PREFIX = 7
SOUNDS = 9  # of a word's first sounds are filed
FEWEST_LOOSE_SOUNDS = 5  # with fewer, one sound less fits thousands of words
MOST_FORMS = 1 + PREFIX + PREFIX * (PREFIX - 1) // 2 + 1 + SOUNDS

_SOUND_FORM = 1 << 50


class Index(NamedTuple):
    letters: np.ndarray  # uint8
    plain: np.ndarray  # uint8: the letters without accents
    offsets: np.ndarray  # int64[words + 1]
    masks: np.ndarray  # uint64[words]
    sounds: np.ndarray  # uint8: word i has sounds[offsets[i]:sound_ends[i]]
    sound_ends: np.ndarray  # int64[words]
    buckets: np.ndarray  # int32[a power of two + 1], into entries
    entries: np.ndarray  # int32: words


def build_index(words: Spelt, channel: Channel) -> Index:
    """The words have from 1 to LONGEST letters. Searches are quickest if the commonest come first."""
    count = len(words)
    index = Index(
        words.letters,
        words.letters & PLAIN,
        words.offsets,
        np.empty(count, np.uint64),
        np.zeros_like(words.letters),
        np.empty(count, np.int64),
        np.zeros(2 ** (8 * count).bit_length() + 1, np.int32),
        np.empty(count * MOST_FORMS, np.int32),
    )
    _file_words(index, channel.sounds, np.empty_like(index.entries), np.zeros(count + 1, np.int64))
    return index._replace(entries=index.entries[: index.buckets[-1]])


def search(
    typed: Spelt,
    floors: np.ndarray,
    index: Index,
    priors: np.ndarray,
    channel: Channel,
    most: int,
    window: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Each typed word's best candidates (int32[n, most]; -1 pads) and their scores, prior less cost.

    Candidates score above the word's floor and within `window` of its best. Ties go to the earlier word.
    """
    found = np.full((len(typed), most), -1, np.int32)
    scores = np.full((len(typed), most), -np.inf, np.float32)
    inputs = read_only(
        typed.letters, typed.offsets, floors.astype(np.float32), np.asarray(priors, np.float32)
    )
    _search(*inputs, Index(*read_only(*index)), channel, float(window), found, scores)
    weak = scores < scores[:, :1] - np.float32(window)
    found[weak], scores[weak] = -1, -np.inf
    return found, scores


@inline
def _packed(symbols: np.ndarray, start: int, stop: int) -> int:
    packed = 0
    for at in range(stop - 1, start - 1, -1):
        packed = packed << 5 | symbols[np.uint64(at)]
    return packed


@inline
def _without(packed: int, place: int) -> int:
    below = (1 << 5 * place) - 1
    return packed & below | packed >> 5 & ~below


@step
def _list_buckets(
    head: int, length: int, sounds: int, sound_count: int, size: int, buckets: np.ndarray, first: int
) -> int:
    """Write the buckets of a word's forms from `buckets[first]` on, closest first. Returns their end."""
    at = first
    for kind in range(5):
        count = (1, 1, length, length, sound_count if sound_count >= FEWEST_LOOSE_SOUNDS else 0)[kind]
        for place in range(count):
            for earlier in range(place if kind == 3 else 1):
                form = sounds if kind in (1, 4) else head
                if kind >= 2:
                    form = _without(form, place)
                if kind == 3:
                    form = _without(form, earlier)
                if kind in (1, 4):
                    form |= _SOUND_FORM
                buckets[at] = (
                    np.int64(np.uint64(form) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) * size >> 32
                )
                at += 1
    return at


@inline
def _buckets_of(
    plain: np.ndarray,
    start: int,
    stop: int,
    sounds: np.ndarray,
    end: int,
    size: int,
    buckets: np.ndarray,
    at: int,
) -> int:
    length, sound_count = min(stop - start, PREFIX), min(end - start, SOUNDS)
    head, heard = _packed(plain, start, start + length), _packed(sounds, start, start + sound_count)
    return _list_buckets(head, length, heard, sound_count, size, buckets, at)


@kernel
def _file_words(index: Index, sound_table: np.ndarray, places: np.ndarray, ends: np.ndarray) -> None:
    """Fill an index by a counting sort. Word i goes in the buckets `places[ends[i]:ends[i + 1]]`."""
    letters, plain, offsets, masks, sounds, sound_ends, buckets, entries = index
    size = len(buckets) - 1
    for word in range(len(masks)):
        start, stop = offsets[word], offsets[word + 1]
        masks[word] = letter_mask(plain, start, stop)
        sound_ends[word] = sound_out(sound_table, letters, start, stop, sounds, start)
        ends[word + 1] = _buckets_of(plain, start, stop, sounds, sound_ends[word], size, places, ends[word])
    for at in range(ends[-1]):
        buckets[places[at]] += 1
    for bucket in range(size):
        buckets[bucket + 1] += buckets[bucket]
    for word in range(len(masks) - 1, -1, -1):
        for at in range(ends[word], ends[word + 1]):
            buckets[places[at]] -= 1
            entries[buckets[places[at]]] = word


@inline
def _insert(found: np.ndarray, scores: np.ndarray, query: int, word: int, score: float) -> None:
    """Put a candidate in its place in a query's ranking, where it pushes out the last."""
    for rank in range(found.shape[1]):
        if score > scores[query, rank] or (score == scores[query, rank] and word < found[query, rank]):
            word, found[query, rank] = found[query, rank], word
            score, scores[query, rank] = scores[query, rank], score


@kernel
def _search(
    queries: np.ndarray,
    query_offsets: np.ndarray,
    floors: np.ndarray,
    priors: np.ndarray,
    index: Index,
    channel: Channel,
    window: float,
    found: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Each check costs more than the one before, and gives a tighter floor under the candidate's cost."""
    letters, plain, offsets, masks, sounds, sound_ends, buckets, entries = index
    replace, omit, add, sound_table, unlike, least, swap, first = channel
    typed, typed_plain = np.zeros(LONGEST + 1, np.uint8), np.zeros(LONGEST + 1, np.uint8)
    heard = np.zeros(LONGEST + 1, np.uint8)
    pattern, sound_pattern = np.zeros(SYMBOLS, np.uint64), np.zeros(SYMBOLS, np.uint64)
    omitted, added = np.zeros(LONGEST + 1, np.float32), np.zeros(LONGEST + 1, np.float32)
    table = np.zeros((LONGEST + 1, LONGEST + 1), np.float32)
    begins, ends = np.zeros(MOST_FORMS, np.int32), np.zeros(MOST_FORMS, np.int32)
    seen_by = np.zeros(len(masks), np.int32)
    for query in range(len(floors)):
        length = query_offsets[query + 1] - query_offsets[query]
        for at in range(length):
            typed[at + 1] = queries[query_offsets[query] + at]
            typed_plain[at + 1] = typed[at + 1] & PLAIN
        letter_costs(add, typed, 1, length + 1, added)
        for at in range(length):
            table[0, at + 1] = table[0, at] + added[at + 1]
        heard[1] = 0
        heard_end = sound_out(sound_table, typed, 1, length + 1, heard, 1)
        load_pattern(pattern, typed_plain, 1, length + 1)
        load_pattern(sound_pattern, heard, 1, heard_end)
        mask, bar = letter_mask(typed_plain, 1, length + 1), floors[query]
        farthest = min(max(2, (length + 2) // 2), len(least) - 1)
        forms = _buckets_of(typed_plain, 1, length + 1, heard, heard_end, len(buckets) - 1, begins, 0)
        for form in range(forms):  # in a loop of their own, the cache misses overlap
            begins[form], ends[form] = buckets[begins[form]], buckets[begins[form] + 1]
        for form in range(forms):
            for entry in range(begins[form], ends[form]):
                word = np.uint32(entries[np.uint64(entry)])
                room = priors[word] - bar
                edits = fewest_edits(mask, masks[word])
                if edits > farthest or least[edits] > room or seen_by[word] > query:
                    continue
                seen_by[word] = query + 1
                start, stop = offsets[word], offsets[word + np.uint32(1)]
                edits = distance(pattern, length, plain, start, stop, True)
                if edits > farthest or least[edits] > room:
                    continue
                unheard = distance(sound_pattern, heard_end - 1, sounds, start, sound_ends[word], True)
                if edits > 2 and unheard > (
                    min(heard_end - 1, sound_ends[word] - start) >= FEWEST_LOOSE_SOUNDS
                ):
                    continue
                cost = unlike[min(unheard, len(unlike) - 1)]
                if plain[start] != typed_plain[1] and sounds[start] != heard[1]:
                    cost += first
                if cost + least[edits] > room:
                    continue
                letter_costs(omit, letters, start, stop, omitted)
                cost += edit_cost(
                    replace, swap, letters, start, stop, omitted, typed, length, added, table, room - cost
                )
                if cost <= room:
                    _insert(found, scores, query, np.int32(word), np.float32(priors[word] - cost))
                    weakest = max(scores[query, 0] - window, scores[query, found.shape[1] - 1])
                    bar = max(bar, np.float32(weakest - 1e-3))  # the slack covers rounding
        clear_pattern(pattern, typed_plain, 1, length + 1)
        clear_pattern(sound_pattern, heard, 1, heard_end)
