"""Scores the clusters of every labelled corpus, and rewrites the tables in docs/clusters.md."""

import argparse
from collections.abc import Iterable
from functools import cache
from unittest.mock import patch

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

import textcomb
from benchmarks.pages import write_section
from benchmarks.timing import corpus
from textcomb.results.scores import confusion
from textcomb_workers.embeddings import stages as embedding_stages
from textcomb_workers.embeddings.data import TERM_EMBEDDINGS
from textcomb_workers.embeddings.models import embed
from textcomb_workers.languages.stop_words import stop_words

ENGLISH = ("20news", "bbc", "stackoverflow", "searchsnippets", "banking77", "tweets")
OTHERS = {"hwu64": "en", "spanish_news": "es", "polish_8tags": "pl"}
CHATS = ("chat1000", "chat1000b")
SEEDS = (0, 1, 2)
FOREIGN_ROWS = 400
SMALL = ("banking77", "hwu64", "stackoverflow", "searchsnippets", "bbc")
SMALL_ROWS, SMALL_CLASSES, SMALL_DRAWS = 300, 10, 10
PLANTED_ROWS, PLANTED_EACH = (1000, 300, 100), 6

EMBEDDED: dict[str, np.ndarray] = {}  # no seed changes a text's embedding, and it takes most of the time


@cache
def labelled(name: str) -> tuple[list[str], np.ndarray, int]:
    rows = corpus(name)
    classes, labels = np.unique([row["label"] for row in rows], return_inverse=True)
    return [row["text"] for row in rows], labels, len(classes)


def embed_once(model: str, texts: list[str], check=None) -> np.ndarray:
    if new := [text for text in texts if text not in EMBEDDED]:
        EMBEDDED.update(zip(new, embed(model, new), strict=True))
    return np.array([EMBEDDED[text] for text in texts])


def with_model(texts: list[str], **options) -> textcomb.Result:
    with patch.object(embedding_stages, "embed", embed_once):
        return textcomb.run(texts, model="english", **options)


@cache
def chosen(name: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The clusters when their number is chosen, and after a recut to the number of classes."""
    texts, _, classes = labelled(name)
    result = textcomb.run(texts, seed=seed)
    return result.groups(), result.recut(classes).groups()


def scikit_learn(name: str) -> float:
    (texts, _, classes), language = labelled(name), OTHERS.get(name, "en")
    dropped = "english" if language == "en" else sorted(filter(str.isalpha, stop_words(language)))
    weights = TfidfVectorizer(sublinear_tf=True, stop_words=dropped, min_df=2).fit_transform(texts)
    reduced = (TruncatedSVD(100, random_state=seed).fit_transform(weights) for seed in SEEDS)
    return np.mean(_nmis(name, map(_k_means, reduced, [classes] * len(SEEDS), SEEDS)))


def quality_table() -> str:
    def figures(name: str) -> list:
        texts, _, classes = labelled(name)
        given = _nmis(name, (textcomb.run(texts, clusters=classes, seed=seed).groups() for seed in SEEDS))
        free, recut = zip(*(chosen(name, seed) for seed in SEEDS), strict=True)
        counts = ", ".join(str(clusters.max() + 1) for clusters in free)
        later = np.mean(_nmis(name, free)), np.mean(_nmis(name, recut))
        return [str(classes), counts, scikit_learn(name), np.mean(given), min(given), *later]

    header = ["Classes", "Clusters chosen", "scikit-learn", "K given", "Worst seed", "K chosen", "Recut to K"]
    return _by_corpus(header, figures, ENGLISH, OTHERS)


def model_table() -> str:
    def figures(name: str) -> list:
        texts, _, classes = labelled(name)
        results = [with_model(texts, clusters=classes, seed=seed) for seed in SEEDS]
        by_terms = results[0].model.load(TERM_EMBEDDINGS)
        vectors = by_terms.of_rows(results[0].tfidf) if len(by_terms.terms) else embed_once("english", texts)
        peer = _nmis(name, (_k_means(vectors.astype(np.float32), classes, seed) for seed in SEEDS))
        ours = _nmis(name, (result.groups() for result in results))
        return [np.mean(peer), np.mean(ours), min(ours)]

    return _by_corpus(
        ["k-means on its vectors", "`--model english`", "Worst seed"], figures, ENGLISH, ["hwu64"]
    )


def small_table() -> str:
    def figures(name: str) -> list:
        (texts, labels, classes), found = labelled(name), []
        for generator in map(np.random.default_rng, range(SMALL_DRAWS)):
            rows = np.flatnonzero(np.isin(labels, generator.permutation(classes)[:SMALL_CLASSES]))
            rows = generator.permutation(rows)[:SMALL_ROWS]
            few, count = [texts[row] for row in rows], len(set(labels[rows]))
            results = (run(few, clusters=count) for run in (textcomb.run, with_model))
            found.append([confusion(labels[rows], result.groups()).nmi for result in results])
        return list(np.mean(found, axis=0))

    return _by_corpus(["Words alone", "`--model english`"], figures, SMALL)


def steady_table() -> str:
    def figures(name: str) -> list:
        texts, first = labelled(name)[0], chosen(name, 0)[0]
        kept = np.flatnonzero(np.random.default_rng(0).random(len(texts)) >= 0.01)
        fewer = textcomb.run([texts[row] for row in kept]).groups()
        pairs = (
            (first, chosen(name, 1)[0]),
            (first[kept], fewer),
            (first, textcomb.run(texts[::-1]).groups()[::-1]),
        )
        counts = ", ".join(str(clusters.max() + 1) for clusters in (first, *(other for _, other in pairs)))
        return [counts, *(confusion(*pair).accuracy for pair in pairs)]

    return _by_corpus(
        ["Clusters chosen", "Another seed", "1% fewer rows", "Rows reversed"], figures, (*ENGLISH, *OTHERS)
    )


def planted_table() -> str:
    """Each run gives the sizes to other classes, so that every one of 18 classes has each size once."""
    (titles, labels, _), messages = labelled("stackoverflow"), [row["text"] for row in corpus("messages")]
    sizes, rows, scores = len(PLANTED_ROWS), [], []
    for turn in range(sizes):
        subjects = [
            np.flatnonzero(labels == label)[: PLANTED_ROWS[(label + turn) % sizes]]
            for label in range(sizes * PLANTED_EACH)
        ]
        planted = np.concatenate(subjects)
        texts = [titles[row] for row in planted] + messages
        order = np.random.default_rng(turn).permutation(len(texts))
        result, best = textcomb.run([texts[row] for row in order]), np.zeros(len(subjects))
        for level in ("cluster", "fine"):
            group = result.groups(level)[np.argsort(order)] + 1  # 0 is no group
            shared = np.zeros((len(subjects), group.max() + 1))
            np.add.at(shared, (labels[planted], group[: len(planted)]), 1)
            f1 = 2 * shared / (shared.sum(axis=1, keepdims=True) + np.bincount(group))
            best = np.maximum(best, f1[:, 1:].max(axis=1))
        scores.append([best[np.array(list(map(len, subjects))) == size].mean() for size in PLANTED_ROWS])
        rows.append([turn + 1, len(result.clusters), f"{group.max():,}", *map(_figure, scores[-1])])
    rows.append(["**Mean**", "", "", *(_figure(mean, "**") for mean in np.mean(scores, axis=0))])
    return _table(["Run", "Clusters", "Fine groups", *(f"{size:,} rows" for size in PLANTED_ROWS)], rows)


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


def _k_means(vectors: np.ndarray, clusters: int, seed: int) -> np.ndarray:
    return KMeans(clusters, n_init=3, random_state=seed).fit_predict(normalize(vectors))


def _nmis(name: str, clusterings: Iterable[np.ndarray]) -> list[float]:
    return [confusion(labelled(name)[1], clusters).nmi for clusters in clusterings]


def _by_corpus(header: list[str], figures, averaged: Iterable[str], others: Iterable[str] = ()) -> str:
    """A row of `figures(name)` for each corpus, and the mean of the numbers of those that are `averaged`."""
    first, rest = ({name: figures(name) for name in names} for names in (averaged, others))
    columns = zip(*first.values(), strict=True)
    means = ["" if isinstance(column[0], str) else _figure(np.mean(column), "**") for column in columns]
    rows = [[f"`{name}`", *map(_figure, row)] for name, row in (first | rest).items()]
    rows.insert(len(first), ["**Mean**", *means])
    return _table(["Corpus", *header], rows)


def _figure(value: float | str, emphasis: str = "") -> str:
    return value if isinstance(value, str) else f"{emphasis}{value:.3f}{emphasis}"


def _table(header: list[str], rows: Iterable[list]) -> str:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


TABLES = {
    "quality": quality_table,
    "steady": steady_table,
    "planted": planted_table,
    "model": model_table,
    "small": small_table,
    "chats": chat_table,
    "assign": assign_table,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES, help="the tables to measure")
    for section in parser.parse_args().only:
        text = TABLES[section]()
        print(text, flush=True)
        write_section("clusters.md", section, text)


if __name__ == "__main__":
    main()
