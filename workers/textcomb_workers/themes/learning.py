"""Learns a tagger: the user's keywords and examples label a few texts, the corpus carries those labels to
the rest, and a classifier is fitted to them all.

benchmarks/themes.py measures the constants of this folder.
"""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textcomb_workers.map.clustering.draws import Draws
from textcomb_workers.map.clustering.graph import meaning_walk, word_walk
from textcomb_workers.map.clustering.vectors import latent_vectors, meaning_axes, meanings
from textcomb_workers.numerics.arrays import SparseRows, tally
from textcomb_workers.numerics.products import Spread, unit_rows, with_unit_rows
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.pairs.nearest import nearest
from textcomb_workers.themes.data import Classifier, CodeFrame, Phrases, Sample, Tagger
from textcomb_workers.themes.features import choose_features, columns_of, matrix_of
from textcomb_workers.themes.keywords import find_keywords
from textcomb_workers.themes.one_theme import one_theme
from textcomb_workers.themes.regression import Penalty, regress
from textcomb_workers.themes.several_themes import several_themes
from textcomb_workers.themes.spreading import Evidence
from textcomb_workers.themes.words import WordReader

NEIGHBOURS = 20
MEANING_LINKS = 0.3  # their share of the walk
PENALTY = Penalty(0.3, 0.1)
MARKING_SHARE = 0.5  # a term marks a cluster that has this share of the texts with the term
MARKED_SHARE = 0.05  # if it is in this share of the cluster's texts


def learn(
    frame: CodeFrame,
    sample: Sample,
    embeddings: np.ndarray | None,
    embed: Callable[[pa.Array], np.ndarray],
    reader: WordReader,
    spread: Spread,
) -> Tagger:
    """`embeddings` are the sample's, if the map has a model, and `embed` gives those of other texts."""
    hints, themes = _hints(frame), len(frame.names)
    examples = frame.examples.texts.dictionary_encode()
    own = pa.concat_arrays([examples.dictionary, hints.texts])
    words = reader.read(pa.concat_arrays([own, sample.texts]))
    is_example, is_hint, has_keyword = np.zeros((3, len(words.texts), themes), bool)
    is_example[examples.indices, frame.examples.theme] = True
    is_hint[len(examples.dictionary) + np.arange(len(hints.theme)), hints.theme] = True
    matches = find_keywords(frame.keywords.texts, words, reader)
    has_keyword[words.rows[matches.first], frame.keywords.theme[matches.keyword]] = True

    features = choose_features(words)
    present = matrix_of(columns_of(words, features), words.indptr, features)
    idf = np.log((1 + present.shape[0]) / (1 + tally(present.indices, present.shape[1]))) + 1
    weights = with_unit_rows(present, present.data * idf.astype(np.float32)[present.indices])
    found, scores = nearest(SparseRows.of(weights), SparseRows.of(weights), NEIGHBOURS + 1, "cosine")
    found[found == np.arange(len(found))[:, None]] = -1
    draws = Draws.by_place(weights, reader.settings.seed)
    projection = None if embeddings is None else meaning_axes(embeddings, whitening=0)
    meaning = None if embeddings is None else meanings(np.concatenate([embed(own), embeddings]), projection)
    if meaning is None:
        meaning, walk = np.zeros((len(found), 0), np.float32), word_walk(found, scores * scores)
    else:
        walk = meaning_walk(found, scores, meaning, MEANING_LINKS, draws, spread)

    latent = unit_rows(latent_vectors(weights, walk, draws.signs(), spread))
    evidence = Evidence(present, weights, meaning, latent, walk, is_example, is_hint, has_keyword)
    targets = (one_theme if frame.one else several_themes)(evidence, spread)
    fitted = regress(present, meaning, targets, 1, PENALTY, spread)
    return Tagger(np.ones(len(frame.keywords.theme), np.float32), Classifier(features, *fitted, projection))


def learn_markers(frame: CodeFrame, sample: Sample, reader: WordReader) -> Tagger:
    """Which terms of each cluster are so much its own that a text elsewhere with one speaks of it too."""
    words, keywords = reader.read(sample.texts), frame.keywords
    matches = find_keywords(keywords.texts, words, reader)
    shape = len(sample.texts), len(keywords.theme)
    has = csr_array((np.ones(len(matches.first), bool), (words.rows[matches.first], matches.keyword)), shape)
    rows, keyword = has.nonzero()
    inside = np.bincount(keyword, sample.cluster[rows] == keywords.theme[keyword], shape[1])
    share = inside / (np.bincount(keyword, minlength=shape[1]) + 1)
    sizes = np.bincount(sample.cluster + 1, minlength=len(frame.names) + 1)[1:][keywords.theme]
    usual = sizes / len(sample.texts)  # the share that a term has by chance
    marks = (share >= MARKING_SHARE + usual * (1 - MARKING_SHARE)) & (inside >= MARKED_SHARE * sizes)
    return Tagger((share * marks).astype(np.float32), None)


def _hints(frame: CodeFrame) -> Phrases:
    """Each theme's name and keywords, as if they were short examples."""
    names = [name.replace("_", " ") for name in frame.names]
    keywords = [keyword.replace("*", "") for keyword in frame.keywords.texts.to_pylist()]
    return Phrases(from_list(names + keywords), np.append(np.arange(len(names)), frame.keywords.theme))
