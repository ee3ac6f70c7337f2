"""Fits the odds that a word in doubt is a typo: `python -m fitting.odds`.

Mistakes are planted in samples of public corpora, from a few rows to thousands. The corrector reads each
sample, and a logistic regression learns to tell them from the corpus's own names and jargon. A corpus has
typos of its own, most of which carry no label. So a word's chance of a label is its chance of being a typo,
times the share of that corpus's typos that have one, which is fitted too (Elkan and Noto, 2008).
"""

import json
import random
from collections.abc import Iterator
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pyarrow as pa
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.corpora import run_part
from benchmarks.timing import corpus
from fitting import misspellings
from fitting.planting import with_mistakes
from textcomb_workers.languages.frequencies import frequencies
from textcomb_workers.pipelines import WEIGHING
from textcomb_workers.spelling import odds
from textcomb_workers.spelling.candidates import ACCENT, candidates_for
from textcomb_workers.spelling.data import SPELLING
from textcomb_workers.spelling.dictionary.lexicon import lexicon
from textcomb_workers.spelling.judge import RULED_OUT
from textcomb_workers.spelling.parts import best_of_each
from textcomb_workers.spelling.survey import doubts_about

CORPORA = ("20news", "arxiv", "messages", "stackoverflow", "banking77", "hwu64")  # `bbc` is kept for scoring
SAMPLES = {300: 60, 3_000: 30, 30_000: 6, 500_000: 1}  # of each corpus: for each number of words, how many
MOST_ROWS = 80_000
LISTED_WORDS = 40_000  # drawn from wordfreq
# wordfreq has lost its capitals, so most of its unknown words are names that a corpus would have marked.
LISTED_JARGON, LISTED_TYPO_WEIGHT, LISTED_NAME_WEIGHT = 10.0, 4.0, 0.25
WRONG_CANDIDATE_WEIGHT = 0.6  # to correct a typo wrongly does less harm than to change a right word
MOST_WEIGHT = 3.0  # a word weighs the square root of its number of contexts, up to this


class Examples(NamedTuple):
    """A row for each word."""

    features: pa.Table
    is_typo: np.ndarray
    is_restored: np.ndarray  # whether it is a typo of its best candidate
    weight: np.ndarray


def from_corpus(name: str, sizes: dict[int, int], generator: random.Random) -> Iterator[Examples]:
    texts = [row["text"] for row in corpus(name, MOST_ROWS)]
    row_words = np.mean([len(text.split()) for text in texts[:1000]])
    for words, count in sizes.items():
        for _ in range(count):
            sample = generator.sample(texts, min(1 + int(words / row_words), len(texts)))
            sample, meant = with_mistakes(sample, generator)
            # Only the first call is read, so that the new weights do not depend on the old.
            with patch.object(odds, "log_odds", side_effect=lambda best, *_: np.zeros(len(best))) as asked:
                spelling = run_part(WEIGHING, [SPELLING], sample, language="en").blobs.load(SPELLING)
            if asked.called:
                yield _examples(spelling.words, *asked.call_args_list[0].args, meant)


def from_wordfreq(count: int, generator: random.Random) -> Examples:
    """Well-known typos among names and brands, with no corpus, drawn by the root of their frequency."""
    words, zipf = frequencies("en", "large")
    doubts = doubts_about(words, "cautious", "en", np.zeros(len(words), np.int64))
    words = words.take(
        generator.choices(range(len(words)), (doubts.doubted * 10.0 ** (zipf / 2)).tolist(), k=count)
    )
    candidates = candidates_for(words, lexicon("en"), doubts.usage)
    word, prior, cost = odds.columns(candidates, "word zipf cost")
    best = best_of_each(word, prior - cost)
    found = _examples(
        words, candidates.take(best), (prior - cost)[best], odds.Evidence(jargon=LISTED_JARGON), {}
    )
    return found._replace(
        weight=found.weight * np.where(found.is_typo, LISTED_TYPO_WEIGHT, LISTED_NAME_WEIGHT)
    )


def _examples(
    words: pa.Array, best: pa.Table, score: np.ndarray, evidence: odds.Evidence, planted: dict[str, str]
) -> Examples:
    typed, listed, barred = (
        words.take(best["word"]).to_pylist(),
        misspellings.corrections(),
        misspellings.scored(),
    )
    meant = [planted.get(word) or listed.get(word) for word in typed]
    is_typo = np.array([right is not None for right in meant])
    is_restored = np.array(
        [right == text for right, text in zip(meant, best["text"].to_pylist(), strict=True)]
    )
    weight = np.minimum(np.sqrt(evidence.contexts), MOST_WEIGHT) * np.where(
        is_typo & ~is_restored, WRONG_CANDIDATE_WEIGHT, 1
    )
    features = {
        name: values + np.zeros(len(best)) for name, values in odds.features(best, score, evidence).items()
    }
    kept = (best["kind"].to_numpy() < ACCENT) & (score > RULED_OUT) & [word not in barred for word in typed]
    kept &= evidence.guarded < 1  # no mistake is planted there
    return Examples(pa.table(features).filter(kept), is_typo[kept], is_restored[kept], weight[kept])


def fit(sources: list[list[Examples]]) -> dict[str, float]:
    """The weight of each feature, in log10. Each source has its own share of labelled typos."""
    tables, _, labels, weights = zip(*(examples for source in sources for examples in source), strict=True)
    table, label, weight = pa.concat_tables(tables), np.concatenate(labels), np.concatenate(weights)
    source = np.repeat(
        np.arange(len(sources)), [sum(len(part.weight) for part in parts) for parts in sources]
    )
    values = np.column_stack([column.to_numpy() for column in table.columns])
    mean, spread = values.mean(axis=0), values.std(axis=0) + 1e-9
    mean[0], spread[0] = 0, 1  # the bias
    values = (values - mean) / spread

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """The negative log-likelihood plus the squares of the weights, and its gradient."""
        slopes, shares = np.split(parameters, [len(mean)])
        typo, share = expit(values @ slopes), expit(shares)[source]
        chance = np.clip(typo * share, 1e-12, 1 - 1e-12)
        value = slopes @ slopes - weight @ np.log(np.where(label, chance, 1 - chance))
        pull = weight * np.where(label, -1, chance / (1 - chance))
        return value, np.append(
            values.T @ (pull * (1 - typo)) + 2 * slopes, np.bincount(source, pull * (1 - share))
        )

    start = np.append(np.zeros(len(mean)), np.full(len(sources), 2.0))
    slopes = minimize(loss, start, jac=True, method="L-BFGS-B").x[: len(mean)] / spread
    slopes[0] -= slopes @ mean
    return dict(zip(table.column_names, np.round(slopes / np.log(10), 3).tolist(), strict=True))


if __name__ == "__main__":
    seeded = random.Random(0)
    corpora = [list(from_corpus(name, SAMPLES, seeded)) for name in CORPORA]
    fitted = fit([*corpora, [from_wordfreq(LISTED_WORDS, seeded)]])
    odds.WEIGHTS_FILE.write_text(json.dumps(fitted, indent=2) + "\n")
