"""The search kernel against a plain reading of the error model."""

import random
from functools import cache

import numpy as np
import pytest
from rapidfuzz.distance import OSA

from textcomb_workers.numerics.strings import from_list
from textcomb_workers.spelling import parts
from textcomb_workers.spelling.dictionary.letters import BASE_LETTER, CODES, LONGEST, encode
from textcomb_workers.spelling.dictionary.mistakes import errors_of, uniform_errors
from textcomb_workers.spelling.dictionary.search import search
from textcomb_workers.spelling.dictionary.word_index import build_index
from textcomb_workers.spelling.neighbours import count_pairs, pair_keys
from textcomb_workers.spelling.rules import replaced
from textcomb_workers.text.tokens import AFTER_SPACE, CAPITAL, CODE, SENTENCE_START


def plain(word):
    return [CODES[letter] & BASE_LETTER for letter in word]


def sounds(word, errors):
    padded = [0, *plain(word), 0, 0]
    heard = [errors.sounds[tuple(padded[at : at + 4])] for at in range(len(word))]
    return [
        int(sound) for sound, before in zip(heard, [0, *heard], strict=False) if sound and sound != before
    ]


def cost(meant, typed, errors):
    around_meant, around_typed = [0, *plain(meant), 0], [0, *plain(typed), 0]

    @cache
    def edits(i, j):
        ways = [0.0] if i == j == 0 else []
        if i:
            ways.append(edits(i - 1, j) + errors.omit[tuple(around_meant[i - 1 : i + 2])])
        if j:
            ways.append(edits(i, j - 1) + errors.add[tuple(around_typed[j - 1 : j + 2])])
        if i and j:
            ways.append(edits(i - 1, j - 1) + errors.replace[CODES[meant[i - 1]], CODES[typed[j - 1]]])
        if i > 1 and j > 1 and meant[i - 2 : i] == typed[j - 2 : j][::-1]:
            ways.append(edits(i - 2, j - 2) + errors.swap)
        return min(ways)

    heard = sounds(meant, errors), sounds(typed, errors)
    first = plain(meant)[0] != plain(typed)[0] and heard[0][:1] != heard[1][:1]
    return (
        edits(len(meant), len(typed))
        + errors.sound_costs[min(OSA.distance(*heard), 2)]
        + first * errors.first
    )


def made_up(letters, seed):
    """Words and slips of them, so that long words have near neighbours too."""
    generator = random.Random(seed)
    words = [
        "".join(generator.choices(letters, k=generator.choice([1, 3, 4, 6, 8, 11, LONGEST])))
        for _ in range(60)
    ]

    def slipped(word):
        at, extra = generator.randrange(len(word)), generator.choice(["", *letters])
        return (word[:at] + extra + word[at + generator.randrange(2) :])[:LONGEST] or word

    listed = list(dict.fromkeys(words + [slipped(word) for word in words * 2]))
    return (
        listed,
        [slipped(slipped(word)) for word in words],
        np.float32([generator.uniform(1, 7) for _ in listed]),
    )


@pytest.mark.parametrize(("language", "letters"), [("en", "aeckhst"), ("es", "aábvhnñs"), ("pl", "oóuzżrłc")])
def test_scores_are_the_error_models_and_no_better_word_within_two_edits_is_missed(language, letters):
    listed, typed, priors = made_up(letters, 0)
    errors = errors_of(language)
    index = build_index(encode(from_list(listed)), errors)
    found, scores = search(encode(from_list(typed)), np.full(len(typed), -30), index, priors, errors, 3, 2.0)
    for word, candidates, row in zip(typed, found, scores, strict=True):
        for candidate, score in zip(candidates[candidates >= 0], row, strict=False):
            assert score == pytest.approx(priors[candidate] - cost(listed[candidate], word, errors), abs=1e-3)
        for number, other in enumerate(listed):
            if OSA.distance(plain(other), plain(word)) <= 2 and number not in candidates:
                assert priors[number] - cost(other, word, errors) <= max(row[-1], row[0] - 2) + 1e-3


def test_even_costs_give_norvigs_choice():
    listed, typed, priors = made_up("abcde", 1)
    errors = uniform_errors("en", 100.0)
    index = build_index(encode(from_list(listed)), errors)
    found, _ = search(encode(from_list(typed)), np.full(len(typed), -200), index, priors, errors, 1, 0)
    for word, candidate in zip(typed, found[:, 0], strict=True):
        edits, _, best = min((OSA.distance(word, other), -priors[at], at) for at, other in enumerate(listed))
        assert candidate == (best if edits <= 2 else -1)


def test_pairs_are_counted_within_texts():
    generator = np.random.default_rng(0)
    ids = generator.integers(0, 30, 70_000).astype(np.int32)
    indptr = np.sort(np.concatenate([[0, 0, len(ids)], generator.integers(0, len(ids), 9000)]))
    seen = np.concatenate([pair_keys(text[:-1], text[1:]) for text in np.split(ids, indptr[1:-1])])
    wanted = np.unique(seen)[::3]
    assert count_pairs(ids, indptr, wanted).tolist() == [np.sum(seen == key) for key in wanted]


def test_a_token_may_become_any_number_of_words():
    fixes = np.array([7, 8, 9], np.int32), np.array([0, 0, 1, 3])
    texts = (
        np.arange(5, dtype=np.int32),
        np.uint8([SENTENCE_START, 0, CAPITAL, 0, CODE]),
        np.array([0, 2, 2, 5]),
    )
    ids, flags, indptr = replaced(texts, np.array([0, 1, 2, 4]), np.array([2, 0, 2, 1]), *fixes)
    assert (ids.tolist(), indptr.tolist()) == ([8, 9, 8, 9, 3, 7], [0, 2, 2, 6])
    assert flags.tolist() == [SENTENCE_START, AFTER_SPACE, CAPITAL, CAPITAL | AFTER_SPACE, 0, CODE]


def test_each_affix_of_a_word_gives_a_stem():
    words = ["replies", "es", "słów", "red", "plain"]
    owners, stems = parts._stripped(from_list(words), "s es ies>y ów ed ed>e", are_prefixes=False)
    found = sorted(zip(owners.tolist(), stems.to_pylist(), strict=True))
    assert found == [
        (0, "repli"),
        (0, "replie"),
        (0, "reply"),
        (1, ""),
        (1, "e"),
        (2, "sł"),
        (3, "r"),
        (3, "re"),
    ]
    owners, stems = parts._stripped(from_list(words), "re un", are_prefixes=True)
    assert (owners.tolist(), stems.to_pylist()) == ([0, 3], ["plies", "d"])
