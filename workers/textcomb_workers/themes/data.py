"""The blobs of themes: what the user said, what was learnt from the corpus, and the tags."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textcomb_workers.engine.blobs import Key
from textcomb_workers.map.data import Projection

TEXT_COLUMN = "text"  # of a tagging job's input
CLUSTER_COLUMN = "cluster"  # beside it, where the themes are clusters: the row's own theme, or -1


class Phrases(NamedTuple):
    texts: pa.Array
    theme: np.ndarray  # int32[texts]


class CodeFrame(NamedTuple):
    """The themes, by number. Those of clusters have the clusters' terms for keywords, and no examples."""

    names: list[str]
    keywords: Phrases
    examples: Phrases  # a text that has several themes is here once for each
    one: bool  # each text gets its best theme, and no other
    of_clusters: bool


class Sample(NamedTuple):
    """The distinct texts that the themes are learnt from."""

    rows: np.ndarray  # int64, ascending
    texts: pa.Array
    cluster: np.ndarray  # int32: as in CLUSTER_COLUMN


class Features(NamedTuple):
    """Stems, function words among them, and then pairs of adjacent stems."""

    stems: pa.Array
    pairs: np.ndarray  # int64: first stem x len(stems) + second stem
    scales: np.ndarray  # float32[features]: the value of each where it is present


class Classifier(NamedTuple):
    """A logistic regression for each theme."""

    features: Features
    weights: np.ndarray  # float32[features, themes]
    meaning_weights: np.ndarray  # float32[axes of the embeddings, themes]; no rows without a model
    bias: np.ndarray  # float32[themes]
    projection: Projection | None


class Tagger(NamedTuple):
    keyword_scores: np.ndarray  # float32[keywords]: what a match earns. At 0 it only chooses the quote
    classifier: Classifier | None  # clusters have none


class Tags(NamedTuple):
    """By row, and in a row the best first."""

    row: np.ndarray  # int64
    theme: np.ndarray  # int32
    score: np.ndarray  # float32
    quote: pa.Array


CODE_FRAME = Key("code_frame", CodeFrame)
SAMPLE = Key("themes_sample", Sample)
TAGGER = Key("tagger", Tagger)
TAGS = Key("tags", pa.Table)  # the `Tags` of a range of rows
