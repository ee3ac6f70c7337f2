"""The corrector's accuracy, harm and speed. `python -m benchmarks.spelling` writes the docs' tables."""

import random
import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from itertools import compress

import numpy as np

import textcomb
from benchmarks.pages import write_section
from benchmarks.timing import DATA, Comparison, corpus, race
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.spelling.dictionary.letters import encode
from textcomb_workers.spelling.dictionary.lexicon import lexicon
from textcomb_workers.spelling.dictionary.mistakes import errors_of
from textcomb_workers.spelling.dictionary.search import search
from textcomb_workers.spelling.dictionary.word_index import build_index
from textcomb_workers.spelling.survey import is_spellable

TARGETS = {"norvig2": 0.85, "aspell": 0.62, "birkbeck": 0.42}
SPEED_WORDS = 70_000
_WORDS = re.compile(r"([^\W\d_]+)")

Mistake = Callable[[str, random.Random], str | None]
Corrector = Callable[[list[str]], list[str]]


def pairs(name: str) -> list[tuple[str, str]]:
    """Wrong and right, lower-cased."""
    lines = (DATA / "spelling" / f"{name}.tsv").read_text("utf-8").lower().splitlines()
    return [tuple(line.split("\t")) for line in lines]


@cache
def codespell_pairs() -> list[tuple[str, str]]:
    """codespell's misspellings that have one correction, both in plain letters."""
    text = (files("codespell_lib") / "data" / "dictionary.txt").read_text("utf-8")
    return re.findall(r"^([a-z]{3,32})->([a-z ]+)$", text, re.MULTILINE)


def is_held_out(right: str) -> bool:
    """Half of codespell's list is never fitted on. A word's forms stay in one half."""
    return zlib.crc32(right[:4].encode()) % 2 == 1


def well_known() -> list[tuple[str, str]]:
    """The held-out misspellings that are made so often that wordfreq lists them."""
    held_out = [pair for pair in codespell_pairs() if is_held_out(pair[1])]
    listed = lexicon("en").look_up(from_list([wrong for wrong, _ in held_out])).zipf > 0
    return list(compress(held_out, listed))


def not_fitted_on(name: str) -> list[tuple[str, str]]:
    """A set without the misspellings that the odds were fitted on. Only `birkbeck` has any."""
    from fitting import misspellings

    fitted = {wrong for wrong, _ in misspellings.codespell() + misspellings.holbrook()}
    return [pair for pair in pairs(name) if pair[0] not in fitted]


def best_candidates(words: list[str], index=None) -> list[str]:
    """Without a corpus or a context. A word that is not in doubt stays as it is."""
    known, typed = lexicon("en"), from_list(words)
    entries = known.look_up(typed)
    asked = np.flatnonzero(is_spellable(typed, "en", 1) & (entries.target < 0))
    floors = np.full(len(asked), -20.0)
    found, _ = search(
        encode(typed.take(asked)), floors, index or known.index, known.target_zipf, errors_of("en"), 1, 0
    )
    best, answered = list(words), found[:, 0] >= 0
    for place, word in zip(asked[answered], known.targets.take(found[answered, 0]).to_pylist(), strict=True):
        best[place] = word
    return best


def symspell():
    from symspellpy import SymSpell

    peer = SymSpell(max_dictionary_edit_distance=2, prefix_length=7)
    peer.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)
    return peer


def peer_candidates(words: list[str], peer) -> list[str]:
    from symspellpy import Verbosity

    return [peer.lookup(word, Verbosity.TOP, 2, include_unknown=True)[0].term for word in words]


def right_share(name: str, choose: Callable[[list[str]], list[str]]) -> float:
    wrong, right = zip(*pairs(name), strict=True)
    return float(np.mean([a == b for a, b in zip(choose(list(wrong)), right, strict=True)]))


def real_mistakes(*names: str) -> Mistake:
    ways = defaultdict(list)
    for wrong, right in sorted({pair for name in names for pair in not_fitted_on(name)}):
        if wrong.isalpha() and wrong != right:
            ways[right].append(wrong)
    return lambda word, generator: generator.choice(ways[word]) if word in ways else None


def slip(word: str, generator: random.Random) -> str | None:
    """One letter dropped, doubled, swapped with the next, or replaced by the key beside it."""
    if len(word) < 5:
        return None
    at, keys = generator.randrange(len(word) - 1), "qwertyuiopoasdfghjklkzxcvbnmn"
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    beside = keys[keys.index(letter) + 1] if letter in keys else ""
    return head + generator.choice([tail, 2 * letter + tail, tail[0] + letter + tail[1:], beside + tail])


def without_accents(word: str, generator: random.Random) -> str:
    return unicodedata.normalize("NFD", word.replace("ł", "l")).encode("ascii", "ignore").decode()


def planted(texts: list[str], mistake: Mistake, rate: float, correct: Corrector):
    """How many mistakes were made, the share restored, and the share of the other words changed."""
    generator, clean = random.Random(0), [_WORDS.split(text) for text in texts]
    noisy = [list(pieces) for pieces in clean]
    for pieces in noisy:
        for at in range(1, len(pieces), 2):
            if pieces[at].islower() and generator.random() < rate:
                pieces[at] = mistake(pieces[at], generator) or pieces[at]
    return _outcome(clean, noisy, correct)


def planted_once(texts: list[str], mistakes: list[tuple[str, str]], correct: Corrector):
    """Like `planted`, with each misspelling in the place of one use of its word, if it has one to spare."""
    generator, clean = random.Random(0), [_WORDS.split(text) for text in texts]
    noisy, uses = [list(pieces) for pieces in clean], defaultdict(list)
    for pieces in noisy:
        for at in range(1, len(pieces), 2):
            uses[pieces[at]].append((pieces, at))
    for wrong, right in mistakes:
        if uses[right]:
            pieces, at = uses[right].pop(generator.randrange(len(uses[right])))
            pieces[at] = wrong
    return _outcome(clean, noisy, correct)


def _outcome(clean: list[list[str]], noisy: list[list[str]], correct: Corrector):
    made = restored = others = changed = 0
    for right, typed, text in zip(clean, noisy, correct(["".join(pieces) for pieces in noisy]), strict=True):
        for was, saw, now in zip(right[1::2], typed[1::2], _aligned(typed[1::2], text), strict=True):
            made, restored = made + (saw != was), restored + (saw != was == now)
            others, changed = others + (saw == was), changed + (saw == was != now)
    return made, restored / made, changed / others


def _aligned(typed: list[str], corrected: str) -> list[str]:
    """What each typed word became, which may be two words."""
    words = _WORDS.findall(corrected)
    spare, at, became = len(words) - len(typed), 0, []
    for place, word in enumerate(typed):
        ahead = typed[place + 1 : place + 4]
        fits = [sum(map(str.__eq__, ahead, words[at + size : at + size + 3])) for size in (1, 2)]
        two = spare > 0 and words[at] != word and ("".join(words[at : at + 2]) == word or fits[1] > fits[0])
        became.append(" ".join(words[at : at + 1 + two]))
        at, spare = at + 1 + two, spare - two
    return became


def our_texts(texts: list[str]) -> list[str]:
    return textcomb.correct(texts)["text"].to_pylist()


def peer_texts(texts: list[str], peer) -> list[str]:
    @cache
    def best(word: str) -> str:
        choice = peer_candidates([word.lower()], peer)[0]
        return word if choice == word.lower() else choice.replace("'", "")

    return [_WORDS.sub(lambda match: best(match[0]), text) for text in texts]


def texts_of(name: str) -> list[str]:
    return [row["text"] for row in corpus(name)]


def comparisons(rounds: int) -> Iterator[Comparison]:
    """The words of 20news in order of first use, then Norvig's, whose answers are known."""
    checks, known = pairs("norvig2"), lexicon("en")
    distinct = dict.fromkeys(re.findall("[a-z]{3,32}", " ".join(texts_of("20news")).lower()))
    listed = symspell().words
    unknown = [word for word in distinct if word not in listed]
    words = (unknown + [word for word in distinct if word in listed])[: SPEED_WORDS - len(checks)]
    words += [wrong for wrong, _ in checks]

    def ours() -> list[str]:
        return best_candidates(words, build_index(encode(known.targets), errors_of("en")))

    def agree(*answers: list[str]) -> None:
        right = [
            sum(a == b for a, (_, b) in zip(best[-len(checks) :], checks, strict=True)) for best in answers
        ]
        assert right[0] >= right[1] > len(checks) / 2, right

    times = race(ours, lambda: peer_candidates(words, symspell()), agree, rounds)
    note = f"one thread; {min(len(unknown), SPEED_WORDS):,} are not in symspellpy's dictionary"
    yield Comparison(
        f"Correcting {len(words):,} distinct words, index build included", "symspellpy", *times, 15, note=note
    )


def main() -> None:
    peer = symspell()
    lines = ["| Set | Pairs | textcomb | symspellpy |", "|---|---|---|---|"]
    for name in TARGETS:
        ours, theirs = (
            right_share(name, best_candidates),
            right_share(name, lambda w: peer_candidates(w, peer)),
        )
        lines.append(f"| `{name}` | {len(pairs(name)):,} | {ours:.3f} | {theirs:.3f} |")
    write_section("spelling.md", "candidates", "\n".join(lines))

    norvig, birkbeck = real_mistakes("norvig1", "norvig2"), real_mistakes("birkbeck")
    trials = [
        ("bbc", "Real: Norvig's sets", norvig, 0.1, our_texts),
        ("bbc", "The same, corrected by symspellpy", norvig, 0.1, lambda texts: peer_texts(texts, peer)),
        ("bbc", "Real: Aspell's list", real_mistakes("aspell"), 0.1, our_texts),
        ("bbc", "Real: Birkbeck", birkbeck, 0.02, our_texts),
        ("bbc", "The same, corrected by symspellpy", birkbeck, 0.02, lambda texts: peer_texts(texts, peer)),
        ("bbc", "Generated: slips", slip, 0.02, our_texts),
        ("spanish_news", "Generated: slips", slip, 0.02, our_texts),
        ("spanish_news", "Generated: accents left out", without_accents, 0.3, our_texts),
        ("polish_8tags", "Generated: slips", slip, 0.02, our_texts),
        ("polish_8tags", "Generated: accents left out", without_accents, 0.3, our_texts),
    ]
    lines = [
        "| Corpus | Mistakes | Chance | Planted | Restored | Other words changed |",
        "|---|---|---|---|---|---|",
    ]
    held_out = random.Random(0).sample([pair for pair in codespell_pairs() if is_held_out(pair[1])], 3000)
    for label, mistakes in (("Real: well-known ones", well_known()), ("Real: any of codespell's", held_out)):
        made, restored, changed = planted_once(texts_of("bbc"), mistakes, our_texts)
        lines.append(f"| `bbc` | {label} | Each once | {made:,} | {restored:.3f} | {changed:.3%} |")
    for name, label, mistake, rate, correct in trials:
        made, restored, changed = planted(texts_of(name), mistake, rate, correct)
        lines.append(f"| `{name}` | {label} | {rate:.0%} | {made:,} | {restored:.3f} | {changed:.3%} |")
    write_section("spelling.md", "planted", "\n".join(lines))


if __name__ == "__main__":
    main()
