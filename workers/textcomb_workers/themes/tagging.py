"""Tags texts. A text's tags never depend on the texts that are tagged with it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.map.clustering.vectors import meanings
from textcomb_workers.numerics.products import times
from textcomb_workers.themes.data import CodeFrame, Tagger, Tags
from textcomb_workers.themes.features import columns_of, matrix_of
from textcomb_workers.themes.keywords import find_keywords
from textcomb_workers.themes.quotes import quotes_of, strongest_tokens
from textcomb_workers.themes.words import WordReader

THRESHOLD = 0.5


def tag(
    texts: pa.Array,
    cluster: np.ndarray,
    embeddings: np.ndarray | None,
    frame: CodeFrame,
    tagger: Tagger,
    reader: WordReader,
) -> Tags:
    """What the user said holds, and the classifier decides the rest."""
    from scipy.special import expit  # slow to import

    words, classifier = reader.read(texts), tagger.classifier
    matches = find_keywords(frame.keywords.texts, words, reader)
    matched = words.rows[matches.first], frame.keywords.theme[matches.keyword]
    earned = tagger.keyword_scores[matches.keyword]

    given = listed_themes(texts, frame)
    given[cluster >= 0, cluster[cluster >= 0]] = True
    scores = given.astype(np.float32)
    np.maximum.at(scores, matched, earned)
    odds = np.zeros_like(scores)
    if classifier:
        columns = columns_of(words, classifier.features)
        odds = (
            times(matrix_of(columns, words.indptr, classifier.features), classifier.weights) + classifier.bias
        )
        if (meaning := meanings(embeddings, classifier.projection)) is not None:
            odds += meaning.astype(np.float64) @ classifier.meaning_weights  # see `meanings` for why
    rank = odds + np.float32(1000) * (scores + given)  # an example, then a keyword, then the classifier
    if classifier:
        np.maximum(scores, expit(odds), out=scores)

    has_words = np.diff(words.indptr) > 0
    if frame.one:
        rows = np.flatnonzero(has_words)
        themes = rank.argmax(axis=1)[rows]
    else:
        rows, themes = np.nonzero((scores >= THRESHOLD) & has_words[:, None])
        themes = themes[np.lexsort((-rank[rows, themes], rows))]

    # A quote is built on the theme's best keyword in the text, and else on its strongest word.
    keys, wanted = (
        row.astype(np.int64) * len(frame.names) + theme for row, theme in (matched, (rows, themes))
    )
    best_first = np.argsort(-earned, kind="stable")
    match = np.append(best_first, -1)[pc.index_in(pa.array(wanted), pa.array(keys[best_first])).fill_null(-1)]
    first, last = words.indptr[rows], words.indptr[rows]
    first[match >= 0], last[match >= 0] = matches.first[match[match >= 0]], matches.last[match[match >= 0]]
    if classifier:
        unmatched = rows[match < 0], themes[match < 0]
        first[match < 0] = last[match < 0] = strongest_tokens(words, columns, classifier.weights, *unmatched)
    return Tags(rows, themes.astype(np.int32), scores[rows, themes], quotes_of(words, first, last))


def listed_themes(texts: pa.Array, frame: CodeFrame) -> np.ndarray:
    """bool[texts, themes]: the themes that each text is an example of."""
    listed = np.zeros((len(texts), len(frame.names)), bool)
    if len(frame.examples.texts):
        examples = frame.examples.texts.dictionary_encode()
        of_example = np.zeros((len(examples.dictionary) + 1, len(frame.names)), bool)
        of_example[examples.indices, frame.examples.theme] = True
        listed = of_example[pc.index_in(pc.utf8_trim_whitespace(texts), examples.dictionary).fill_null(-1)]
    return listed
