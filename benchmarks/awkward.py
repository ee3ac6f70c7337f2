"""Generated inputs of shapes that nothing was tuned on."""

import random
import string

from benchmarks.timing import corpus


def _abstracts(rows):
    return [row["text"] for row in corpus("arxiv", rows)]


def long_documents():
    """100 documents of about 300 kB each."""
    texts = _abstracts(20_000)
    return ["\n".join(texts[start::100]) for start in range(100)]


def one_huge_document():
    """A document of 30 MB and a word of 5 MB, among 1,000 abstracts."""
    texts = _abstracts(20_000)
    return [*texts[:1000], " ".join(texts), "x" * 5_000_000]


def one_term_everywhere():
    """200,000 messages that all hold the same word."""
    return [f"acme {row['text']}" for row in corpus("messages", 200_000)]


def templates():
    """200,000 notices that differ in an order's code and a town."""
    generator = random.Random(0)
    towns = ["".join(generator.choices(string.ascii_lowercase, k=7)).title() for _ in range(300)]
    return [
        f"Your order A{row:07} has left us and will reach {generator.choice(towns)} within three days."
        for row in range(200_000)
    ]


def huge_vocabulary():
    """100,000 rows of ten random words: a million terms."""
    generator = random.Random(0)
    letters = "".join(generator.choices(string.ascii_lowercase, k=8_000_000))
    words = [letters[start : start + 8] for start in range(0, len(letters), 8)]
    return [" ".join(words[start : start + 10]) for start in range(0, len(words), 10)]


def copies():
    """A million copies of ten texts."""
    return [row["text"] for row in corpus("banking77", 10)] * 100_000


SHAPES = (long_documents, one_huge_document, one_term_everywhere, templates, huge_vocabulary, copies)
