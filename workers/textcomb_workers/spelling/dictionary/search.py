"""The likeliest words that a typed word was meant to be."""

import numpy as np

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.edit_distance import (
    clear_pattern,
    distance,
    fewest_edits,
    letter_mask,
    load_pattern,
    popcount,
)
from textcomb_workers.numerics.jit import inline, kernel
from textcomb_workers.numerics.kept import kept
from textcomb_workers.spelling.dictionary.error_model import ErrorModel, edit_cost, letter_costs, sound_out
from textcomb_workers.spelling.dictionary.letters import (
    BASE_LETTER,
    LONGEST,
    SYMBOLS,
    EncodedWords,
)
from textcomb_workers.spelling.dictionary.word_index import (
    FEWEST_LOOSE_SOUNDS,
    MOST_FORMS,
    PREFIX,
    SOUNDS,
    WordIndex,
    buckets_of,
    pack,
)


def search(
    typed: EncodedWords,
    floors: np.ndarray,
    index: WordIndex,
    priors: np.ndarray,
    errors: ErrorModel,
    most: int,
    window: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Each typed word's best candidates (int32[n, most]; -1 pads) and their scores, prior less cost.

    Candidates score above the word's floor and within `window` of its best. Ties go to the earlier word.
    """
    found = np.full((len(typed), most), -1, np.int32)
    scores = np.full((len(typed), most), -np.inf, np.float32)
    inputs = map(frozen, (typed.letters, typed.offsets, floors.astype(np.float32), *_with_ceilings(priors)))
    if len(priors):
        _search(*inputs, WordIndex(*map(frozen, index)), errors, float(window), found, scores)
    weak = scores < scores[:, :1] - np.float32(window)
    found[weak], scores[weak] = -1, -np.inf
    return found, scores


@kept
def _with_ceilings(priors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In float32, and the highest prior from each word on."""
    priors = priors.astype(np.float32)
    return priors, np.maximum.accumulate(priors[::-1])[::-1].copy()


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
    ceilings: np.ndarray,
    index: WordIndex,
    errors: ErrorModel,
    window: float,
    found: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Each check costs more than the one before, and gives a tighter floor under the candidate's cost."""
    letters, plain, offsets, masks, sounds, sound_ends, buckets, entries = index
    replace, omit, add, sound_table, sound_costs, most_edits, least_omit, least_other, swap, first = errors
    typed, typed_plain = np.zeros(LONGEST + 1, np.uint8), np.zeros(LONGEST + 1, np.uint8)
    heard = np.zeros(LONGEST + 1, np.uint8)
    pattern, sound_pattern = np.zeros(SYMBOLS, np.uint64), np.zeros(SYMBOLS, np.uint64)
    omitted, added = np.zeros(LONGEST + 1, np.float32), np.zeros(LONGEST + 1, np.float32)
    table = np.zeros((LONGEST + 1, LONGEST + 1), np.float32)
    begins, ends = np.zeros(MOST_FORMS, np.int32), np.zeros(MOST_FORMS, np.int32)
    firsts = np.zeros(MOST_FORMS, np.int32)
    seen_by = np.zeros(len(masks), np.int32)
    three_off = 3 * least_omit + sound_costs[1]
    for query in range(len(floors)):
        length = query_offsets[query + 1] - query_offsets[query]
        for at in range(length):
            typed[at + 1] = queries[query_offsets[query] + at]
            typed_plain[at + 1] = typed[at + 1] & BASE_LETTER
        letter_costs(add, typed, 1, length + 1, added)
        for at in range(length):
            table[0, at + 1] = table[0, at] + added[at + 1]
        heard[1] = 0
        heard_end = sound_out(sound_table, typed, 1, length + 1, heard, 1)
        load_pattern(pattern, typed_plain, 1, length + 1)
        load_pattern(sound_pattern, heard, 1, heard_end)
        mask, threshold = letter_mask(typed_plain, 1, length + 1), floors[query]
        farthest = min(max(2, (length + 2) // 2), most_edits)
        packed = pack(typed_plain, 1, length + 1, PREFIX), pack(heard, 1, heard_end, SOUNDS)
        forms = buckets_of(packed[0], packed[1], len(buckets) - 1, begins, 0)
        for form in range(forms):  # in loops of their own, the cache misses overlap
            begins[form], ends[form] = buckets[begins[form]], buckets[begins[form] + 1]
        for form in range(forms):
            firsts[form] = entries[min(begins[form], len(entries) - 1)]
        head = min(length, PREFIX)
        two_off, by_sound = 2 + head, 2 + head + head * (head - 1) // 2  # where those forms begin
        for form in range(forms):
            # A word that no earlier form found is at least this far off.
            nearest = 0 if form < two_off else 2 * least_omit if form < by_sound else three_off
            for entry in range(begins[form], ends[form]):
                word = np.uint32(firsts[form] if entry == begins[form] else entries[np.uint64(entry)])
                if ceilings[word] - nearest < threshold:
                    break
                budget = priors[word] - threshold
                edits, extra_letters = fewest_edits(mask, masks[word]), popcount(mask & ~masks[word])
                least = least_other * extra_letters + least_omit * (edits - extra_letters)
                if (edits > farthest) | (least > budget) | (seen_by[word] > query):
                    continue
                seen_by[word] = query + 1
                start, stop = offsets[word], offsets[word + np.uint32(1)]
                edits = distance(pattern, length, plain, start, stop, True)
                omissions = (edits + stop - start - length) >> 1  # at most
                least = least_omit * omissions + least_other * (edits - omissions)
                if edits > farthest or least > budget:
                    continue
                if edits > 2 and 1 < form < by_sound:
                    seen_by[word] = 0  # so far off, it counts only if its sounds find it
                    continue
                sound_edits = distance(sound_pattern, heard_end - 1, sounds, start, sound_ends[word], True)
                loose = min(heard_end - 1, sound_ends[word] - start) >= FEWEST_LOOSE_SOUNDS
                if edits > 2 and sound_edits > loose:
                    continue
                cost = sound_costs[min(sound_edits, len(sound_costs) - 1)]
                if plain[start] != typed_plain[1] and sounds[start] != heard[1]:
                    cost += first
                if cost + least > budget:
                    continue
                letter_costs(omit, letters, start, stop, omitted)
                cost += edit_cost(
                    replace, swap, letters, start, stop, omitted, typed, length, added, table, budget - cost
                )
                if cost <= budget:
                    _insert(found, scores, query, np.int32(word), np.float32(priors[word] - cost))
                    weakest = max(scores[query, 0] - window, scores[query, found.shape[1] - 1])
                    threshold = max(threshold, np.float32(weakest - 1e-3))  # the slack covers rounding
        clear_pattern(pattern, typed_plain, 1, length + 1)
        clear_pattern(sound_pattern, heard, 1, heard_end)
