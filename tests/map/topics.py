"""Generated texts with known subjects."""

import string
from itertools import product

import numpy as np

WORDS = [
    "".join(letters) + "k" for letters in product("bdfgklmnprtvz", "aiou", string.ascii_lowercase, "aou")
]
SUBJECT_WORDS = 30


def topic_texts(count, subjects, seed=0, first_subject=0):
    """Texts of five words of their subject and three that all subjects use, and each text's subject."""
    generator = np.random.default_rng(seed)
    labels = generator.permutation(count) % subjects
    own = (1 + first_subject + labels[:, None]) * SUBJECT_WORDS + generator.integers(
        SUBJECT_WORDS, size=(count, 5)
    )
    words = np.hstack([own, generator.integers(SUBJECT_WORDS, size=(count, 3))])
    return [" ".join(WORDS[word] for word in row) for row in words], labels


PLAIN = {"language": "en", "corrector": "none"}
