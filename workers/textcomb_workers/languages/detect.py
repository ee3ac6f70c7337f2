"""Which language a corpus is in."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.languages.frequencies import common_words

SAMPLE = 5000  # of the corpus's commonest words
UNLISTED_ZIPF = 3.5  # what a word is taken to have in a language where it is not common
DAMPING = 0.75  # the power of a count, so that one much repeated name, such as `de` or `la`, does not decide
ENGLISH_PRIOR = 3.0  # a word or two must not outvote the default
LEAST_EVIDENCE = 0.15  # for each word; below it the texts are names or codes, or in no listed language

_LETTERS = r"^[\pL\pM']+$"


def detect(words: pa.Array, counts: np.ndarray) -> str:
    """The language whose word frequencies make these counts likeliest; English when none stands out."""
    sample = np.argsort(-counts, kind="stable")[:SAMPLE]
    sample = sample[pc.match_substring_regex(words.take(sample), _LETTERS).to_numpy(zero_copy_only=False)]
    common = common_words()
    found = pc.index_in(common["words"], words.take(sample)).fill_null(-1).to_numpy()
    votes = np.append(counts[sample] ** DAMPING, 0)
    gains = votes[found[common["word"]]] * (common["zipf"] - UNLISTED_ZIPF)
    evidence = np.bincount(common["language"], gains)
    languages = common["languages"].to_pylist()
    evidence[languages.index("en")] += ENGLISH_PRIOR
    return languages[evidence.argmax()] if evidence.max() >= LEAST_EVIDENCE * votes.sum() else "en"
