"""Scores the clusters of every labelled corpus, and rewrites the tables in docs/clusters.md."""

import argparse
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

import textcomb
from benchmarks.pages import write_section
from benchmarks.timing import corpus
from textcomb.results.scores import confusion
from textcomb_workers.embeddings.stages import embed
from textcomb_workers.languages.stop_words import stop_words

ENGLISH = ("20news", "bbc", "stackoverflow", "searchsnippets", "banking77", "tweets")
OTHERS = {"spanish_news": "es", "polish_8tags": "pl"}
CHATS = ("chat1000", "chat1000b")
SEEDS = (0, 1, 2)
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
COLUMNS = ("scikit-learn", "K given", "Worst seed", "K chosen", "Recut to K", "K given, `--model`")
FOREIGN_ROWS = 400


@cache
def labelled(name: str) -> tuple[list[str], np.ndarray, int]:
    rows = corpus(name)
    classes, labels = np.unique([row["label"] for row in rows], return_inverse=True)
    return [row["text"] for row in rows], labels, len(classes)


def embeddings(name: str, folder: Path) -> np.ndarray:
    """What `--model` computes. It takes minutes, and no seed changes it, so it is kept."""
    path = folder / f"{name}.minilm.npy"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        np.save(path, embed(MODEL, labelled(name)[0]))
    return np.load(path)


def scikit_learn(name: str, seed: int) -> np.ndarray:
    texts, _, classes = labelled(name)
    dropped = sorted(filter(str.isalpha, stop_words(OTHERS[name]))) if name in OTHERS else "english"
    weights = TfidfVectorizer(sublinear_tf=True, stop_words=dropped, min_df=2).fit_transform(texts)
    vectors = normalize(TruncatedSVD(100, random_state=seed).fit_transform(weights))
    return KMeans(classes, n_init=3, random_state=seed).fit_predict(vectors)


def score(name: str, folder: Path | None) -> tuple[list[float], list[int]]:
    """The corpus's figure in each of COLUMNS, and the number of clusters that each seed chose."""
    texts, labels, classes = labelled(name)
    figures, chosen = defaultdict(list), []
    for seed in SEEDS:
        free = textcomb.run(texts, seed=seed)
        chosen.append(free.info["counts"]["clusters"])
        found = {
            "scikit-learn": scikit_learn(name, seed),
            "K given": textcomb.run(texts, clusters=classes, seed=seed).groups(),
            "K chosen": free.groups(),
            "Recut to K": free.recut(classes).groups(),
        }
        if folder and name in ENGLISH:
            given = embeddings(name, folder)
            found[COLUMNS[-1]] = textcomb.run(texts, clusters=classes, seed=seed, embeddings=given).groups()
        for column, clusters in found.items():
            figures[column].append(confusion(labels, clusters).nmi)
    figures["Worst seed"] = [min(figures["K given"])]
    return [np.mean(figures.get(column, np.nan)) for column in COLUMNS], chosen


def quality_table(folder: Path | None) -> str:
    rows, english = [], []
    for name in (*ENGLISH, *OTHERS):
        figures, chosen = score(name, folder)
        rows.append([f"`{name}`", labelled(name)[2], ", ".join(map(str, chosen)), *map(_figure, figures)])
        print(*rows[-1], flush=True)
        english.append(figures)
        if name == ENGLISH[-1]:
            rows.append(["**Mean**", "", "", *(_figure(mean, "**") for mean in np.mean(english, axis=0))])
    return _table(["Corpus", "Classes", "Clusters chosen", *COLUMNS], rows)


def chat_table() -> str:
    rows = []
    for name in CHATS:
        texts, labels, _ = labelled(name)
        found = (textcomb.run(texts, clusters=2, seed=seed).groups() for seed in SEEDS)
        rows.append([f"`{name}`", *(f"{confusion(labels, clusters).accuracy:.1%}" for clusters in found)])
    return _table(["Corpus", *(f"Accuracy, seed {seed}" for seed in SEEDS)], rows)


def assign_table() -> str:
    rows = []
    for name in ENGLISH:
        texts, labels, classes = labelled(name)
        kept = len(texts) * 4 // 5
        result = textcomb.run(texts[:kept], clusters=classes)
        placed = result.assign(texts[kept:])
        # NMI grows as a sample shrinks, so the seen texts are scored in samples of the same size.
        samples = zip(np.array_split(labels[:kept], 4), np.array_split(result.groups(), 4), strict=True)
        seen = np.mean([confusion(*sample).nmi for sample in samples])
        unseen = confusion(labels[kept:], placed["cluster"].fill_null(-1)).nmi
        others = (labelled(other)[0][:FOREIGN_ROWS] for other in ENGLISH if other != name)
        foreign = [np.mean(result.assign(sample)["novel"]) for sample in others]
        shares = np.mean(placed["novel"]), np.mean(foreign), min(foreign)
        rows.append([f"`{name}`", _figure(seen), _figure(unseen), *(f"{share:.0%}" for share in shares)])
    header = [
        "Map",
        "NMI, seen",
        "NMI, unseen",
        "Novel: held out",
        "Novel: other corpora",
        "The least of those",
    ]
    return _table(header, rows)


def _figure(value: float, emphasis: str = "") -> str:
    return "" if np.isnan(value) else f"{emphasis}{value:.3f}{emphasis}"


def _table(header: list[str], rows: Iterable[list]) -> str:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--no-model", action="store_true", help="leave out the column that needs the `model` extra"
    )
    default = user_cache_path("textcomb") / "benchmarks"
    parser.add_argument("--keep", type=Path, default=default, help="the folder that keeps the embeddings")
    arguments = parser.parse_args()
    folder = None if arguments.no_model else arguments.keep
    for section, table in (
        ("chats", chat_table),
        ("assign", assign_table),
        ("quality", lambda: quality_table(folder)),
    ):
        text = table()
        print(text, flush=True)
        write_section("clusters.md", section, text)


if __name__ == "__main__":
    main()
