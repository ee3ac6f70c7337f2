"""How well duplicates are found and records matched. Writes its tables into docs/duplicates.md."""

import random
import string
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

import textcomb
from benchmarks.pages import write_section
from benchmarks.timing import DATA, corpus
from textcomb_workers.settings import Settings

THRESHOLDS = (1.0, Settings.threshold, 0.8, 0.7, 0.6, 0.5, 0.4)
MATCHERS = {
    "words (the default)": {},
    "`--fuzzy 0.75`": {"fuzzy": 0.75},
    "`--terms chars`": {"terms": "chars"},
}


def read_records(path: Path) -> list[str]:
    return [line.split("\t")[1] for line in path.read_text("utf-8").splitlines()[1:]]


def read_matches(path: Path) -> list[tuple[int, ...]]:
    return [tuple(map(int, line.split())) for line in path.read_text("utf-8").splitlines()[1:]]


def cora_scores(folder: Path, threshold: float) -> tuple[float, float]:
    """Precision and recall of the pairs of records that end in one group."""
    true = {tuple(sorted(pair)) for pair in read_matches(folder / "matches.tsv")}
    found = textcomb.duplicates(read_records(folder / "records.tsv"), threshold=threshold)
    groups = {}
    for row, first in enumerate(found["duplicate_of"].to_pylist()):
        groups.setdefault(row if first is None else first, []).append(row)
    pairs = {pair for rows in groups.values() for pair in combinations(rows, 2)}
    return len(pairs & true) / len(pairs), len(pairs & true) / len(true)


def best_match_accuracy(folder: Path, match) -> list[float]:
    """With each shop's list as the queries in turn, the share whose best match is the right one."""
    a, b = read_records(folder / "a.tsv"), read_records(folder / "b.tsv")
    pairs, in_b, in_a = read_matches(folder / "matches.tsv"), match(b, a), match(a, b)
    return [np.mean([in_b.get(i) == j for i, j in pairs]), np.mean([in_a.get(j) == i for i, j in pairs])]


def match_ours(stored: list[str], queries: list[str], **options) -> dict[int, int]:
    found = textcomb.run(stored, **options).similar(queries, 1)
    return dict(zip(found["query"].to_pylist(), found["row"].to_pylist(), strict=True))


def match_peer(stored: list[str], queries: list[str]) -> dict[int, int]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    trigrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), sublinear_tf=True).fit(
        stored + queries
    )
    return dict(
        enumerate((trigrams.transform(queries) @ trigrams.transform(stored).T).toarray().argmax(axis=1))
    )


def mistype(text: str, typos: int, generator: random.Random) -> str:
    """Drop, add, change or swap a letter in some words of five letters or more."""
    words = text.split(" ")
    places = [place for place, word in enumerate(words) if len(word) >= 5 and word.isalpha()]
    for place in generator.sample(places, min(typos, len(places))):
        word, letter = words[place], generator.choice(string.ascii_lowercase)
        at = generator.randrange(len(word) - 1)
        middle = ("", letter + word[at], letter, word[at + 1] + word[at])
        kind = generator.randrange(4)
        words[place] = word[:at] + middle[kind] + word[at + (2 if kind == 3 else 1) :]
    return " ".join(words)


def reword(text: str, share: float, generator: random.Random) -> str:
    """Replace a share of the words, scattered through the text."""
    words = text.split(" ")
    for place in generator.sample(range(len(words)), round(share * len(words))):
        words[place] = generator.choice(("green", "table", "river", "slowly", "window"))
    return " ".join(words)


def planted_recall(texts: list[str], change, amount, copies: int = 500) -> float:
    """The share of changed copies, put after the texts, that end in their original's group."""
    generator = random.Random(0)
    found = textcomb.duplicates(texts + [change(text, amount, generator) for text in texts[:copies]])
    first = found["duplicate_of"].fill_null(-1).to_numpy()
    group = np.where(first < 0, np.arange(len(first)), first)
    return float(np.mean(group[len(texts) :] == group[:copies]))


def main() -> None:
    cora = ["| Threshold | Precision | Recall | F1 |", "|---|---|---|---|"]
    for threshold in THRESHOLDS:
        precision, recall = cora_scores(DATA / "dupes" / "cora", threshold)
        name = f"{threshold} (the default)" if threshold == Settings.threshold else threshold
        cora.append(f"| {name} | {precision:.3f} | {recall:.3f} | {2 / (1 / precision + 1 / recall):.3f} |")

    planted = ["| Texts | Change to the copy | Found |", "|---|---|---|"]
    for name, description, change, amount in (
        ("banking77", "one typo", mistype, 1),
        ("banking77", "two typos", mistype, 2),
        ("bbc", "twenty typos", mistype, 20),
        ("bbc", "5% of the words replaced", reword, 0.05),
        ("bbc", "20% of the words replaced", reword, 0.2),
    ):
        recall = planted_recall([row["text"] for row in corpus(name)], change, amount)
        planted.append(f"| `{name}` | {description} | {recall:.1%} |")

    products = ["| Matched by | Abt's products in Buy's | Buy's in Abt's |", "|---|--:|--:|"]
    matchers = {name: partial(match_ours, **options) for name, options in MATCHERS.items()}
    for name, match in (matchers | {"scikit-learn's trigrams": match_peer}).items():
        products.append(
            "| {} | {:.3f} | {:.3f} |".format(name, *best_match_accuracy(DATA / "dupes" / "abt_buy", match))
        )

    for name, lines in (("cora", cora), ("planted", planted), ("abt_buy", products)):
        print(*lines, "", sep="\n")
        write_section("similar.md" if lines is products else "duplicates.md", name, "\n".join(lines))


if __name__ == "__main__":
    main()
