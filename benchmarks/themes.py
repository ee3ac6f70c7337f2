"""The quality of `tag`, beside plain keyword search and logistic regression.

python -m benchmarks.themes [--model english] [--seeds 3] [one keywords examples]
"""

import argparse
from collections import Counter
from functools import cache

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

import textcomb
from benchmarks.timing import DATA, corpus
from textcomb.inputs.code_frame import read_themes

INTENTS = ("banking77", "hwu64", "stackoverflow")
# Model-written, and no part of any target: they show whether what suits the restaurants suits others.
ASSISTANT = {
    "weather": "weather, rain, forecast",
    "alarm": "alarm, wake",
    "email": "email, inbox",
    "calendar": "calendar, meeting, event",
    "transport": "train, taxi, traffic",
    "cooking": "recipe, cook",
    "news": "news, headlines",
    "takeaway": "takeaway, delivery",
    "lists": "list",
    "social": "tweet, facebook",
    "iot": "lights, vacuum, coffee",
}


@cache
def mapped(name, model):
    rows = corpus(name)
    return rows, textcomb.run([row["text"] for row in rows], model=model)


def scores_of(result, names):
    scores, tags = np.zeros((len(result.documents), len(names))), result.themes.to_pydict()
    scores[tags["row"], list(map(names.index, tags["theme"]))] = np.maximum(tags["score"], 1e-9)
    return scores


def by_examples(name, model, seed, count, least=0, named=True, complete=True, one=False):
    """Micro F1 on the other texts, ours and the peer's. With `one` it is the accuracy."""
    rows, result = mapped(name, model)
    labels = [row.get("labels", [row.get("label")]) for row in rows]
    classes = sorted(
        label for label, size in Counter(one for own in labels for one in own).items() if size >= least
    )
    truth, generator = np.array([[c in own for c in classes] for own in labels]), np.random.default_rng(seed)
    listed = np.zeros_like(truth)
    for column in range(len(classes)):
        listed[generator.choice(np.flatnonzero(truth[:, column]), count, replace=False), column] = True
    shown = listed.any(axis=1)
    listed = truth & shown[:, None] if complete else listed
    names = [str(label) if named else f"zq{at}" for at, label in enumerate(classes)]
    table = [{"theme": names[column], "example": rows[row]["text"]} for row, column in np.argwhere(listed)]
    ours = scores_of(result.tag(table, one), names) > 0

    weights = TfidfVectorizer(sublinear_tf=True).fit_transform(row["text"] for row in rows)
    peer = LogisticRegression(C=10, class_weight="balanced")
    odds = np.column_stack([peer.fit(weights[shown], y[shown]).decision_function(weights) for y in listed.T])
    theirs = odds.argmax(axis=1)[:, None] == np.arange(len(classes)) if one else odds > 0
    return [f1_score(truth[~shown], found[~shown], average="micro") for found in (ours, theirs)]


def by_keywords(name, model, themes, alone=False):
    """Micro F1, and that of the keywords' own matches. With `alone`, each theme is a table by itself."""
    rows, result = mapped(name, model)
    names = [theme.name for theme in read_themes(themes)]
    truth = [
        [n in row["labels"] if "labels" in row else row["label"].startswith(n) for n in names] for row in rows
    ]
    tables = [{theme.name: theme.keywords} for theme in read_themes(themes)] if alone else [themes]
    scores = sum(scores_of(result.tag(table), names) for table in tables)
    return [f1_score(truth, found, average="micro") for found in (scores > 0, scores == 1)]


def report(title, runs):
    ours, peer = np.mean(runs, axis=0)
    print(f"{title:60} {ours:.3f} ± {np.std(runs, axis=0)[0]:.3f}   peer {peer:.3f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["one", "keywords", "examples"])
    parser.add_argument("--model")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    model, seeds = options.model, range(options.seeds)
    if "one" in options.parts:
        for name in INTENTS:
            report(
                f"--one, {name}, unnamed",
                [by_examples(name, model, s, 5, named=False, one=True) for s in seeds],
            )
    if "keywords" in options.parts:
        themes = DATA / "themes" / "restaurants-themes.csv"
        report("keywords, restaurants", [by_keywords("themes/restaurants", model, themes)])
        report("keywords, restaurants, each alone", [by_keywords("themes/restaurants", model, themes, True)])
        report("keywords, hwu64", [by_keywords("hwu64", model, ASSISTANT)])
    if "examples" in options.parts:
        for named, complete in (True, True), (False, True), (True, False):
            runs = [by_examples("themes/hotels", model, seed, 10, 40, named, complete) for seed in range(10)]
            report(f"examples, hotels, {named=}, under all their themes: {complete}", runs)


if __name__ == "__main__":
    main()
