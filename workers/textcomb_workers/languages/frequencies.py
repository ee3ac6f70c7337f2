"""How common words are, from wordfreq. A Zipf value is log10 of the uses in a billion words."""

import numpy as np
import pyarrow as pa

from textcomb_workers.languages.cache import Arrays, cached
from textcomb_workers.numerics.strings import from_list

COMMON_ZIPF = 4.7  # about 2,000 words of each language


def frequencies(language: str, size: str) -> tuple[pa.Array, np.ndarray]:
    """A language's words, commonest first, and their Zipf values. `small` stops at 3 and `large` at 1."""
    import wordfreq

    bands = wordfreq.read_cBpack(wordfreq.available_languages(size)[language])
    zipf = np.repeat(9 - np.arange(len(bands), dtype=np.float32) / 100, [len(band) for band in bands])
    return from_list([word for band in bands for word in band]), zipf


def common_words() -> Arrays:
    """Entry i says that `words[word[i]]` has `zipf[i]` in `languages[language[i]]`."""
    return cached("common", _build_common)


def _build_common() -> Arrays:
    import wordfreq

    languages = sorted(wordfreq.available_languages("small"))
    words, zipfs = [], []
    for language in languages:
        listed, zipf = frequencies(language, "small")
        words.append(listed.filter(zipf >= COMMON_ZIPF))
        zipfs.append(zipf[zipf >= COMMON_ZIPF])
    encoded = pa.concat_arrays(words).dictionary_encode()
    return {
        "languages": from_list(languages),
        "words": encoded.dictionary,
        "word": encoded.indices.to_numpy(),
        "language": np.repeat(np.arange(len(languages), dtype=np.int8), [len(zipf) for zipf in zipfs]),
        "zipf": np.concatenate(zipfs),
    }
