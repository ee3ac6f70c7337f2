"""Words to stems."""

import pyarrow as pa
import Stemmer

from textcomb_workers.kernels.strings import from_list


def stems(words: pa.Array, language: str) -> pa.Array:
    return from_list(Stemmer.Stemmer(language, 0).stemWords(words.to_pylist()))
