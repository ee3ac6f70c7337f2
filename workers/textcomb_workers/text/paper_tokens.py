"""The vocabulary paper's tokens: NLTK's words, without their punctuation and digits."""

import unicodedata
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from textcomb_workers.numerics.strings import from_list, from_utf8, utf8
from textcomb_workers.text.tokens import Tokens, normalise

_BREAK = "\0"  # never in a chunk, and a token of its own to NLTK


def tokenise_nltk(texts: pa.Array) -> Tokens:
    """`don't` gives `do` and `nt`, and `e-mail` gives `email`. No token has flags.

    NLTK sees each distinct run between white space once, however often the texts use it.
    """
    data, offsets = utf8(texts)
    edges = _chunk_edges(data, offsets)
    chunks = from_utf8(data, np.append(edges, offsets[-1])).take(np.arange(0, len(edges), 2))
    distinct = chunks.dictionary_encode()
    chunk_ids = distinct.indices.to_numpy()

    found = list(_words_in(distinct.dictionary.to_pylist()))
    words = normalise(from_list([word for word, *_ in found])).dictionary_encode()
    owner, start, length = np.array([place for _, *place in found], np.int64).reshape(-1, 3).T

    first = np.searchsorted(owner, np.arange(len(distinct.dictionary) + 1))
    counts = np.diff(first)[chunk_ids]
    before = np.concatenate([[0], np.cumsum(counts)])
    picked = np.arange(before[-1]) + np.repeat(first[chunk_ids] - before[:-1], counts)
    return Tokens(
        words=words.dictionary,
        ids=words.indices.to_numpy()[picked],
        flags=np.zeros(len(picked), np.uint8),
        indptr=before[np.searchsorted(edges[::2], offsets)],
        starts=np.repeat(edges[::2], counts) + start[picked],
        lengths=length[picked],
    )


def _chunk_edges(data: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The start and the stop, in turn, of each run of a text without ASCII spaces or control codes."""
    solid = data[offsets[0] : offsets[-1]] > 32
    before, after = np.append(False, solid), np.append(solid, False)
    opens, closes = after & ~before, before & ~after
    cuts = offsets - offsets[0]
    opens[cuts], closes[cuts] = after[cuts], before[cuts]
    return np.column_stack([np.flatnonzero(opens), np.flatnonzero(closes)]).ravel() + offsets[0]


def _words_in(chunks: list[str]) -> Iterator[tuple[str, int, int, int]]:
    """Each word, the number of its chunk, and the start and length in bytes of what it was made from."""
    # Unlike `word_tokenize`, this needs no sentence model, and so no download.
    from nltk.tokenize import NLTKWordTokenizer

    number, at, byte = -1, 0, 0
    for token in NLTKWordTokenizer().tokenize(f" {_BREAK} ".join(["", *chunks, ""])):
        if token == _BREAK:
            number, at, byte = number + 1, 0, 0
            continue
        kept = range(len(token)) if token.isalpha() else _letter_places(token)
        if kept:
            word = token if len(kept) == len(token) else "".join(token[place] for place in kept)
            typed, chunk = token[kept[0] : kept[-1] + 1], chunks[number]
            stop, length = chunk.index(typed, at) + len(typed), len(typed.encode())
            at, byte = stop, byte + len(chunk[at:stop].encode())
            yield word, number, byte - length, length


def _letter_places(token: str) -> list[int]:
    """Where the token has a letter, or a mark that belongs to one."""
    places: list[int] = []
    for place, character in enumerate(token):
        kind = unicodedata.category(character)[0]
        if kind == "L" or (kind == "M" and places[-1:] == [place - 1]):
            places.append(place)
    return places
